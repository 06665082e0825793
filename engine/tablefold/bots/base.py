"""What a bot is, and the one that plays any game."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Generic, TypeAlias, TypeVar

from google.protobuf.message import Message
from msgspec import Struct

from tablefold.engine import Chance, Legal, Ranged

ViewT = TypeVar("ViewT", bound=Message)


class Choice(Struct, frozen=True):
    action: Message
    patience: float = 1.0
    """How many reaction times to wait first. If play moves on, the bot chooses again.

    Everyone sees how long a move takes, so this must depend only on what is public.
    """


class Bot(ABC, Generic[ViewT]):
    """A player that sees only its seat's view and legal actions.

    It remembers nothing between calls, so any server can take over its seat.
    """

    reaction_seconds: ClassVar[float] = 0.8
    """Its human-like pace, unless another is asked for."""
    search_steps: ClassVar[int] = 5_000
    """The budget of a search that it guides. Aim at about a second."""

    @abstractmethod
    def choose(
        self, seat: int, view: ViewT, legal: Sequence[Legal], asked: bool, chance: Chance
    ) -> Choice | None:
        """Pick from `legal`, which is never empty, or wait for the next event.

        `asked` says that play is waiting for this seat, so it must choose.
        """

    def delay_seconds(
        self, choice: Choice, reaction_seconds: float | None, chance: Chance
    ) -> float:
        """How long to wait before sending a choice: reactions vary by half either way.

        `chance` must not be the one that `choose` drew from, as its draws may depend on secrets.
        """
        usual = self.reaction_seconds if reaction_seconds is None else reaction_seconds
        return usual * choice.patience * chance.between(500, 1500) / 1000


AnyBot: TypeAlias = Bot[Any]


def action_of(legal: Legal) -> Message:
    """A listed action as it stands, with any ranged number at its lowest."""
    return legal.action if isinstance(legal, Ranged) else legal


def with_number(legal: Ranged, number: int) -> Message:
    action = type(legal.action)()
    action.CopyFrom(legal.action)
    setattr(action, legal.field, number)
    return action


def any_of(legal: Sequence[Legal], chance: Chance) -> Message:
    """One of the listed actions, with any ranged number drawn too."""
    picked = chance.choice(legal)
    if isinstance(picked, Ranged):
        return with_number(picked, chance.between(picked.min, picked.max))
    return picked


class RandomBot(Bot[Message]):
    """Plays any legal action."""

    def choose(
        self, seat: int, view: Message, legal: Sequence[Legal], asked: bool, chance: Chance
    ) -> Choice:
        return Choice(any_of(legal, chance))
