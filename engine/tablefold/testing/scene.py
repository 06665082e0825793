"""Tests that read: given this position, when this action, then these facts."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, Generic, TypeVar

from google.protobuf.message import Message

from tablefold.api.v1.match_pb2 import MatchSettings, Outcome
from tablefold.api.v1.move_pb2 import MoveResult, RaceLost
from tablefold.bots import action_of
from tablefold.engine import ALL, Chance, Game, Legal
from tablefold.engine.log.codec import REFEREE_FACTS
from tablefold.engine.present.position import legal_for
from tablefold.engine.present.redaction import event_for
from tablefold.engine.referee.folded import clone
from tablefold.engine.referee.timers import next_due, tick
from tablefold.engine.rules.chance import LoadedChance
from tablefold.engine.rules.prompts import to_micros
from tablefold.search.headless import facts_in, send, start_match
from tablefold.search.options import config_with
from tablefold.testing.scene_file import scene_file

StateT = TypeVar("StateT")
ViewT = TypeVar("ViewT", bound=Message)
FactT = TypeVar("FactT", bound=Message)


class Facts(list[Message]):
    """The game's facts from one step. Compare it with a list, or pick from it."""

    def of(self, kind: type[FactT]) -> list[FactT]:
        return [fact for fact in self if isinstance(fact, kind)]

    def one(self, kind: type[FactT]) -> FactT:
        found = self.of(kind)
        assert len(found) == 1, f"expected one {kind.__name__} in {self!r}"
        return found[0]


class Scene(Generic[StateT, ViewT]):
    """A started match on the real referee, whose position a test may set.

    Options are keywords, or a whole `config`: `Scene(Takeover(), players=3, jokers_per_deck=0)`.
    """

    def __init__(
        self,
        game: Game[StateT, Any, ViewT],
        players: int = 0,
        *,
        seed: int = 1,
        turn_seconds: float = 0,
        config: Message | None = None,
        **options: Any,
    ) -> None:
        self._game = game
        self._rolls: list[int] = []
        self._rolled: dict[int, list[int]] = {}
        """The loaded dice that each event took."""
        settings = MatchSettings(turn_seconds=turn_seconds)
        config = config_with(game, config, options)
        self._match = start_match(game, players or game.min_players, seed, config, settings)
        self._match.make_chance = self._loaded_chance
        self._now = self._match.last.time_micros
        self._given = self._match.fork()
        self.setup = Facts(facts_in(self._match, self._match.entries_after(0)))
        """The facts that set the match up."""

    # Given

    @contextmanager
    def given(self) -> Iterator[StateT]:
        """Change the state freely inside the `with`. Prompts are worked out again after it."""
        state: StateT = clone(self.state)
        yield state
        self._match = self._match.fork(state)
        self._given = self._match.fork()

    def load_dice(self, *rolls: int) -> None:
        """Fix the next results of `chance.die()`."""
        self._rolls += rolls

    # When

    def act(self, seat: int, action: Message, *, seen: int | None = None) -> Facts:
        """Make a move that must be accepted. `seen` quotes an earlier event than the last."""
        return self._accepted(seat, action, seen)

    def resign(self, seat: int) -> Facts:
        return self._accepted(seat, None, None)

    def refusal(self, seat: int, action: Message, *, seen: int | None = None) -> str:
        """Make a move that must be refused and change nothing. Gives the reason."""
        before, seq = clone(self.state), self.seq
        result = self._send(seat, action, seen)
        assert result.HasField("refused"), f"{action!r} was not refused: {result}"
        assert (self.state, self.seq) == (before, seq), "a refusal changed the match"
        return result.refused.reason

    def lose_race(self, seat: int, action: Message, *, seen: int) -> RaceLost:
        """Make a move that must have lost a race."""
        result = self._send(seat, action, seen)
        assert result.HasField("race_lost"), f"{action!r} did not lose a race: {result}"
        return result.race_lost

    def wait(self, seconds: float) -> Facts:
        """Let time pass, and each deadline in it fire. It stops at the match's outcome."""
        before = self.seq
        self._now += to_micros(seconds)
        while not self.outcome and (due := next_due(self._match)) is not None and due <= self._now:
            tick(self._match, due)
        return self._facts_after(before)

    # Then

    @property
    def state(self) -> StateT:
        state: StateT = self._match.table.state
        return state

    @property
    def seq(self) -> int:
        """The last event's number."""
        return self._match.seq

    @property
    def outcome(self) -> Outcome | None:
        return self._match.table.outcome

    @property
    def ranks(self) -> dict[int, int]:
        assert self.outcome is not None, "the match is not over"
        return {standing.seat: standing.rank for standing in self.outcome.standings}

    @property
    def scores(self) -> dict[int, int]:
        assert self.outcome is not None, "the match is not over"
        return {standing.seat: standing.score for standing in self.outcome.standings}

    @property
    def asked(self) -> list[tuple[int, str]]:
        """The seat and kind of each prompt that play is waiting for."""
        return [(w.seat, w.kind) for w in self._match.open_prompts if w.seat and not w.optional]

    def view(self, viewer: int) -> ViewT:
        return self._game.view(self.state, viewer)

    def legal(self, seat: int, *kinds: type[Message]) -> list[Legal]:
        """A seat's legal actions, of these kinds if any are given."""
        legal = legal_for(self._match, seat)
        return [each for each in legal if not kinds or isinstance(action_of(each), kinds)]

    def seen_by(self, viewer: int) -> Facts:
        """The last event's facts, as this viewer got them."""
        event = event_for(self._match, self._match.last, viewer)
        facts: Iterable[Message] = map(self._match.codec.fact, event.facts)
        return Facts(fact for fact in facts if type(fact) not in REFEREE_FACTS)

    def text(self, viewer: int = ALL) -> str:
        """The last event's line of text, as this viewer got it."""
        return event_for(self._match, self._match.last, viewer).text

    def export(self, path: str | PathLike[str]) -> None:
        """Write a .tfm file: the last position that was given, and all that has happened since.

        It warns of a position that breaks the game's invariants, and raises `ValueError` for one
        that can't be stored.
        """
        Path(path).write_bytes(scene_file(self._given, self._match, self._rolled))

    def _send(self, seat: int, action: Message | None, seen: int | None) -> MoveResult:
        return send(self._match, seat, action, self._now, seen)

    def _accepted(self, seat: int, action: Message | None, seen: int | None) -> Facts:
        before = self.seq
        result = self._send(seat, action, seen)
        assert result.HasField("accepted"), f"{action!r} was not accepted: {result}"
        return self._facts_after(before)

    def _facts_after(self, seq: int) -> Facts:
        return Facts(facts_in(self._match, self._match.entries_after(seq)))

    def _loaded_chance(self, key: bytes, draws: int) -> Chance:
        chance = LoadedChance(key, draws, self._rolls)
        self._rolled[self.seq + 1] = chance.rolled
        return chance
