"""A match's life around its play: creating, joining, starting, leaving and closing."""

from google.protobuf import any_pb2

from tablefold.api.v1 import errors_pb2, event_pb2, match_pb2
from tablefold.api.v1.log_pb2 import Command, MatchKeyed, PositionGiven, SeatKeyed
from tablefold.api.v1.match_pb2 import BotSeat, MatchInfo, MatchSettings, Origin, Outcome, Player
from tablefold.engine.log import hashes
from tablefold.engine.log.codec import codec_of, pack
from tablefold.engine.log.formats import Format, newest_format
from tablefold.engine.referee.draft import Cause, Draft
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.given import running_prompts
from tablefold.engine.referee.table import LOBBY, PAUSED, PLAYING
from tablefold.engine.rules.audience import EVERYONE, NOBODY
from tablefold.engine.rules.errors import GameFault, MatchError, OptionError, invalid
from tablefold.engine.rules.game import AnyGame, require_resampling
from tablefold.engine.rules.options import apply_options, apply_settings, check_range
from tablefold.engine.rules.prompts import to_micros

_STATUS_IN_WORDS = {
    LOBBY: "has not started",
    PLAYING: "is being played",
    PAUSED: "is paused",
    match_pb2.MATCH_STATUS_ENDED: "has ended",
}


def create(
    game: AnyGame,
    match_id: str,
    settings: MatchSettings,
    config: any_pb2.Any | None,
    keyed: MatchKeyed,
    time_micros: int,
    log_format: Format | None = None,
    start_from: tuple[Origin, PositionGiven] | None = None,
) -> FoldedMatch:
    """A new match with its first event. The caller supplies the secret, as the engine has none.

    It is in the newest format, unless the audit asks for that of the match that it checks.
    """
    charter = MatchInfo(
        match_id=match_id,
        game=game.id,
        status=LOBBY,
        settings=settings,
        created_micros=time_micros,
        seeded=keyed.HasField("seed"),
        commitment=hashes.commitment(keyed),
    )
    charter.settings.DiscardUnknownFields()
    apply_settings(charter.settings, game.min_players, game.max_players)
    charter.config.CopyFrom(configured(game, config, charter.settings.players))
    match = FoldedMatch(game, charter, keyed, log_format or newest_format())
    if start_from is not None:
        if settings.rated:
            raise OptionError("A match that starts from a given position can't be rated.")
        charter.origin.CopyFrom(start_from[0])
        # The position was reached under this config, without any option that is newer than it.
        charter.config.CopyFrom(config or charter.config)
        match.given = start_from[1]
    with Draft(match, event_pb2.EVENT_KIND_CREATED, Cause(time_micros)) as draft:
        draft.record.format_version = match.format.version
        draft.emit(event_pb2.MatchCreated(match=charter), to=EVERYONE)
        draft.emit(keyed, to=NOBODY)
        if match.given is not None:
            draft.emit(match.given, to=NOBODY)
    return match


def configured(game: AnyGame, packed: any_pb2.Any | None, players: int) -> any_pb2.Any:
    config = game.config_type() if packed is None else codec_of(game).config(packed)
    apply_options(config, game.options)
    try:
        game.configure(config, players)
    except MatchError:
        raise
    except Exception as error:
        raise GameFault(game.id) from error
    return pack(config)


def full_table_defaults(match: FoldedMatch) -> list[str]:
    """A config is fixed at creation, so its defaults are those for every seat being taken."""
    game, seats, players = match.game, match.charter.settings.players, len(match.table.seats)
    try:
        full, fitting = (match.codec.config(configured(game, None, n)) for n in (seats, players))
    except MatchError:
        return []  # The game has no defaults to compare with.
    ours = game.config_type.FromString(match.charter.config.value)
    warnings = []
    for option in game.options:
        kept, usual, better = (getattr(each, option.name) for each in (ours, full, fitting))
        if kept == usual != better:
            change = f" For {players} it is {better}." if isinstance(better, int | float) else ""
            warnings.append(f"The option {option.name} is set for {seats} players.{change}")
    return warnings


