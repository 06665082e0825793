"""Checking a given position before it is trusted, by trying it in a match that is thrown away."""

from itertools import islice

from google.protobuf import any_pb2

from tablefold.api.v1.log_pb2 import Command, MatchKeyed, PositionGiven
from tablefold.api.v1.match_pb2 import MatchSettings, Origin
from tablefold.engine.log.hashes import SECRET_BYTES
from tablefold.engine.log.states import decode_state
from tablefold.engine.present.layouts import Layouts
from tablefold.engine.present.position import Drawing, whole_update
from tablefold.engine.referee import lobby, timeouts
from tablefold.engine.referee.draft import Cause
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.rules.audience import ALL, SPECTATOR
from tablefold.engine.rules.errors import invalid
from tablefold.engine.rules.game import AnyGame
from tablefold.engine.rules.wording import plain

MAX_LEGAL_ACTIONS = 100_000
# These leave a match room to count on in 32 and 64 bits.
_LAST_SEQ, _LAST_COUNT = 1 << 30, 1 << 60


def vet(game: AnyGame, config: any_pb2.Any, players: int, position: PositionGiven) -> FoldedMatch:
    """Raise `MatchError` unless play can go on from it. Gives the trial, just after its start."""
    settings, keyed = MatchSettings(players=players), MatchKeyed(secret=bytes(SECRET_BYTES))
    trial = lobby.create(game, "", settings, config, keyed, 0, start_from=(Origin(), position))
    state = decode_state(game, trial.codec.config(config), players, position.state)
    doing = "it can't be started"
    try:
        _check_numbers(position, players)
        doing = f"it breaks the invariants of {game.id}"
        game.check_invariants(state)
        doing = "its prompts can't be worked out"
        for _ in range(players):
            lobby.join(trial, Command(join=Command.Join()), 0)
        lobby.start(trial, Cause(0))
        doing = "it can't be shown"
        _show(trial)
        doing = "it can't be played on"
        if trial.table.outcome is None:
            _play_on(trial)
    except Exception as error:
        cause = error.__cause__ or error
        if isinstance(cause, TimeoutError):
            raise cause from None
        said = plain(str(cause)[:200]) if isinstance(cause, AssertionError) else ""
        raise invalid(
            f"The position is not a possible one: {doing} ({said or type(cause).__name__})."
        ) from error
    return trial


def _require(is_so: object, otherwise: str) -> None:
    if not is_so:
        raise AssertionError(otherwise)


def _check_numbers(position: PositionGiven, players: int) -> None:
    _require(0 < position.seq < _LAST_SEQ, "its event's number is out of range")
    counts = position.clock_micros, position.draws, *(p.due_clock_micros for p in position.prompts)
    _require(all(0 <= each < _LAST_COUNT for each in counts), "a clock or a count is out of range")
    resigned = list(position.resigned_seats)
    in_order = [seat for seat in range(1, players + 1) if seat in resigned]
    _require(resigned == in_order, "its resigned seats are not seats, in order")


def _show(trial: FoldedMatch) -> None:
    for seat in trial.table.seats:
        legal = trial.game.legal_actions(trial.table.state, seat)
        is_few = next(islice(legal, MAX_LEGAL_ACTIONS, None), None) is None
        _require(is_few, f"a seat has over {MAX_LEGAL_ACTIONS:,} legal actions")
    for viewer in (ALL, SPECTATOR, *trial.table.seats):
        whole_update(trial, viewer, drawing=Drawing(Layouts()))


def _play_on(trial: FoldedMatch) -> None:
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
