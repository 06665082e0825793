"""Domination's table: the Supply, the text of the cards that matter now, and the two armies."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

from rich.console import Group, RenderableType
from rich.text import Text

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.cli.tables.parts import (
    HEIGHT,
    WIDTH,
    cropped,
    seat_name,
)

_Piles: TypeAlias = Mapping[str, pb.Pile]

_INKS = {
    cards.CARD_KIND_RESOURCE: "yellow",
    cards.CARD_KIND_MECH: "bright_cyan",
    cards.CARD_KIND_VEHICLE: "bright_blue",
    cards.CARD_KIND_INFANTRY: "green",
    cards.CARD_KIND_SUPPORT: "default",
    cards.CARD_KIND_SUPPORT_ATTACK: "red",
    cards.CARD_KIND_REACTION: "magenta",
}
_UNIT_LETTERS = {
    cards.CARD_KIND_MECH: "M",
    cards.CARD_KIND_VEHICLE: "V",
    cards.CARD_KIND_INFANTRY: "I",
}

_NAME_WIDTH = 14
_FIXED_PILES = 4
_ROWS_OF_PILES = 4


def draw(view: pb.View, viewer: int, names: Mapping[int, str]) -> RenderableType:
    piles = {pile.card.name: pile for pile in view.supply}
    supply = list(_supply(view))
    players = [line for seat in view.seats for line in _seat(view, seat, viewer, names, piles)]
    room = HEIGHT - len(supply) - len(players) - 1
    texts = [line for name in _in_focus(view, piles) for line in _card_text(piles[name])]
    texts = [*texts, *[Text()] * room][:room]
    return Group(*(cropped(line) for line in (*supply, *texts, *players, _status(view, names))))


def _supply(view: pb.View) -> Iterator[Text]:
    fixed, chosen = view.supply[:_FIXED_PILES], view.supply[_FIXED_PILES:]
    # Their first words tell the fixed piles apart, and leave room for all four on a line.
    cells = (
        _pile(pile, pile.card.name.split()[0], width)
        for pile, width in zip(fixed, (15, 19, 18, 20), strict=False)
    )
    yield Text("  ").join(cells)
    for row in range(_ROWS_OF_PILES):
        cells = (
            _pile(pile, pile.card.name, width)
            for pile, width in zip(chosen[row::_ROWS_OF_PILES], (26, 26, 22), strict=False)
        )
        yield Text("  ").join(cells)


def _pile(pile: pb.Pile, name: str, width: int) -> Text:
    card = pile.card
    cost, numbers = Text(f"${card.cost} ", "yellow"), Text(f" ×{pile.count}", "dim")
    if card.kind in _UNIT_LETTERS:
        numbers = Text.assemble((f" {_strength(card)}", "bold"), numbers)
    elif card.resources:
        numbers = Text.assemble((f" +{card.resources}", "bold"), numbers)
    label = cropped(Text(name, _INKS[card.kind]), width - len(cost) - len(numbers), pad=True)
    cell = Text.assemble(cost, label, numbers)
    return cell if pile.count else Text(cell.plain, "dim strike")


def _strength(card: cards.Card) -> str:
    return f"{_UNIT_LETTERS[card.kind]}{card.attack}/{card.defence}"


def _in_focus(view: pb.View, piles: _Piles) -> list[str]:
    """The cards whose text is of most use now, best first."""
    seat = view.seats[(view.waiting[0] if view.waiting else view.active_seat) - 1]
    for_sale = sorted(
        (name for name, pile in piles.items() if pile.count),
        key=lambda name: (piles[name].card.cost > seat.resources, -piles[name].card.cost),
    )
    at_hand = [*seat.ready, *seat.hand, *reversed(seat.played), *seat.deployed]
    wanted = [view.step.card, *(() if view.phase == pb.PHASE_BUY else at_hand), *for_sale]
    return [n for n in dict.fromkeys(wanted) if n and piles[n].text and not piles[n].card.resources]


def _card_text(pile: pb.Pile) -> Iterator[Text]:
    line = Text.assemble(" ", (pile.card.name, _INKS[pile.card.kind]), (f": {pile.text}", "italic"))
    if line.cell_len <= WIDTH:
        yield line
    else:
        space = line.plain.rfind(" ", 0, WIDTH)
        yield line[:space]
        yield Text.assemble("  ", line[space:])


def _seat(
    view: pb.View, seat: pb.SeatView, viewer: int, names: Mapping[int, str], piles: _Piles
) -> Iterator[Text]:
    name = seat_name(seat.seat, names, _NAME_WIDTH, "bold cyan" if seat.seat == viewer else "bold")
    shield = f" overrun -{seat.lower_overrun}" if seat.lower_overrun else ""
    yield Text.assemble(
        ("▸" if seat.seat == view.active_seat else " ", "bold"),
        cropped(name, _NAME_WIDTH, pad=True),
        (f" Score {seat.score:<2}", "bold"),
        (f" draw {seat.deck_size} discard {seat.discard_size} hand {seat.hand_size}", "dim"),
        (f"  Att {seat.attack}", "bold red"),
        (f"  Def {seat.defence}{shield}", "bold blue"),
    )
    yield _row("Army", seat.deployed, piles) if not seat.resigned else Text("  resigned", "dim")
    if seat.hand:
        yield _row("Hand", seat.hand, piles)


def _row(title: str, names: Iterable[str], piles: _Piles) -> Text:
    """Cards with their counts, their names cut as short as they must be to fit."""
    counts = Counter(names)
    for width in range(32, 1, -1):
        row = Text.assemble((f"  {title} ", "dim"), "" if counts else "none")
        for name, count in counts.items():
            label = Text(name, _INKS[piles[name].card.kind])
            row += Text.assemble(" ", cropped(label, width), f"×{count} " if count > 1 else " ")
        row.rstrip()
        if row.cell_len <= WIDTH:
            break
    return row


def _status(view: pb.View, names: Mapping[int, str]) -> Text:
    status = Text.assemble((f"Turn {view.turn}  ", "dim"))
    if not view.waiting:
        return status.append("The match is over.", "bold")
    seat = view.seats[view.waiting[0] - 1]
    status += seat_name(seat.seat, names, _NAME_WIDTH, "bold")
    if view.HasField("step"):
        return status.append(f"  {view.question}", "yellow")
    if view.phase == pb.PHASE_ACTION:
        return status.append(f"  Actions: {seat.actions}, with ${seat.resources} so far.", "yellow")
    return status.append(f"  Buys: {seat.buys}, with ${seat.resources} to spend.", "yellow")
