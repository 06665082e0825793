"""The decorators that make a method an action or a timer."""

import inspect
from collections.abc import Callable, Iterable
from copy import copy
from functools import lru_cache
from typing import Any, Generic, TypeAlias, TypeVar, overload

from tablefold.api.tabletop.v1 import tabletop_pb2 as pb
from tablefold.engine import Legal, Ranged
from tablefold.tabletop.choices import Menu, NoChoice, Numbers, answer_of, menu_of
from tablefold.tabletop.mistakes import mistake
from tablefold.tabletop.phrases import Phrase
from tablefold.tabletop.pieces import Seat
from tablefold.tabletop.state import Answer
from tablefold.tabletop.table import Declaration

G = TypeVar("G")
T = TypeVar("T")

Sent: TypeAlias = pb.Act | pb.Seal | pb.Race
Choices: TypeAlias = Callable[[G, Seat], Iterable[T]]


def answer_in(message: Sent | pb.Sealed) -> Answer:
    number = message.number if message.HasField("number") else None
    return Answer(tuple(message.choices), tuple(sorted(message.several)), number)


@lru_cache(maxsize=50_000)
def shared_message(action: "Action[Any]", answer: Answer) -> Sent:
    """The same few are listed again and again. Don't change it."""
    return action.kind(
        action=action.name, choices=answer.choices, several=answer.several, number=answer.number
    )


def _require_arguments(function: object, arguments: str) -> None:
    if not inspect.isfunction(function):
        raise mistake(f"Give it a method that takes ({arguments}), not {type(function).__name__}.")
    try:
        inspect.signature(function).bind(*arguments.split(", "))
    except TypeError:
        raise mistake(f"{function.__name__} must take ({arguments}).") from None


def _require_rule(function: object, arguments: str) -> None:
    _require_arguments(function, arguments)
    if inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function):
        raise mistake("Rules can't pause. To wait for a seat, call `self.ask` and return.")


class Action(Declaration, Generic[T]):
    """Something that a seat can be asked to do, with a choice of type `T`."""

    def __init__(
        self,
        kind: type[Sent],
        choices: Choices[Any, T] | None,
        rule: Callable[..., None],
        prompt: str,
        phrase: Phrase | None,
    ) -> None:
        super().__init__()
        self.kind, self.choices, self.rule, self.prompt = kind, choices, rule, prompt
        self.phrase = phrase
        if choices is not None:
            _require_arguments(choices, "self, seat")
        usual = "self, seat" if choices is None else "self, seat, choice"
        _require_rule(rule, "self, chosen" if kind is pb.Seal else usual)

    def _menu(self, game: object, seat: int) -> Menu:
        if self.choices is None:
            return NoChoice()
        return menu_of(self.choices(game, Seat(seat)), self.where)

    def _legal(self, game: object, seat: int) -> list[Legal]:
        menu = self._menu(game, seat)
        if isinstance(menu, Numbers) and menu.numbers:
            low, high = menu.numbers[0], menu.numbers[-1]
            return [Ranged(shared_message(self, Answer(number=low)), "number", low, high)]
        return [shared_message(self, answer) for answer in menu.answers()]

    def message(self, choice: T | None = None, *, number: int | None = None) -> Sent:
        """For tests and bots: what a player sends to make this choice, or pick from a range."""
        answer = Answer(number=number) if choice is None else answer_of(choice)
        return copy(shared_message(self, answer))


class Unfinished(Declaration):
    """A decorator that waits for its method. Left in a class, it lacked its brackets."""

    def __init__(
        self, kind: type[Sent], choices: Choices[Any, Any] | None, prompt: str, wording: str
    ) -> None:
        super().__init__()
        self._kind, self._choices, self._prompt = kind, choices, prompt
        self._phrase = Phrase(wording) if wording else None

    def __call__(self, rule: Callable[..., None]) -> Action[Any]:
        return Action(self._kind, self._choices, rule, self._prompt, self._phrase)


@overload
def action(
    *, prompt: str = "", wording: str = ""
) -> Callable[[Callable[[Any, Seat], None]], Action[None]]: ...
@overload
def action(
    choices: Choices[G, T], *, prompt: str = "", wording: str = ""
) -> Callable[[Callable[[G, Seat, T], None]], Action[T]]: ...
def action(choices: Choices[Any, Any] | None = None, *, prompt: str = "", wording: str = "") -> Any:
    """The method runs when a seat that was asked takes this action, with one of its `choices`.

    `prompt` follows "has to". `wording` is for the log and the buttons: "ask {player} for {rank}".
    """
    return Unfinished(pb.Act, choices, prompt, wording)


@overload
def race(
    *, prompt: str = "", wording: str = ""
) -> Callable[[Callable[[Any, Seat], None]], Action[None]]: ...
@overload
def race(
    choices: Choices[G, T], *, prompt: str = "", wording: str = ""
) -> Callable[[Callable[[G, Seat, T], None]], Action[T]]: ...
def race(choices: Choices[Any, Any] | None = None, *, prompt: str = "", wording: str = "") -> Any:
    """As `action`, but only the first of the seats that were asked gets it."""
    return Unfinished(pb.Race, choices, prompt, wording)


def sealed(
    choices: Choices[G, T], *, prompt: str = "", wording: str = ""
) -> Callable[[Callable[[G, dict[Seat, T]], None]], Action[T]]:
    """The seats that were asked choose in secret. Then the method runs once, with every choice."""
    return Unfinished(pb.Seal, choices, prompt, wording)


class Timer(Declaration):
    _facts = (pb.TimerStarted, pb.TimerFired)

    def __init__(self, rule: Callable[[Any], None]) -> None:
        super().__init__()
        _require_rule(rule, "self")
        self.rule = rule


def timer(rule: Callable[[Any], None]) -> Timer:
    """The method runs when the time that `self.after` gave it is up."""
    return Timer(rule)
