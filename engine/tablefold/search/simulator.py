"""A game's rules alone, stepped by hand: no records, hashes, text or real time."""

import os
import pickle
from collections.abc import Iterable, Sequence
from copy import deepcopy
from hashlib import blake2b
from pathlib import Path
from typing import Any

from google.protobuf.message import Message
from msgspec.structs import replace

from tablefold._input.names import installed_game
from tablefold.api.v1.log_pb2 import MatchKeyed
from tablefold.engine import (
    ALL,
    AnyGame,
    Audience,
    Chance,
    Context,
    Entry,
    Legal,
    Outcome,
    Prompt,
    Refused,
    check_range,
    find_game,
    read_archive,
)
from tablefold.engine.log.codec import pack
from tablefold.engine.log.hashes import chance_key
from tablefold.engine.referee.folded import FoldedMatch, clone
from tablefold.engine.referee.lobby import configured
from tablefold.engine.rules.errors import invalid
from tablefold.engine.rules.prompts import OpenPrompt, carry_over
from tablefold.search.options import config_with
from tablefold.search.position import Position, position_of, resample
from tablefold.search.told import Told, seen_by, told_in

_MOST_TIMERS_IN_A_ROW = 10_000


class Stuck(AssertionError):
    """A match will not end: nobody acts and no deadline is running, or it goes on and on."""


class _Event(Context):
    """One move or timer, as the game decides it."""

    def __init__(self, simulator: "Simulator", clock_micros: int) -> None:
        self.seen = simulator._seq
        self.seq = self.seen + 1
        self.clock_micros = clock_micros
        self.rules_version = simulator.game.rules_version
        self.chance = Chance(simulator._key, simulator._draws)
        self.told = simulator._told
        self._open_prompts = simulator._prompts
        self._evolve, self._state = simulator.game.evolve, simulator._state

    def emit(self, fact: Message, *, to: Audience, cover: Message | None = None) -> None:
        self.told = Told(fact, to, cover, self.told)
        self._evolve(self._state, fact)