def require_status(match: FoldedMatch, what: str, *allowed: int) -> None:
    status = match.table.status
    if status == match_pb2.MATCH_STATUS_CLOSED:
        raise MatchError(
            errors_pb2.ERROR_REASON_MATCH_CLOSED,
            f"Can't {what}: match {match.charter.match_id} is closed. It can still be replayed.",
        )
    if status not in allowed:
        raise MatchError(
            errors_pb2.ERROR_REASON_WRONG_STATUS,
            f"Can't {what}: match {match.charter.match_id} {_STATUS_IN_WORDS[status]}.",
        )


def is_full(match: FoldedMatch) -> bool:
    return len(match.table.seats) == match.charter.settings.players


def joiners_hash(command: Command) -> bytes:
    """That of the identified player who asks for a seat, or empty for anyone else."""
    player = command.join.player
    if not player.identity:
        return b""
    if player.identity not in match_pb2.Identity.values() or player.bot or not player.player_id:
        raise invalid("An identity needs a player_id, and is a guest's or a verified player's.")
    return hashes.player_hash(player.identity, player.player_id)


def join(match: FoldedMatch, command: Command, time_micros: int) -> int:
    """Seat a player, and return the seat. A token or an identity that has one gets it again."""
    tokens = match.table.tokens
    if seat := tokens.get(joiners_hash(command)) or tokens.get(command.token_hash):
        return seat
    _require_room(match)
    player = command.join.player
    is_verified = player.identity == match_pb2.IDENTITY_VERIFIED
    if match.charter.settings.verified_only and not (is_verified or player.bot):
        raise MatchError(
            errors_pb2.ERROR_REASON_SIGN_IN_REQUIRED,
            f"Match {match.charter.match_id} is for verified players. Sign in, and join again.",
        )
    seat = _free_seat(match, command.join)
    _seat(match, command, seat, Cause(time_micros, seat, command))
    return seat


def bot_join(match: FoldedMatch, bot: BotSeat) -> Command:
    """The request for a seat that a bot of the server's makes."""
    _require_room(match)
    if bot.level not in match_pb2.BotLevel.values():
        raise OptionError(f"A bot's level must be random, sensible or search, not {bot.level}.")
    if bot.level == match_pb2.BOT_LEVEL_SEARCH:
        _require_searchable(match)
    seats = range(1, match.charter.settings.players + 1)
    seat = bot.seat or max(number for number in seats if number not in match.table.seats)
    level = bot.level or match_pb2.BOT_LEVEL_SENSIBLE
    joining = Command.Join(player=Player(seat=seat, name=bot.name or f"Bot {seat}", bot=level))
    if bot.HasField("reaction_seconds"):
        check_range("reaction_seconds", bot.reaction_seconds, 0, 60)
        joining.reaction_seconds = bot.reaction_seconds
    return Command(join=joining)


def _require_searchable(match: FoldedMatch) -> None:
    if match.format.version == 1:
        raise OptionError("This match is in format 1, which has no search bots.")
    require_resampling(match.game)


def add_bot(match: FoldedMatch, bot: BotSeat, cause: Cause) -> None:
    command = bot_join(match, bot)
    _seat(match, command, _free_seat(match, command.join), cause)


def _require_room(match: FoldedMatch) -> None:
    if is_full(match) and match.table.status != match_pb2.MATCH_STATUS_CLOSED:
        raise MatchError(
            errors_pb2.ERROR_REASON_MATCH_FULL,
            f"All {len(match.table.seats)} seats of match {match.charter.match_id} are taken.",
        )
    require_status(match, "join", LOBBY)


