"""What a game's rules call on `self`, apart from its own parts."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, final

from tablefold.api.tabletop.v1 import tabletop_pb2 as pb
from tablefold.engine import Chance
from tablefold.tabletop.actions import Action, Timer
from tablefold.tabletop.mistakes import mistake
from tablefold.tabletop.phrases import spaced
from tablefold.tabletop.pieces import Seat
from tablefold.tabletop.table import Part, Table
from tablefold.tabletop.values import Value

_SHORTEST_SECONDS, _LONGEST_SECONDS = 0.01, 2_592_000


class Rules:
    @cached_property
    def _table(self) -> Table:
        raise mistake("Only rules have a table. In a test, use `game.at(scene.state)`.")

    # Type checkers would take this to allow any attribute.
    if not TYPE_CHECKING:

        def __setattr__(self, name, value):
            declared = getattr(type(self), name, None)
            if isinstance(declared, Value):
                declared.__set__(self, value)
            elif isinstance(declared, Part):
                raise mistake(f"{name} can't be replaced. Change what is in it.")
            else:
                raise mistake(f"{name} would be forgotten. Declare it, as in `{name} = Value(0)`.")

    @property
    @final
    def seats(self) -> list[Seat]:
        """Those that are still in the game. One that resigned stays, and is played for."""
        return self._table.seats

    @property
    @final
    def waiting_for(self) -> list[Seat]:
        """The seats that have been asked something, and have yet to answer."""
        questions = self._table.state.questions
        return sorted(Seat(q.seat) for q in questions if not q.is_offer and q.sealed is None)

    @property
    @final
    def chance(self) -> Chance:
        """The only source of chance that rules may use."""
        return self._table.recorder.chance

    @final
    def left_of(self, seat: Seat, places: int = 1) -> Seat:
        """The next seat that is still in, or the one so many on. Negative goes right."""
        if not (seats := self._table.seats):
            return seat
        is_between = seat not in seats and places > 0
        return seats[(bisect_left(seats, seat) + places - is_between) % len(seats)]

    @final
    def ask(self, seats: Seat | Iterable[Seat], *actions: Action[Any], prompt: str = "") -> None:
        """Have play wait for each of these seats to take one of these actions.

        If its time runs out, a seat takes the first choice of the first action that has any.
        """
        self._ask(seats, actions, prompt, is_offer=False)

    @final
    def offer(self, seats: Seat | Iterable[Seat], *actions: Action[Any], prompt: str = "") -> None:
        """Let these seats act, until someone answers an `ask` or the timer runs out."""
        self._ask(seats, actions, prompt, is_offer=True)

    @final
    def after(self, seconds: float, timer: Timer) -> None:
        """Start the table's one timer, in place of any that is running."""
        if not isinstance(timer, Timer):
            raise mistake("Give it a method that has `@timer`, without calling it.")
        if not _SHORTEST_SECONDS <= seconds <= _LONGEST_SECONDS:
            raise mistake(f"A timer runs for {_SHORTEST_SECONDS} to {_LONGEST_SECONDS:,} seconds.")
        if self._table.state.ending is None:
            self._table.emit(pb.TimerStarted(name=timer.name, seconds=seconds))

    @final
    def cancel(self, what: Action[Any] | Timer) -> None:
        """Stop this timer, or take back every question and offer that has this action."""
        self._table.emit(pb.Cancelled(name=what.name))

    @final
    def say(self, text: str, *, reveals: bool = False) -> None:
        """Tell everyone something. With `reveals`, the rules mean it to tell of what is hidden."""
        self._table.emit(pb.Said(text=text, reveals=reveals))

    @final
    def eliminate(self, seat: Seat) -> None:
        """Put a seat out. It ranks below those that stay in longer, and the last one in wins."""
        if self._table.checked(seat) not in self._table.state.out:
            self._table.emit(pb.Withdrawn(seat=seat))

    @final
    def end(self, text: str, *, winners: Iterable[Seat] = ()) -> None:
        """End the game. Any `winners` rank first, and otherwise seats rank by their scores."""
        table = self._table
        if isinstance(winners, int):
            raise mistake("`winners` is a list, as in `winners=[seat]`.")
        if table.state.ending is None:
            words = re.findall("[A-Z]+", re.sub(r"Seat \d+", "", text).upper())
            reason, seats = "_".join(words[:8]) or "ENDED", [*map(table.checked, winners)]
            table.emit(pb.Ended(reason=reason, text=text or "The game is over.", winners=seats))

    @final
    def _ask(
        self,
        who: Seat | Iterable[Seat],
        actions: Sequence[Action[Any]],
        prompt: str,
        is_offer: bool,
    ) -> None:
        table, state = self._table, self._table.state
        if set(map(type, actions)) != {Action}:
            raise mistake("Name methods that have `@action`, as in `self.ask(seat, self.play)`.")
        if (is_offer or len(actions) > 1) and any(each.kind is pb.Seal for each in actions):
            raise mistake("A sealed action is asked alone, as in `self.ask(self.seats, self.bid)`.")
        seats = [table.checked(who)] if isinstance(who, int) else sorted({*map(table.checked, who)})
        if state.ending is not None or len(state.out) == state.players:
            return
        if out := [seat for seat in seats if seat in state.out]:
            raise mistake(f"Seat {out[0]} is out. Ask `self.left_of(seat)`, or `self.seats`.")
        *others, last = (each.prompt or spaced(each.name) for each in actions)
        table.emit(
            pb.Asked(
                seats=[seat for seat in seats if not (is_offer and seat in state.resigned)],
                actions=[each.name for each in actions],
                is_offer=is_offer,
                prompt=prompt or (f"{', '.join(others)} or {last}" if others else last),
            )
        )