class Simulator:
    """A game in progress. One seat at a time, the `mover`, has the go.

    After each move, every seat that may act gets the go once, until one acts. Those that play
    isn't waiting for come first and may pass. Within each group the order is drawn by chance.
    Moves take no time, so a timer runs out only when nobody is left to act.
    """

    __slots__ = (
        "_asked",
        "_clock_micros",
        "_draws",
        "_goes",
        "_key",
        "_legal",
        "_pickled",
        "_prompts",
        "_resigned",
        "_seq",
        "_state",
        "_told",
        "game",
        "outcome",
        "players",
    )

    game: AnyGame
    players: int
    outcome: Outcome | None
    """The result, once the game is over."""
    # Each of these is replaced when play moves on, so that clones can share them until then.
    _prompts: list[OpenPrompt]
    _asked: set[int]
    _goes: tuple[int, ...]
    _legal: dict[int, Sequence[Legal]]
    _pickled: bytes | None

    def __init__(
        self,
        game: AnyGame | str,
        players: int = 0,
        *,
        seed: int = 1,
        config: Message | None = None,
        **options: Any,
    ) -> None:
        """A new game, dealt as a match with this seed is. Options are keywords, or a `config`."""
        game = installed_game(game) if isinstance(game, str) else game
        players = players or game.min_players
        check_range("players", players, game.min_players, game.max_players)
        packed = configured(game, pack(config_with(game, config, options)), players)
        state = game.initial_state(game.config_type.FromString(packed.value), players)
        # A match starts after its creation and a join for each seat.
        self._place(Position(game, state, 1 + players, players), _key_from(seed), None)
        event = _Event(self, 0)
        game.start(state, event)
        self._finish(event, [], acted=False)
        self._find_mover()

    @classmethod
    def from_replay(
        cls,
        replay: str | os.PathLike[str] | bytes | Iterable[Entry],
        seq: int,
        *,
        seed: int = 1,
        game: AnyGame | None = None,
    ) -> "Simulator":
        """The position after event `seq` of a .tfm file or a log. Chance from there is `seed`'s.

        Give `game` if it isn't installed.
        """
        if isinstance(replay, str | os.PathLike):
            replay = Path(replay).read_bytes()
        entries = read_archive(replay) if isinstance(replay, bytes) else list(replay)
        check_range("seq", seq, 1, len(entries))
        match = FoldedMatch.load(entries[:seq], find_game if game is None else lambda _: game)
        if match.table.state is None:
            raise invalid(f"The match had not started at event {seq}.")
        simulator = object.__new__(cls)
        simulator._place(position_of(match), _key_from(seed), told_in(match, entries[:seq]))
        simulator.outcome = match.table.outcome
        simulator._open_prompts([], acted=False)
        simulator._find_mover()
        return simulator

    # How it stands

    @property
    def mover(self) -> int:
        """The seat that has the go, or 0 once the game is over."""
        return self._goes[0] if self._goes else 0

    @property
    def may_pass(self) -> bool:
        """Whether the mover may let its go pass, as play goes on without it."""
        asked = self._asked
        return bool(self._goes and self._goes[0] not in asked and (asked or self._next_timer()))

    @property
    def actors(self) -> list[int]:
        """Every seat that has a legal action."""
        return [seat for seat in range(1, self.players + 1) if self.legal_actions(seat)]

    @property
    def asked(self) -> list[int]:
        """The seats that play is waiting for."""
        return sorted(self._asked)

    @property
    def state(self) -> Any:
        """The game's own state, secrets included. Don't change it."""
        return self._state

    def legal_actions(self, seat: int) -> Sequence[Legal]:
        if (legal := self._legal.get(seat)) is None:
            self._check_seat(seat, 1)
            is_out = self.outcome is not None or seat in self._resigned
            legal = () if is_out else tuple(self.game.legal_actions(self._state, seat))
            self._legal[seat] = legal
        return legal

    def view(self, viewer: int) -> Any:
        """What a seat, `SPECTATOR` or `ALL` sees."""
        self._check_seat(viewer, ALL)
        return self.game.view(self._state, viewer)

    def history(self, viewer: int) -> list[Message]:
        """The game's facts so far as this viewer got them, oldest first."""
        self._check_seat(viewer, ALL)
        return deepcopy(seen_by(viewer, self._told))

    # Playing on

    def step(self, seat: int, action: Message) -> None:
        """Make a move for any seat that may act. `Refused` leaves everything as it was."""
        self._check_seat(seat, 1)
        if self.outcome is not None:
            raise Refused("MATCH_OVER", "The match is over.")
        if seat in self._resigned:
            raise Refused("RESIGNED", "You have resigned.")
        if type(action) not in self.game.actions:
            raise TypeError(
                f"{type(action).__name__} is not an action of {self.game.id}."
                " For a Ranged, choose its number with tablefold.bots.with_number."
            )
        event = _Event(self, self._clock_micros)
        try:
            self.game.decide(self._state, seat, action, event)
        except Refused as refused:
            if event.told is not self._told:
                raise RuntimeError(f"{self.game.id} refused after it emitted a fact") from refused
            raise
        self._finish(event, self._prompts, acted=True)
        self._find_mover()

    def pass_go(self) -> None:
        """The mover does nothing until the next move or timer."""
        if not self.may_pass:
            raise Refused("MUST_ACT", "Play is over, or can't go on until this seat acts.")
        self._goes = self._goes[1:]
        self._find_mover()

    def wait(self) -> None:
        """Nobody acts until the next timer runs out."""
        if (timer := self._next_timer()) is None:
            raise Refused("NO_TIMER", "No timer is running.")
        self._pass_time(timer.due_clock_micros)
        self._find_mover()

    # Other worlds

    def clone(self) -> "Simulator":
        """An independent copy, with the same chance to come."""
        if self._pickled is None:
            self._pickled = pickle.dumps(self._state, pickle.HIGHEST_PROTOCOL)
        twin = object.__new__(Simulator)
        twin.game, twin.players, twin.outcome = self.game, self.players, self.outcome
        twin._state, twin._pickled = pickle.loads(self._pickled), self._pickled
        twin._seq, twin._clock_micros, twin._told = self._seq, self._clock_micros, self._told
        twin._key, twin._draws = self._key, self._draws
        twin._prompts, twin._goes, twin._resigned = self._prompts, self._goes, self._resigned
        twin._legal, twin._asked = self._legal, self._asked
        return twin

    __copy__ = clone

    def __deepcopy__(self, _: object) -> "Simulator":
        return self.clone()

    def redealt(self, viewer: int, seed: int) -> "Simulator":
        """A copy that this viewer can't tell from this one, with new secrets and new chance.

        Its history starts here, as the earlier facts are not true of it.
        """
        self._check_seat(viewer, 0)
        twin = self.clone()
        resample(self.game, twin._state, viewer, seed)
        twin._key, twin._draws = _key_from(seed), 0
        twin._told, twin._pickled, twin._legal = None, None, {}
        # Who was passed over for having no legal action is a secret too.
        twin._open_prompts(self._prompts, acted=False)
        if viewer and viewer == self.mover:
            twin._give_go(viewer)
        twin._find_mover()
        return twin

    def _place(self, position: Position, key: bytes, told: Told | None) -> None:
        self.game, self.players, self.outcome = position.game, position.players, None
        self._state, self._seq, self._resigned = position.state, position.seq, position.resigned
        self._key, self._told = key, told
        self._clock_micros, self._draws = position.clock_micros, 0
        self._prompts, self._goes, self._legal, self._pickled = [], (), {}, None

    def _finish(self, event: _Event, kept: list[OpenPrompt], *, acted: bool) -> None:
        self._seq, self._clock_micros = event.seq, event.clock_micros
        self._draws, self._told = event.chance.draws, event.told
        self._legal, self._pickled = {}, None
        self.outcome = self.game.outcome(self._state)
        self._open_prompts(kept, acted=acted)

    def _open_prompts(self, kept: list[OpenPrompt], *, acted: bool) -> None:
        if self.outcome is not None:
            self._prompts, self._asked, self._goes = [], set(), ()
            return
        self._prompts = carry_over(
            self.game.prompts(self._state),
            kept,
            seq=self._seq,
            clock_micros=self._clock_micros,
            turn_seconds=0,
            acted=acted,
        )
        self._asked = {each.seat for each in self._prompts if each.seat and not each.optional}
        self._draw_goes()

    def _draw_goes(self) -> None:
        asked = sorted(self._asked)
        others = [seat for seat in range(1, self.players + 1) if seat not in asked]
        if len(asked) > 1 or len(others) > 1:
            # Apart from the game's chance, which must draw as it does under the referee.
            lot = int.from_bytes(blake2b(self._key + self._seq.to_bytes(8)).digest()[:16])
            for group in others, asked:
                for place in range(1, len(group)):
                    lot, other = divmod(lot, place + 1)
                    group[place], group[other] = group[other], group[place]
        self._goes = (*others, *asked)

    def _give_go(self, seat: int) -> None:
        self._goes = (seat, *(other for other in self._goes if other != seat))

    def _find_mover(self) -> None:
        for _ in range(_MOST_TIMERS_IN_A_ROW):
            while self._goes and not self.legal_actions(self._goes[0]):
                self._goes = self._goes[1:]
            if self._goes or self.outcome is not None:
                return
            if (timer := self._next_timer()) is None:
                break
            self._pass_time(timer.due_clock_micros)
        raise Stuck(f"{self.game.id} is stuck after event {self._seq}: nobody can act")

    def _next_timer(self) -> OpenPrompt | None:
        timers = (each for each in self._prompts if each.due_clock_micros)
        return min(timers, key=lambda each: each.due_clock_micros, default=None)

    def _pass_time(self, until_micros: int) -> None:
        while (timer := self._next_timer()) and timer.due_clock_micros <= until_micros:
            event = _Event(self, timer.due_clock_micros)
            stated = Prompt(timer.seat, timer.kind, timer.key, optional=timer.optional)
            self.game.expire(self._state, stated, event)
            self._finish(event, [each for each in self._prompts if each is not timer], acted=False)

    def _check_seat(self, seat: int, lowest: int) -> None:
        if not lowest <= seat <= self.players:
            raise ValueError(f"There is no seat {seat}: the seats are 1 to {self.players}.")


def world_of(position: Position, seat: int, seed: int) -> Simulator:
    """A world that the seat can't tell from this position. The seat can act, and has the go."""
    state = clone(position.state)
    resample(position.game, state, seat, seed)
    world = object.__new__(Simulator)
    world._place(replace(position, state=state), _key_from(seed), None)
    world._open_prompts([], acted=False)
    world._give_go(seat)
    return world


def draws_in(world: Simulator) -> int:
    """How often the game has used its chance."""
    return world._draws


def news_for(seat: int, world: Simulator) -> int:
    """A digest of all that the seat has been told. It names a place in a search's tree."""
    facts = seen_by(seat, world._told)
    return hash((seat, world._seq, *((type(f), f.SerializeToString()) for f in facts)))


def _key_from(seed: int) -> bytes:
    check_range("seed", seed, 0, 2**64 - 1)
    return chance_key(MatchKeyed(seed=seed), ())
