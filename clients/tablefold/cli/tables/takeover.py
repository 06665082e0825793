"""Takeover's table: what is happening, then the Battlefield, then the seats."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.api.v1 import cards_pb2
from tablefold.api.v1.cards_pb2 import PlayingCard
from tablefold.cli.tables.parts import (
    RED_SUITS,
    SUITS,
    WIDTH,
    Sized,
    card_label,
    cropped,
    seat_name,
)

_SUIT_WORDS = ("", "clubs", "diamonds", "hearts", "spades")
_BACK = "blue"

_NAME_WIDTH = 16
_BAR_WIDTH = 16
# The rows of large cards, with the hand's, and the status and the gaps between them.
_LARGE_ROWS = 14
_FEW_CARDS = 5


def draw(view: pb.View, viewer: int, names: Mapping[int, str]) -> RenderableType:
    return Sized(partial(_draw, view, viewer, names))


def _draw(
    view: pb.View, viewer: int, names: Mapping[int, str], width: int, height: int
) -> RenderableType:
    is_large = height >= _LARGE_ROWS + len(view.seats)
    rows = [cropped(_status(view, viewer, names), width), *_battlefield(view, width, is_large)]
    if is_large and viewer > 0 and (hand := view.seats[viewer - 1].hand):
        held = [_gap("Your hand".ljust(12), is_large)]
        held += [_card(card, "green" if _is_playable(card, view) else "dim", True) for card in hand]
        rows += [Text(), *_side_by_side(held)]
    return Group(*rows, *[Text()] * is_large, _seats(view, viewer, names, width - WIDTH))


def _is_playable(card: PlayingCard, view: pb.View) -> bool:
    return view.phase == pb.PHASE_BATTLE and (
        card.rank >= cards_pb2.RANK_JACK or card.suit == view.battlefield[0].suit
    )


def _ink(card: PlayingCard) -> str:
    if card.rank == cards_pb2.RANK_JOKER:
        return "bold magenta"
    is_red = card.suit in RED_SUITS
    return "bold red" if is_red else "bold"


def _box(faces: Sequence[str], ink: str, edge: str) -> list[Text]:
    rule = "─" * len(faces[0])
    sides = (Text.assemble(("│", edge), (face, ink), ("│", edge)) for face in faces)
    return [Text(f"╭{rule}╮", edge), *sides, Text(f"╰{rule}╯", edge)]


def _card(card: PlayingCard, edge: str, is_large: bool) -> list[Text]:
    label = card_label(card)
    if is_large:
        return _box([f"{label:<5}", f"{SUITS[card.suit]:^5}", f"{label:>5}"], _ink(card), edge)
    return _box([f"{label:^3}"], _ink(card), edge)


def _gap(words: str, is_large: bool) -> list[Text]:
    margin = [Text(" " * len(words))] * (1 + is_large)
    return [*margin, Text(words, "dim"), *margin]


def _side_by_side(blocks: Iterable[Sequence[Text]]) -> list[Text]:
    return [Text().join(row) for row in zip(*blocks, strict=True)]


def _battlefield(view: pb.View, width: int, is_large: bool) -> list[Text]:
    """A pile that is too long for the row shows its Trigger and its newest cards."""
    margin = [" " * 8] * is_large
    deck = _box([*margin, f"Deck{view.deck_size:>4}", *margin], f"bold {_BACK}", _BACK)
    blocks = [deck, _gap("  ", is_large)]
    if view.battlefield:
        trigger, *deployed = view.battlefield
        newest = deployed[1 - (width - 18) // (7 if is_large else 5) :]
        hidden = len(deployed) - len(newest)
        blocks += [
            _card(trigger, "yellow", is_large),
            _gap(f" +{hidden} " if hidden else " ", is_large),
        ]
        blocks += [_card(card, "dim", is_large) for card in newest]
    else:
        blocks.append(_box([" " * 5] * 3 if is_large else [" " * 3], "", "dim"))
    return _side_by_side(blocks)


def _status(view: pb.View, viewer: int, names: Mapping[int, str]) -> Text:
    if not view.deck_size:
        return Text("The deck is empty.", "bold")
    if view.phase == pb.PHASE_PEACE:
        return Text("Peace. Anyone may declare war.", "green")
    if view.phase == pb.PHASE_COUP:
        return Text("Coup d'état! Slap the Joker.", "bold magenta")
    if view.phase == pb.PHASE_CAPTURED:
        captor = seat_name(view.captor, names, _NAME_WIDTH)
        return Text.assemble(captor, " turns the next Trigger.", style="cyan")
    status = Text()
    if viewer in view.treaty.waiting:
        status.append("Answer the treaty.  ", "bold cyan")
    if view.deck_size <= _FEW_CARDS:
        status.append("Last cards!  ", "bold red")
    suit = _SUIT_WORDS[view.battlefield[0].suit]
    status.append(f"A battle in {suit}: {len(view.battlefield)} to capture.", "yellow")
    if view.treaties_in_a_row:
        status.append(f"  Treaties in a row: {view.treaties_in_a_row}.", "dim")
    return status


def _seats(view: pb.View, viewer: int, names: Mapping[int, str], spare: int) -> Table:
    name_width = _NAME_WIDTH + min(spare // 3, _NAME_WIDTH)
    bar_width = _BAR_WIDTH + min(spare * 2 // 3, 2 * _BAR_WIDTH)
    grid = Table.grid(padding=(0, 1))
    for width in (3, name_width, 19, bar_width + 5, 15):
        grid.add_column(width=width, no_wrap=True)
    most = max((seat.spoils_size for seat in view.seats), default=0)
    for seat in view.seats:
        is_mine = seat.seat == viewer
        grid.add_row(
            Text(f"{'▸' if is_mine else ' '}{seat.seat:>2}", "bold cyan" if is_mine else "dim"),
            seat_name(seat.seat, names, name_width, "bold cyan" if is_mine else ""),
            _hand(seat),
            _spoils(seat.spoils_size, most, bar_width),
            _doing(view, seat),
            style="dim" if seat.resigned else "",
        )
    return grid


def _hand(seat: pb.SeatView) -> Text:
    faces = [Text(f"{card_label(card):>3}", _ink(card)) for card in seat.hand]
    return Text(" ").join(faces or [Text(" ▒▒", _BACK)] * seat.hand_size)


def _spoils(spoils: int, most: int, width: int) -> Text:
    # A cell a card, until the leader's bar no longer fits.
    cells = -(-spoils * width // max(most, width))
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
