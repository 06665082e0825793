"""What the drawings share: their size, seats' names and playing cards."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.text import Text

from tablefold.api.v1 import cards_pb2
from tablefold.api.v1.cards_pb2 import PlayingCard
from tablefold.engine.referee.names import look_of

WIDTH, HEIGHT = 78, 14
"""The least room that a drawing has."""

SUITS = ("", "♣", "♦", "♥", "♠")
RED_SUITS = (cards_pb2.SUIT_DIAMONDS, cards_pb2.SUIT_HEARTS)
_RANKS = ("?", "A", *map(str, range(2, 11)), "J", "Q", "K", "★")


@dataclass(frozen=True)
class Sized:
    """A drawing that is made once its room is known, by `draw(width, height)`."""

    draw: Callable[[int, int], RenderableType]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield self.draw(max(WIDTH, options.max_width), max(HEIGHT, options.max_height))


def cropped(text: Text, width: int = WIDTH, *, pad: bool = False) -> Text:
    text = text.copy()
    text.truncate(width, overflow="ellipsis", pad=pad)
    return text


def fitted(text: Text, width: int) -> Text:
    """Exactly this wide. The padding doesn't take the text's style."""
    return cropped(Text.assemble(text), width, pad=True)


def seat_name(seat: int, names: Mapping[int, str], width: int, style: str = "") -> Text:
    """Names that differ only in what is cut off get their seats' numbers in front."""
    name = names.get(seat) or f"Seat {seat}"
    looks = [look_of(cropped(Text(each), width).plain) for each in (name, *names.values())]
    if looks.count(looks[0]) > 2 or not looks[0].strip(". "):
        name = f"{seat}:{name.lstrip()}"
    return cropped(Text(name, style), width)


def card_label(card: PlayingCard) -> str:
    """Three columns at most."""
    return _RANKS[card.rank] + SUITS[card.suit]
