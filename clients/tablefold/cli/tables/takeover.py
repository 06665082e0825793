"""Takeover's table: the Battlefield across the top, and the seats beneath it."""

from collections.abc import Mapping, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.api.v1 import cards_pb2
from tablefold.api.v1.cards_pb2 import PlayingCard
from tablefold.cli.tables.parts import (
    RED_SUITS,
    card_label,
    cropped,
    seat_name,
)

_SUIT_WORDS = ("", "clubs", "diamonds", "hearts", "spades")
_BACK = "blue"

_NAME_WIDTH = 16
_BAR_WIDTH = 16
# As many as fit beside the deck. A longer pile shows its Trigger and its newest cards.
_CARDS_IN_A_ROW = 12


def draw(view: pb.View, viewer: int, names: Mapping[int, str]) -> RenderableType:
    return Group(*_battlefield(view), cropped(_status(view, names)), _seats(view, viewer, names))


def _ink(card: PlayingCard) -> str:
    if card.rank == cards_pb2.RANK_JOKER:
        return "bold magenta"
    is_red = card.suit in RED_SUITS
    return "bold red" if is_red else "bold"


def _battlefield(view: pb.View) -> Sequence[Text]:
    rows = top, middle, bottom = Text(), Text(), Text()

    def put(face: str, ink: str, edge: str) -> None:
        top.append(f"╭{'─' * len(face)}╮", edge)
        middle.append("│", edge).append(face, ink).append("│", edge)
        bottom.append(f"╰{'─' * len(face)}╯", edge)

    def gap(words: str) -> None:
        top.append(" " * len(words))
        middle.append(words, "dim")
        bottom.append(" " * len(words))

    put(f"Deck {view.deck_size:>3}", f"bold {_BACK}", _BACK)
    gap("  ")
    if view.battlefield:
        trigger, *deployed = view.battlefield
        put(f"{card_label(trigger):^3}", _ink(trigger), "yellow")
        newest = deployed[1 - _CARDS_IN_A_ROW :]
        gap(f" +{len(deployed) - len(newest)} " if len(newest) < len(deployed) else " ")
        for card in newest:
            put(f"{card_label(card):^3}", _ink(card), "dim")
    else:
        put("   ", "", "dim")
    return rows


def _status(view: pb.View, names: Mapping[int, str]) -> Text:
    if not view.deck_size:
        return Text("The deck is empty.", "bold")
    if view.phase == pb.PHASE_PEACE:
        return Text("Peace. Anyone may declare war.", "green")
    if view.phase == pb.PHASE_COUP:
        return Text("Coup d'état! Slap the Joker.", "bold magenta")
    if view.phase == pb.PHASE_CAPTURED:
        captor = seat_name(view.captor, names, _NAME_WIDTH)
        return Text.assemble(captor, " turns the next Trigger.", style="cyan")
    suit = _SUIT_WORDS[view.battlefield[0].suit]
    status = Text(f"A battle in {suit}: {len(view.battlefield)} to capture.", "yellow")
    if view.treaties_in_a_row:
        status.append(f"  Treaties in a row: {view.treaties_in_a_row}.", "dim")
    return status


def _seats(view: pb.View, viewer: int, names: Mapping[int, str]) -> Table:
    grid = Table.grid(padding=(0, 1))
    for width in (3, _NAME_WIDTH, 19, _BAR_WIDTH + 4, 15):
        grid.add_column(width=width, no_wrap=True)
    most = max((seat.spoils_size for seat in view.seats), default=0)
    for seat in view.seats:
        is_mine = seat.seat == viewer
        grid.add_row(
            Text(f"{'▸' if is_mine else ' '}{seat.seat:>2}", "bold cyan" if is_mine else "dim"),
            seat_name(seat.seat, names, _NAME_WIDTH, "bold cyan" if is_mine else ""),
            _hand(seat),
            _spoils(seat.spoils_size, most),
            _doing(view, seat),
            style="dim" if seat.resigned else "",
        )
    return grid


def _hand(seat: pb.SeatView) -> Text:
    faces = [Text(f"{card_label(card):>3}", _ink(card)) for card in seat.hand]
    return Text(" ").join(faces or [Text(" ▒▒", _BACK)] * seat.hand_size)


def _spoils(spoils: int, most: int) -> Text:
    # A cell a card, until the leader's bar no longer fits.
    cells = -(-spoils * _BAR_WIDTH // max(most, _BAR_WIDTH))
    ink = "green" if spoils == most else "dim green"
    return Text.assemble((f"{spoils:>3} ", "bold"), ("■" * cells, ink))


def _doing(view: pb.View, seat: pb.SeatView) -> Text:
    treaty = view.treaty
    if seat.resigned:
        return Text("resigned")
    if not view.HasField("treaty"):
        return Text()
    if seat.seat == treaty.proposer:
        return Text("offers a treaty", "cyan")
    if seat.seat in treaty.waiting:
        return Text("is deciding", "yellow")
    return Text("accepts", "green") if seat.seat in treaty.accepted else Text("declines", "red")