def _seat(match: FoldedMatch, command: Command, seat: int, cause: Cause) -> None:
    joining = command.join
    player = Player(
        seat=seat,
        name=joining.player.name or f"Seat {seat}",
        player_id=joining.player.player_id,
        bot=joining.player.bot,
        identity=joining.player.identity,
    )
    keyed = SeatKeyed(seat=seat, token_hash=command.token_hash, entropy=joining.entropy)
    if joining.HasField("reaction_seconds"):
        keyed.reaction_seconds = joining.reaction_seconds
    with Draft(match, event_pb2.EVENT_KIND_JOINED, cause) as draft:
        draft.emit(event_pb2.PlayerJoined(player=player), to=EVERYONE)
        draft.emit(keyed, to=NOBODY)


def _free_seat(match: FoldedMatch, joining: Command.Join) -> int:
    seat, count = joining.player.seat, match.charter.settings.players
    if seat > count:
        raise invalid(f"seat must be from 1 to {count}, not {seat}.")
    if match.charter.settings.invitation_only and not joining.player.bot:
        invitations = list(match.keyed.invitation_hashes)
        known = joining.invitation_hash in invitations
        invited = invitations.index(joining.invitation_hash) + 1 if known else 0
        if not invited or seat not in (0, invited):
            raise MatchError(
                errors_pb2.ERROR_REASON_INVITATION_INVALID,
                "This match is by invitation. Ask its host for your seat's code.",
            )
        seat = invited
    if seat in match.table.seats:
        raise MatchError(errors_pb2.ERROR_REASON_SEAT_TAKEN, f"Seat {seat} is taken.")
    return seat or next(n for n in range(1, count + 1) if n not in match.table.seats)


def start(match: FoldedMatch, cause: Cause) -> None:
    players = match.table.players()
    for number, player in enumerate(players, start=1):
        player.name = match.table.seats[player.seat].name or f"Seat {number}"
        player.seat = number
    with Draft(match, event_pb2.EVENT_KIND_STARTED, cause) as draft:
        draft.emit(event_pb2.MatchStarted(players=players), to=EVERYONE)
        # The key of chance exists only now that every player's entropy is in.
        draft.chance = match.make_chance(match.table.chance_key, 0)
        if (position := match.given) is None:
            match.game.start(match.table.state, draft)
        else:
            draft.chance.draws = position.draws
            draft.kept_prompts = running_prompts(position, draft.seq, draft.clock_micros)
            for seat in position.resigned_seats:
                draft.emit(event_pb2.PlayerResigned(seat=seat), to=EVERYONE)


def vacate(match: FoldedMatch, seat: int, cause: Cause, *, removed: bool) -> None:
    """Free a seat in the lobby, or resign it in play."""
    if match.table.status == LOBBY:
        with Draft(match, event_pb2.EVENT_KIND_LEFT, cause) as draft:
            left = event_pb2.PlayerLeft(player=match.table.player(seat), removed=removed)
            draft.emit(left, to=EVERYONE)
        return
    with Draft(match, event_pb2.EVENT_KIND_RESIGNED, cause) as draft:
        draft.emit(event_pb2.PlayerResigned(seat=seat, removed=removed), to=EVERYONE)
        match.game.resign(match.table.state, seat, draft)


def abort(match: FoldedMatch, cause: Cause, reason: str, text: str) -> None:
    with Draft(match, event_pb2.EVENT_KIND_ABORTED, cause) as draft:
        draft.emit(event_pb2.MatchEnded(outcome=Outcome(reason=reason, text=text)), to=EVERYONE)


def last_word_micros(match: FoldedMatch) -> int:
    """How long after its outcome the match takes talk. One with no ranks must close at once."""
    outcome = match.table.outcome
    is_ranked = outcome is not None and outcome.standings
    return to_micros(match.charter.settings.last_word_seconds) if is_ranked else 0


def close(match: FoldedMatch, cause: Cause) -> None:
    seed = match.keyed.seed if match.keyed.HasField("seed") else None
    with Draft(match, event_pb2.EVENT_KIND_CLOSED, cause) as draft:
        draft.emit(event_pb2.MatchClosed(secret=match.keyed.secret, seed=seed), to=EVERYONE)
