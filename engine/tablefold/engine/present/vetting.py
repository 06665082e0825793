"""Checking a given position before it is trusted, by trying it in a match that is thrown away."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from google.protobuf import any_pb2
from google.protobuf.message import Message
from msgspec import msgpack

from tablefold.api.v1.event_pb2 import EVENT_KIND_ACTION
from tablefold.api.v1.log_pb2 import Command, MatchKeyed, PositionGiven
from tablefold.api.v1.match_pb2 import MatchSettings, Origin
from tablefold.engine.log.hashes import SECRET_BYTES
from tablefold.engine.log.states import decode_state
from tablefold.engine.present.layouts import Layouts
from tablefold.engine.present.position import Drawing, legal_for, whole_update
from tablefold.engine.referee import lobby, timeouts
from tablefold.engine.referee.draft import Cause, Draft
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.rules.audience import ALL, SPECTATOR
from tablefold.engine.rules.chance import Chance
from tablefold.engine.rules.errors import invalid
from tablefold.engine.rules.game import AnyGame, Ranged
from tablefold.engine.rules.wording import plain

MAX_LEGAL_ACTIONS = 100_000
MAX_ITEMS = 4_000
# These leave a match room to count on in 32 and 64 bits.
_LAST_SEQ, _LAST_COUNT = 1 << 30, 1 << 60
_REHEARSALS, _MOVES_A_REHEARSAL = 4, 100


def vet(game: AnyGame, config: any_pb2.Any, players: int, position: PositionGiven) -> FoldedMatch:
    """Raise `MatchError` unless play can go on from it. Gives the trial, just after its start."""
    settings, keyed = MatchSettings(players=players), MatchKeyed(secret=bytes(SECRET_BYTES))
    trial = lobby.create(game, "", settings, config, keyed, 0, start_from=(Origin(), position))
    state = decode_state(game, trial.codec.config(config), players, position.state)
    with _or_else("it can't be started"):
        _check_numbers(position, players)
        _check_lengths(msgpack.decode(position.state))
    with _or_else(f"it breaks the invariants of {game.id}"):
        game.check_invariants(state)
    with _or_else("its prompts can't be worked out"):
        for _ in range(players):
            lobby.join(trial, Command(join=Command.Join()), 0)
        lobby.start(trial, Cause(0))
    with _or_else("it can't be shown"):
        _show(trial)
    if trial.table.outcome is None:
        with _or_else("it can't be played on"):
            _try_defaults(trial)
    return trial


def rehearse(trial: FoldedMatch) -> None:
    """Play on at random from a vetted position, to find what a game's invariants don't cover."""
    chance = Chance.from_seed("rehearsal")
    with _or_else("it can't be played on"):
        for _ in range(_REHEARSALS):
            twin = trial.fork()
            for _ in range(_MOVES_A_REHEARSAL):
                if twin.table.outcome is None:
                    _move_at_random(twin, chance)
            twin.game.check_invariants(twin.table.state)
            _show(twin)


@contextmanager
def _or_else(fault: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        cause = error.__cause__ or error
        said = plain(str(cause)[:200]) if isinstance(cause, AssertionError) else ""
        raise invalid(
            f"The position is not a possible one: {fault} ({said or type(cause).__name__})."
        ) from error


def _require(is_so: object, otherwise: str) -> None:
    if not is_so:
        raise AssertionError(otherwise)


def _check_numbers(position: PositionGiven, players: int) -> None:
    _require(0 < position.seq < _LAST_SEQ, "its event's number is out of range")
    counts = position.clock_micros, position.draws, *(p.due_clock_micros for p in position.prompts)
    _require(all(0 <= each < _LAST_COUNT for each in counts), "a clock or a count is out of range")
    rolls = (roll for dice in position.dice for roll in dice.rolls)
    _require(all(1 <= roll <= 6 for roll in rolls), "a die is loaded with a face that it lacks")
    resigned = list(position.resigned_seats)
    in_order = [seat for seat in range(1, players + 1) if seat in resigned]
    _require(resigned == in_order, "its resigned seats are not seats, in order")


def _check_lengths(part: object) -> None:
    """A game may take quadratic time over a list that play keeps short."""
    if isinstance(part, list | dict):
        _require(len(part) <= MAX_ITEMS, f"a list or a map in it has over {MAX_ITEMS:,} items")
        for inner in part.values() if isinstance(part, dict) else part:
            _check_lengths(inner)


def _show(trial: FoldedMatch) -> None:
    for seat in trial.table.seats:
        legal = trial.game.legal_actions(trial.table.state, seat)
        is_few = next(islice(legal, MAX_LEGAL_ACTIONS, None), None) is None
        _require(is_few, f"a seat has over {MAX_LEGAL_ACTIONS:,} legal actions")
    for viewer in (ALL, SPECTATOR, *trial.table.seats):
        _check_enums(trial.game.view(trial.table.state, viewer))
        whole_update(trial, viewer, drawing=Drawing(Layouts()))


def _check_enums(message: Message) -> None:
    """A state holds an enum as a plain number, so only the view says which numbers it may have."""
    for field, held in message.ListFields():
        name, values = field.name, held if field.is_repeated else [held]
        if field.message_type and field.message_type.GetOptions().map_entry:
            field, values = field.message_type.fields_by_name["value"], held.values()
        if field.enum_type:
            is_known = set(values) <= set(field.enum_type.values_by_number)
            _require(is_known, f"the view's {name} has an unknown value")
        elif field.message_type:
            for value in values:
                _check_enums(value)


def _try_defaults(trial: FoldedMatch) -> None:
    """Each prompt must have its default, and if all resign, just these seats must be ranked."""
    staying = [number for number, seat in trial.table.seats.items() if not seat.resigned]
    _require(staying, "every seat has resigned")
    for prompt in trial.open_prompts:
        _require(prompt.seat in (0, *staying), "it waits for a seat that is not playing")
        if not prompt.optional:
            twin = trial.fork()
            timeouts.expire(twin, prompt, Cause(0, prompt.seat))
    twin = trial.fork()
    for seat in staying:
        lobby.vacate(twin, seat, Cause(0, seat), removed=False)
        if (outcome := twin.table.outcome) is not None:
            ranked = [each.seat for each in outcome.standings]
            _require(ranked in ([], list(trial.table.seats)), "it is for other seats")
            return


def _move_at_random(match: FoldedMatch, chance: Chance) -> None:
    """A listed action, or else the next timer."""
    now = match.last.time_micros
    for seat in chance.shuffled(match.table.seats):
        if legal := legal_for(match, seat):
            picked = chance.choice(legal)
            action = picked.action if isinstance(picked, Ranged) else picked
            with Draft(match, EVENT_KIND_ACTION, Cause(now, seat)) as draft:
                match.game.decide(match.table.state, seat, action, draft)
            return
    timers = [prompt for prompt in match.open_prompts if prompt.due_clock_micros]
    _require(timers, "nobody can act")
    timer = min(timers, key=lambda each: each.due_clock_micros)
    timeouts.expire(match, timer, Cause(max(now, timer.due_clock_micros), timer.seat))
