"""One event: a seat's answer or a timer, the rule that it runs, and all that follows by itself."""

from typing import Any

from tablefold.api.tabletop.v1 import tabletop_pb2 as pb
from tablefold.engine import Refused, listed, only
from tablefold.tabletop.actions import Action
from tablefold.tabletop.choices import NOT_THERE, pieces_in
from tablefold.tabletop.contents import Contents
from tablefold.tabletop.mistakes import mistake
from tablefold.tabletop.phrases import spaced
from tablefold.tabletop.pieces import Seat
from tablefold.tabletop.rules import Rules
from tablefold.tabletop.state import Answer, Question

IDLE = "IDLE"
_MOST_IDLE_MOVES = 200


def kind_of(actions: list[str]) -> str:
    """A prompt's, for the engine."""
    return "_OR_".join(actions).upper()


class Flow:
    __slots__ = ("_contents", "_game", "_looker", "_state", "_table", "_where")

    def __init__(self, contents: Contents, game: Rules, looker: Rules, where: str) -> None:
        """Rules get `game` as `self`, and lists of choices get `looker`, which can't change it."""
        self._contents, self._game, self._looker = contents, game, looker
        self._table, self._state = game._table, game._table.state
        self._where = where
        """The line of the rule that ran last, or at first of the class."""

    def default_for(self, question: Question) -> tuple[Action[Any], Answer]:
        """The first choice of the first action that has any."""
        actions = [self._contents.actions[name] for name in question.actions]
        for action in actions:
            if (answer := action._menu(self._looker, question.seat).default()) is not None:
                return action, answer
        raise mistake(
            f"Seat {question.seat} is asked to {' or '.join(question.actions)}, but has nothing to"
            " choose. Check that before you ask, or also ask an action such as passing.",
            actions[0].where,
        )

    def take(self, seat: int, action: Action[Any], answer: Answer, by_default: bool) -> None:
        choice = action._menu(self._looker, seat).choice_for(answer)
        if choice is NOT_THERE:
            deed = spaced(action.name)
            raise Refused("NOT_A_CHOICE", f"That is not one of the ways to {deed} now.")
        if action.kind is pb.Seal:
            cover = pb.Sealed(seat=seat, action=action.name, by_default=by_default)
            fact = pb.Sealed(choices=answer.choices, several=answer.several, number=answer.number)
            fact.MergeFrom(cover)
            self._table.emit(fact, only(seat), cover)
            return
        acted = pb.Acted(seat=seat, action=action.name, by_default=by_default)
        if action.kind is pb.Race:
            acted.race_seq = self._table.recorder.seq
        self._tell(acted, answer, choice)
        arguments = () if action.choices is None else (choice,)
        self._run(action, Seat(seat), *arguments)

    def fire_timer(self) -> None:
        assert self._state.countdown is not None
        timer = self._contents.timers[self._state.countdown.name]
        self._table.emit(pb.TimerFired())
        self._where = timer.where
        timer.rule(self._game)

    def carry_on(self, since_key: int) -> None:
        """Open sealed choices and move for seats that resigned, until a player or timer is due."""
        state = self._state
        while state.ending is None:
            if (state.out or state.resigned) and (text := self._why_too_few_are_left()):
                self._table.emit(pb.Ended(reason="LAST_PLAYER", text=text))
            elif state.idle_moves >= _MOST_IDLE_MOVES:
                self._table.emit(pb.Ended(reason=IDLE, text="Nobody is playing."))
            elif not (self._open_seals() or self._move_for_resigned()):
                self._check_that_play_goes_on(since_key)
                return

    def _why_too_few_are_left(self) -> str:
        state = self._state
        left = state.players - len({*state.out, *state.resigned})
        if left > 1:
            return ""
        if state.out:
            return "Only one player is left." if left else "No player is left."
        return "Everyone else has left." if state.players > 1 else "The player has left."

    def _run(self, action: Action[Any], *arguments: object) -> None:
        self._where = action.where
        action.rule(self._game, *arguments)
        self._table.chosen.clear()

    def _tell(self, acted: pb.Acted, answer: Answer, choice: object) -> None:
        """Others learn which pieces were chosen only by seeing them moved or shown."""
        words, pieces = answer.words, pieces_in(choice)
        secrets = {each.name for each in pieces if isinstance(each, self._contents.secret_kinds)}
        if pieces:
            self._table.chosen[acted.seat] = sorted(piece.name for piece in pieces)
        if secrets:
            cover = pb.Acted(choices=["" if word in secrets else word for word in words])
            cover.MergeFrom(acted)
            acted.choices.extend(words)
            self._table.emit(acted, only(acted.seat), cover)
        else:
            acted.choices.extend(words)
            self._table.emit(acted)

    def _open_seals(self) -> bool:
        questions = self._state.questions
        for first in questions:
            if first.sealed is not None:
                alike = [each for each in questions if each.actions == first.actions]
                if all(each.sealed is not None for each in alike):
                    self._open(self._contents.actions[first.actions[0]], alike)
                    return True
        return False

    def _open(self, action: Action[Any], questions: list[Question]) -> None:
        chosen = {}
        for question in sorted(questions, key=lambda each: each.seat):
            seat, answer = question.seat, question.sealed
            assert answer is not None
            if (choice := action._menu(self._looker, seat).choice_for(answer)) is NOT_THERE:
                why = f"Seat {seat}'s sealed choice is no longer one of its choices."
                raise mistake(f"{why} Leave them as they are until all have chosen.", action.where)
            chosen[Seat(seat)] = choice
            self._tell(pb.Acted(seat=seat, action=action.name, opened=True), answer, choice)
        self._run(action, chosen)

    def _move_for_resigned(self) -> bool:
        for question in self._state.questions:
            if question.seat in self._state.resigned and question.sealed is None:
                self.take(question.seat, *self.default_for(question), by_default=True)
                return True
        return False

    def _check_that_play_goes_on(self, since_key: int) -> None:
        state = self._state
        waited_for = [each for each in state.questions if not each.is_offer]
        if not waited_for and state.countdown is None:
            offers = listed({name: 0 for each in state.questions for name in each.actions})
            raise mistake(
                f"After this, play would wait for nothing{offers and f' but offers to {offers}'}."
                " On every path, call `self.ask`, `self.after` or `self.end`.",
                self._where,
            )
        for question in waited_for:
            if question.key > since_key:
                self.default_for(question)
