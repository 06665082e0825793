"""A match with no server: the same engine, a seed for its secret, and a clock that we move."""

from collections.abc import Sequence
from hashlib import blake2b

from google.protobuf.message import Message

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.log_pb2 import Command, MatchKeyed, Record
from tablefold.api.v1.match_pb2 import MatchSettings
from tablefold.api.v1.move_pb2 import Move, MoveResult
from tablefold.bots import AnyBot
from tablefold.bots.driver import Plan, Player, plan, quickest_first
from tablefold.engine import AnyGame
from tablefold.engine.log.codec import REFEREE_FACTS, pack, type_url
from tablefold.engine.log.records import Entry
from tablefold.engine.present.position import legal_for, view_for
from tablefold.engine.referee import lobby
from tablefold.engine.referee.commands import execute
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.timers import next_due, tick
from tablefold.engine.rules.wording import spell_out
from tablefold.search.blame import BotFault
from tablefold.search.position import position_of
from tablefold.search.simulator import Stuck
from tablefold.search.thinking import ThinkingBot, think_over
from tablefold.search.told import Recall

# Any fixed time will do, so that the same seed gives the same bytes. This is the start of 2026.
START_MICROS = 1_767_225_600_000_000
_MOST_EVENTS = 100_000


def full_lobby(
    game: AnyGame,
    players: int,
    seed: int,
    config: Message | None = None,
    settings: MatchSettings | None = None,
) -> FoldedMatch:
    """A match that is full, and starts with its next `tick`."""
    secret = blake2b(seed.to_bytes(8), digest_size=32).digest()
    keyed = MatchKeyed(secret=secret, seed=seed)
    full = MatchSettings(players=players)
    full.MergeFrom(settings or MatchSettings())
    packed = None if config is None else pack(config)
    match = lobby.create(game, f"{game.id}-{seed}", full, packed, keyed, START_MICROS)
    for _ in range(players):
        lobby.join(match, Command(join=Command.Join()), START_MICROS)
    return match


def start_match(
    game: AnyGame,
    players: int,
    seed: int,
    config: Message | None = None,
    settings: MatchSettings | None = None,
) -> FoldedMatch:
    """A match that is full and has been set up."""
    match = full_lobby(game, players, seed, config, settings)
    tick(match, START_MICROS)
    return match


def send(
    match: FoldedMatch, seat: int, action: Message | None, time_micros: int, seen: int | None = None
) -> MoveResult:
    """Make a move under arrival arbitration. No action means resigning."""
    move = Move()
    move.request_id = str(match.seq)
    cursor = move.seen
    cursor.seq = seq = match.seq if seen is None else seen
    cursor.mark = match.history.mark(seq)
    if action is None:
        move.resign.SetInParent()
    else:
        packed = move.action
        packed.type_url, packed.value = type_url(type(action)), action.SerializeToString()
    result = execute(match, seat, move, time_micros)
    if isinstance(result, int):
        raise ValueError("headless play is by arrival arbitration")
    return result


def plan_of(
    match: FoldedMatch, seat: int, bot: AnyBot, seed: int | str, reaction_seconds: float | None
) -> Plan | None:
    """What a seat's bot will do, if anything."""
    if not (legal := legal_for(match, seat)) or (view := view_for(match, seat)) is None:
        return None
    player = Player(seat, bot, match.is_asked(seat), reaction_seconds)
    return plan(player, view, legal, seed, match.table.played_seq)


def step(
    match: FoldedMatch,
    bots: Sequence[AnyBot],
    reaction_seconds: float | None = None,
    recall: Recall | None = None,
) -> None:
    """Append one event: that of the quickest bot, or of a deadline that comes before it."""
    # The server seeds its bots in the same way, so a seeded match goes alike there and here.
    seed = match.table.chance_key.hex()
    plans = quickest_first(
        [plan_of(match, seat, bot, seed, reaction_seconds) for seat, bot in enumerate(bots, 1)]
    )
    if plans and isinstance(bots[plans[0].seat - 1], ThinkingBot):
        players = [Player(seat, bot, match.is_asked(seat)) for seat, bot in enumerate(bots, 1)]
        history = recall or Recall(match)
        plans = think_over(
            plans, players, position_of(match), seed, match.table.played_seq, history
        )
    now, due = match.last.time_micros, next_due(match)
    if plans and (due is None or now + plans[0].delay_micros < due):
        delay_micros, seat, action = plans[0]
        if not isinstance(action, match.game.actions):
            kind = action.DESCRIPTOR.full_name
            raise BotFault(seat, f"chose a {kind}, which is not an action of {match.game.id}.")
        result = send(match, seat, action, now + delay_micros)
        if not result.HasField("accepted"):
            why = result.refused.message or result.WhichOneof("verdict")
            raise BotFault(seat, f"chose {spell_out(action)}, which was not accepted: {why}")
    elif due is not None:
        tick(match, due)
    else:
        raise Stuck(f"{match.game.id} is stuck after event {match.seq}: nobody will act")


def play(
    game: AnyGame,
    bots: Sequence[AnyBot],
    seed: int,
    config: Message | None = None,
    settings: MatchSettings | None = None,
    reaction_seconds: float | None = None,
) -> FoldedMatch:
    """Play a match to its close, with one bot a seat, each at its own pace unless one is given."""
    match = start_match(game, len(bots), seed, config, settings)
    recall = Recall(match)
    while match.table.status != match_pb2.MATCH_STATUS_CLOSED:
        if match.seq >= _MOST_EVENTS:
            raise Stuck(f"{game.id} has no outcome after {match.seq:,} events")
        step(match, bots, reaction_seconds, recall)
    return match


def facts_in(match: FoldedMatch, entries: Sequence[Entry]) -> list[Message]:
    """The game's own facts in these events, secrets included."""
    stored = (fact for entry in entries for fact in Record.FromString(entry.data).facts)
    facts = (match.codec.fact(fact.body) for fact in stored)
    return [fact for fact in facts if type(fact) not in REFEREE_FACTS]
