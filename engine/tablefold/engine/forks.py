"""Forks: new matches that start from the position at one event of a closed match."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from typing import NamedTuple

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.log_pb2 import MatchKeyed, PositionGiven
from tablefold.api.v1.match_pb2 import BotSeat, MatchInfo, MatchSettings, Origin
from tablefold.engine.audit import audit
from tablefold.engine.log.export_file import read_archive
from tablefold.engine.log.states import encode_state
from tablefold.engine.match import Match, Playhead, Snapshots
from tablefold.engine.present.vetting import rehearse, vet
from tablefold.engine.referee import lobby
from tablefold.engine.rules.audience import SPECTATOR
from tablefold.engine.rules.chance import Chance
from tablefold.engine.rules.errors import DamagedLog, GameFault, OptionError, invalid
from tablefold.engine.rules.game import AnyGame, require_resampling
from tablefold.engine.rules.registry import find_game

_LONGEST_PARENT_ID = 256
_NOT_INHERITED = "labels", "rated", "verified_only", "invitation_only", "host_starts"


class Branch(NamedTuple):
    """What a fork takes from its parent, in a form that can go to another process."""

    parent: MatchInfo
    origin: Origin
    position: PositionGiven
    out_seats: tuple[int, ...] = ()
    """Those that have resigned or been put out. `prepare` finds them."""


def event_to_fork(parent: Match, seq: int) -> int:
    """Checks the number. Zero asks for the start of play."""
    started, _ = parent.milestones
    if not started:
        raise invalid("That match never started, so it has no position to fork.")
    if seq and not started <= seq <= parent.seq:
        raise invalid(
            f"There is no position at event {seq}: play starts at event {started}, and the log ends"
            f" at {parent.seq}."
        )
    return seq or started


def branch_at(parent: Match, playhead: Playhead) -> Branch:
    info = parent.info()
    cursor = match_pb2.Cursor(seq=playhead.seq, mark=parent.mark_at(playhead.seq))
    origin = Origin(parent_match_id=info.match_id[:_LONGEST_PARENT_ID] or "?", cursor=cursor)
    return Branch(info, origin, playhead.position())


def branch_of_file(content: bytes, seq: int) -> Branch:
    """The file must verify, as far as this release has its rules."""
    try:
        log = read_archive(content)
        if (report := audit(log)).problem:
            raise DamagedLog(report.bad_seq, report.problem)
    except DamagedLog as damage:
        # The damage is the file's, and must not be taken for a server's.
        raise invalid(f"The file does not verify. Event {damage.seq}: {damage.why}.") from None
    parent = Match.load(log)
    seq = event_to_fork(parent, seq)
    playhead = parent.playhead(seq, Snapshots(0))
    for entry in log[:seq]:
        playhead.step(entry)
    branch = branch_at(parent, playhead)
    branch.parent.imported = True
    return branch


def prepare(
    branch: Branch, redeal_seed: str | None, games: Callable[[str], AnyGame] = find_game
) -> Branch:
    """Check its position, after dealing it again if there is a seed for that."""
    parent, origin, position = branch.parent, copy(branch.origin), copy(branch.position)
    game, players = games(parent.game), len(parent.players)
    trial = vet(game, parent.config, players, position)
    if trial.table.outcome is not None:
        raise invalid(f"The match was over by event {origin.cursor.seq}. Fork an earlier one.")
    # Any other position was reached by play on this server, and must never be refused by luck.
    if parent.imported or parent.HasField("origin"):
        rehearse(trial)
    if redeal_seed is not None:
        require_resampling(game)
    state, resigned = trial.table.state, position.resigned_seats
    try:
        out = tuple(n for n in trial.table.seats if n in resigned or game.is_eliminated(state, n))
        if redeal_seed is not None:
            game.resample_hidden(state, SPECTATOR, Chance.from_seed("redeal", redeal_seed))
    except Exception as error:
        raise GameFault(game.id) from error
    if redeal_seed is not None:
        position.state = encode_state(game, trial.codec.config(parent.config), players, state)
        origin.redealt = True
        vet(game, parent.config, players, position)
    return Branch(parent, origin, position, out)


def settings_for(parent: MatchInfo, asked: MatchSettings | None) -> MatchSettings:
    """A fork shows its parent's id and cards, so it is never more open than its parent."""
    settings, seats = copy(parent.settings if asked is None else asked), len(parent.players)
    if asked is None:
        for name in _NOT_INHERITED:
            settings.ClearField(name)  # type: ignore[arg-type]
    elif asked.players not in (0, seats):
        raise OptionError(f"The position is for {seats} players, not {asked.players}.")
    settings.players = seats
    is_closed_off = parent.settings.spectators != match_pb2.SPECTATORS_ANYONE
    settings.spectators = max(settings.spectators, parent.settings.spectators)
    settings.unlisted |= parent.settings.unlisted or is_closed_off
    return settings


def bots_for(branch: Branch, asked: Sequence[BotSeat]) -> Iterable[BotSeat]:
    """Seats that are in play are given out first, and nobody need sit in one that is not."""
    named = {bot.seat for bot in asked}
    free = [seat for seat in range(1, len(branch.parent.players) + 1) if seat not in named]
    free.sort(key=lambda seat: (seat not in branch.out_seats, seat))
    for bot in map(copy, asked):
        bot.seat = bot.seat or (free.pop() if free else 0)
        yield bot
    yield from (BotSeat(seat=seat, name=f"Out {seat}") for seat in free if seat in branch.out_seats)


def create_fork(
    game: AnyGame,
    match_id: str,
    settings: MatchSettings,
    branch: Branch,
    keyed: MatchKeyed,
    time_micros: int,
) -> Match:
    """Its lobby, from a prepared branch and `settings_for` it."""
    config, start_from = branch.parent.config, (branch.origin, branch.position)
    return Match(
        lobby.create(game, match_id, settings, config, keyed, time_micros, None, start_from)
    )
