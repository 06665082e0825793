"""Domination's table: what is asked, the two armies, the Supply, and the text of its cards."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import TypeAlias

from rich.console import Console, Group, RenderableType
from rich.text import Text

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.cli.tables.parts import (
    WIDTH,
    Sized,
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

# Rich needs one to wrap text. Nothing is printed to it.
_CONSOLE = Console()

_NAME_WIDTH = 14
_FIXED_PILES = 4
_ROWS_OF_PILES = 4
_PILES_TO_END = 4
_PILE_WIDTH = 30


def draw(view: pb.View, viewer: int, names: Mapping[int, str]) -> RenderableType:
    return Sized(partial(_draw, view, viewer, names))


def _draw(
    view: pb.View, viewer: int, names: Mapping[int, str], width: int, height: int
) -> RenderableType:
    piles = {pile.card.name: pile for pile in view.supply}
    seats = [list(_seat(view, seat, viewer, names, piles, width)) for seat in view.seats]
    status = _wrapped(_status(view, names), width)
    top = [*status, *seats[0], *seats[1]]
    listing = [Text(), *_listing(view, width)]
    if len(top) + len(listing) <= height:
        return Group(*(cropped(line, width) for line in top + listing))
    if view.phase == pb.PHASE_BUY and viewer in view.waiting:
        # The buyer needs the cards' text more than the names of the units.
        top = [*status, seats[0][0], seats[1][0]]
    lines = [*top, *_supply(view, width)]
    for name in _in_focus(view, piles):
        text = _card_text(piles[name], width)
        if len(lines) + len(text) <= height:
            lines += text
    # A steady height keeps the choices below from jumping about.
    return Group(*(cropped(line, width) for line in [*lines, *[Text()] * height][:height]))


def _wrapped(text: Text, width: int) -> list[Text]:
    return list(text.wrap(_CONSOLE, width))


def _fixed_piles(view: pb.View) -> Text:
    """Their first words tell them apart, and leave room for all four on a line."""
    return Text("  ").join(
        _pile(pile, pile.card.name.split()[0], width)
        for pile, width in zip(view.supply[:_FIXED_PILES], (15, 19, 18, 20), strict=True)
    )


def _listing(view: pb.View, width: int) -> Iterator[Text]:
    """Every pile on a line of its own, with its text."""
    for pile in view.supply:
        cell = _pile(pile, pile.card.name, _PILE_WIDTH)
        for line in _wrapped(Text(pile.text, "italic"), width - _PILE_WIDTH - 2):
            yield Text("  ").join((cell, line))
            cell = Text(" " * _PILE_WIDTH)


def _supply(view: pb.View, width: int) -> Iterator[Text]:
    yield _fixed_piles(view)
    chosen, more = view.supply[_FIXED_PILES:], min((width - WIDTH) // 3, 8)
    for row in range(_ROWS_OF_PILES):
        yield Text("  ").join(
            _pile(pile, pile.card.name, least + more)
            for pile, least in zip(chosen[row::_ROWS_OF_PILES], (26, 26, 22), strict=False)
        )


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
    money = seat.resources + sum(piles[name].card.resources for name in seat.hand)
    for_sale = sorted(
        (name for name, pile in piles.items() if pile.count),
        key=lambda name: (piles[name].card.cost > money, -piles[name].card.cost),
    )
    at_hand = [*seat.ready, *seat.hand, *reversed(seat.played), *seat.deployed]
    wanted = [view.step.card, *(() if view.phase == pb.PHASE_BUY else at_hand), *for_sale]
    return [n for n in dict.fromkeys(wanted) if n and piles[n].text and not piles[n].card.resources]


def _card_text(pile: pb.Pile, width: int) -> list[Text]:
    text = Text.assemble((pile.card.name, _INKS[pile.card.kind]), (f": {pile.text}", "italic"))
    first, *rest = _wrapped(text, width - 2)
    return [Text(" ") + first, *(Text("  ") + line for line in rest)]


def _seat(
    view: pb.View,
    seat: pb.SeatView,
    viewer: int,
    names: Mapping[int, str],
    piles: _Piles,
    width: int,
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
    yield Text("  resigned", "dim") if seat.resigned else _row("Army", seat.deployed, piles, width)
    if seat.hand:
        yield _row("Hand", seat.hand, piles, width)


def _row(title: str, names: Iterable[str], piles: _Piles, room: int) -> Text:
    """Cards with their counts, their names cut as short as they must be to fit."""
    counts = Counter(names)
    for width in range(32, 1, -1):
        row = Text.assemble((f"  {title} ", "dim"), "" if counts else "none")
        for name, count in counts.items():
            label = Text(name, _INKS[piles[name].card.kind])
            row += Text.assemble(" ", cropped(label, width), f"×{count} " if count > 1 else " ")
        row.rstrip()
        if row.cell_len <= room:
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
        status.append(f"  Actions: {seat.actions}, with ${seat.resources} so far.", "yellow")
    else:
        status.append(f"  Buys: {seat.buys}, with ${seat.resources} to spend.", "yellow")
    if empty := sum(not pile.count for pile in view.supply):
        ink = "bold red" if empty >= _PILES_TO_END - 1 else "dim"
        status.append(f"  Empty piles: {empty} of {_PILES_TO_END}.", ink)
    return status
