"""The interface that every game implements."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar

from google.protobuf import json_format
from google.protobuf.message import Message
from msgspec import Struct

from tablefold.api.v1.match_pb2 import Outcome
from tablefold.engine.rules.chance import Chance
from tablefold.engine.rules.context import Context
from tablefold.engine.rules.elements import Element, Pick
from tablefold.engine.rules.errors import OptionError
from tablefold.engine.rules.options import Option
from tablefold.engine.rules.prompts import Prompt
from tablefold.engine.rules.wording import spell_out

StateT = TypeVar("StateT")
ConfigT = TypeVar("ConfigT", bound=Message)
ViewT = TypeVar("ViewT", bound=Message)

Names: TypeAlias = Mapping[int, str]
"""Each seat's name, safe to put in a line of text."""


class Ranged(Struct, frozen=True):
    """A legal action whose `field` may be any whole number from `min` to `max`. It holds `min`."""

    action: Message
    field: str
    min: int
    max: int


Legal: TypeAlias = Message | Ranged


class Figure(Struct, frozen=True):
    """One observation from one match. A simulation averages those with equal measure and label."""

    measure: str
    label: str
    value: float | bool
    """A bool makes the measure a rate."""


class Game(ABC, Generic[StateT, ConfigT, ViewT]):
    """A game's rules. An instance holds no state: one serves every match.

    State is plain data, such as `msgspec.Struct`s of integers and lists. Only `evolve` changes it.
    """

    id: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str] = ""
    credit: ClassVar[str] = ""
    rules: ClassVar[str] = ""
    """How to play, in a few paragraphs of plain text."""
    min_players: ClassVar[int]
    max_players: ClassVar[int]

    rules_version: ClassVar[int] = 1
    """Raise it whenever the same state and action could give other facts, prompts or outcome."""
    audited_versions: ClassVar[tuple[int, ...]] = ()
    """Older versions that `decide` still follows, when `context.rules_version` asks for them."""

    config_type: type[ConfigT]
    view_type: type[ViewT]
    options: ClassVar[tuple[Option, ...]] = ()
    actions: ClassVar[tuple[type[Message], ...]]
    facts: ClassVar[tuple[type[Message], ...]]
    contested: ClassVar[tuple[type[Message], ...]] = ()
    """Actions that players race each other with."""
    sealed: ClassVar[tuple[type[Message], ...]] = ()
    """Actions that are chosen in secret: to the others, every legal one of a type looks alike."""
    limit_endings: ClassVar[tuple[str, ...]] = ()
    """Outcome reasons that mean a limit or a stalemate, for playtests to count."""
    _cures: ClassVar[Mapping[str, str]] = {}
    """What the checker adds when a law is broken, for authors who don't write this interface."""

    # Setting up

    def configure(self, config: ConfigT, players: int) -> None:
        """Fill in and check what `options` can't express. Raise `OptionError` for a mistake."""

    def parse_option(self, config: ConfigT, name: str, data: Any, source: str) -> None:
        """Set a message-typed option from TOML or JSON data that was read from `source`."""
        try:
            json_format.ParseDict({name: data}, config)
        except json_format.ParseError as error:
            raise OptionError(f"{source}: {error}") from error

    @abstractmethod
    def initial_state(self, config: ConfigT, players: int) -> StateT:
        """The state before any fact. Every later version must give old configs the same one."""

    @abstractmethod
    def start(self, state: StateT, context: Context) -> None:
        """Emit the setup: shuffles, deals and the like."""

    # Deciding

    @abstractmethod
    def decide(self, state: StateT, seat: int, action: Message, context: Context) -> None:
        """Raise `Refused`, or emit what follows. Check everything before the first `emit`."""

    def beaten_by(self, state: StateT, seat: int, action: Message, seen: int) -> int | None:
        """The event after `seen` that took what this action aims at, if any.

        It is asked before `decide`, and after the end too. Judge from what is public alone.
        """
        return None

    @abstractmethod
    def resign(self, state: StateT, seat: int, context: Context) -> None:
        """Emit what follows when a seat gives up, which it may do once, at any time."""

    @abstractmethod
    def default_action(self, state: StateT, prompt: Prompt) -> Message:
        """The most passive legal answer to a seat's prompt."""

    def expire(self, state: StateT, prompt: Prompt, context: Context) -> None:
        """Emit what follows when a prompt's time runs out. Override it for a table's timer."""
        self.decide(state, prompt.seat, self.default_action(state, prompt), context)

    # Folding

    @abstractmethod
    def evolve(self, state: StateT, fact: Message) -> None:
        """Apply a fact in place, with no checks or chance. Raise `UnknownFact` for any other."""

    # Reading

    @abstractmethod
    def prompts(self, state: StateT) -> Iterable[Prompt]:
        """What the table is waiting for."""

    @abstractmethod
    def legal_actions(self, state: StateT, seat: int) -> Iterable[Legal]:
        """Exactly what `decide` would accept, but for the order of a set, in a stable order."""

    @abstractmethod
    def outcome(self, state: StateT) -> Outcome | None:
        """The result, made with `rank`, once the match is over. It is asked after each event."""

    @abstractmethod
    def view(self, state: StateT, viewer: int) -> ViewT:
        """What a seat, `SPECTATOR` or `ALL` sees. Build it up; never copy state and blank parts."""

    def describe(self, facts: Sequence[Message], names: Names) -> Iterable[str]:
        """Sentences for the facts of one event, as one viewer got them."""
        return [f"{spell_out(fact)}." for fact in facts]

    def describe_action(self, action: Message, view: ViewT) -> str:
        """A label for a legal action, from what its seat sees."""
        return spell_out(action)

    def legal_key(self, state: StateT, seat: int) -> object:
        """For speed: an immutable value under which a server keeps the seat's legal actions.

        Equal keys, at any two moments of a match, must mean the same actions, labels and picks.
        With None, nothing is kept.
        """
        return None

    # For a match's clocks. Both must depend only on what is public.

    def turn_number(self, state: StateT, seat: int) -> int | None:
        """For a seat that has just been asked: which of its turns this is, or 0 out of turn.

        Its bank gains the increment at each new number. With None, a turn begins when play starts
        to wait for the seat, or asks several seats at once.
        """
        return None

    def is_eliminated(self, state: StateT, seat: int) -> bool:
        """Whether the rules have put the seat out, so that nobody waits for its player."""
        return False

    # For frontends that don't know the game. Each gets only a view, and so can't leak.

    def layout(self, view: ViewT, viewer: int, names: Names) -> Element | None:
        """The table, made with `engine.layout`. With None, the view's fields make one."""
        return None

    def picks(self, action: Message, view: ViewT, seat: int) -> Sequence[Pick]:
        """What a person selects, in order, to mean a legal action. With none, it is one button."""
        return ()

    def describe_prompt(self, kind: str, view: ViewT) -> str:
        """What follows "has to", or for a timer of the table, what happens when it runs out."""
        return kind.replace("_", " ").lower()

    # For the checker in tablefold.testing, and for search

    def resample_hidden(self, state: StateT, viewer: int, chance: Chance) -> None:
        """Turn a copy of the state into another that this viewer can't tell from it.

        For search, the result must depend only on what the viewer knows, and on `chance`.
        """

    def appraise(self, state: StateT) -> Mapping[int, float] | None:
        """How well each seat stands, higher being better. With it, search stops playouts early."""
        return None

    def hidden_parts(self, state: StateT, viewer: int) -> Mapping[str, object]:
        """What this viewer may not know, by name. Resampling must be able to change each."""
        return {}

    def reveals(self, fact: Message, viewer: int) -> bool:
        """Whether the rules mean this fact, as this viewer got it, to show something hidden."""
        return False

    def check_invariants(self, state: StateT) -> None:
        """Assert what holds after every event, such as that no card is made or lost."""

    # For playtests

    def order_of_play(self, facts: Sequence[Message], players: int) -> Sequence[int]:
        """The seats in the order of their first turns, or none if the game has no turns."""
        return ()

    def figures(
        self, state: StateT, facts: Sequence[Message], outcome: Outcome
    ) -> Iterable[Figure]:
        """The game's own statistics, from a finished match's last state and all its facts."""
        return ()


AnyGame: TypeAlias = Game[Any, Any, Any]


def can_resample(game: AnyGame) -> bool:
    """A game with no secrets says so by a `resample_hidden` that does nothing."""
    return type(game).resample_hidden is not Game.resample_hidden


def require_resampling(game: AnyGame) -> None:
    if not can_resample(game):
        raise OptionError(
            f"{game.id} has no resample_hidden, so it can't be dealt again or searched."
        )
