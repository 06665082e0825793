"""M.A.D.'s table: the countries, then the nukes on their way to each, then the viewer's hand."""

from collections import Counter
from collections.abc import Mapping
from functools import partial

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.cli.tables.mad.countries import COUNTRY_WIDTH, country, ink_of
from tablefold.cli.tables.mad.sky import Sky
from tablefold.cli.tables.parts import Sized, cropped, seat_name

_ATTACK, _DEFENCE, _POWER_UP = "red", "bright_blue", "yellow"
_CARDS = {
    pb.CARD_NUKE_1: ("Nuke+1", _ATTACK),
    pb.CARD_NUKE_2: ("Nuke+2", _ATTACK),
    pb.CARD_SHELTER: ("Shelter", _DEFENCE),
    pb.CARD_ANTI_AIR: ("Anti-Air", _DEFENCE),
    pb.CARD_INTERCEPTOR: ("Interceptor", _DEFENCE),
    pb.CARD_MULTI_AIR: ("Multi-Air", _DEFENCE),
    pb.CARD_DAMAGE_1: ("Dmg+1", _POWER_UP),
    pb.CARD_DAMAGE_2: ("Dmg+2", _POWER_UP),
    pb.CARD_SPEED_1: ("Speed+1", _POWER_UP),
    pb.CARD_SPEED_2: ("Speed+2", _POWER_UP),
    pb.CARD_EMP: ("EMP", _POWER_UP),
}

_NAME_WIDTH = 12
_BAR_WIDTH = 10


def draw(view: pb.View, viewer: int, names: Mapping[int, str]) -> RenderableType:
    return Sized(partial(_draw, view, viewer, names))


def _draw(view: pb.View, viewer: int, names: Mapping[int, str], width: int, height: int) -> Group:
    # The status, the sky's heading and the hand take a row each.
    sky = Sky(view, viewer, width, rows=height - 3 - len(view.seats))
    lines = [sky.heading(), *sky.lines(), _footer(view, viewer)]
    return Group(
        cropped(_status(view, names), width),
        _seats(view, viewer, names),
        *(cropped(line, width) for line in lines),
    )


def _status(view: pb.View, names: Mapping[int, str]) -> Text:
    who = Text(", ").join(seat_name(seat, names, _NAME_WIDTH) for seat in view.waiting)
    turn = (f"Turn {view.turn}/{view.config.max_turns}  ", "dim")
    match view.phase:
        case _ if not view.waiting:
            return Text.assemble(turn)
        case pb.PHASE_CHOOSING:
            return Text.assemble(who, " rolled a six, and chooses a country.", style="cyan")
        case pb.PHASE_FILLING:
            return Text.assemble("Drawing first hands: ", who, style="cyan")
        case pb.PHASE_LAST_CHANCE:
            return Text.assemble(turn, ("Last chance for a Reagan card: ", "bold red"), who)
        case pb.PHASE_AIMING:
            return Text.assemble(turn, who, " aims a Multi-Air.")
    if view.seats[view.active_seat - 1].under_emp:
        return Text.assemble(turn, who, " is under an EMP, and may only put up a Shelter.")
    return Text.assemble(turn, who, " plays. Cards left to use: ", (str(view.cards_left), "bold"))


def _seats(view: pb.View, viewer: int, names: Mapping[int, str]) -> Table:
    grid = Table.grid(padding=(0, 1))
    for width in (2, COUNTRY_WIDTH, _NAME_WIDTH, _BAR_WIDTH + 4, 7, 12, 19):
        grid.add_column(width=width, no_wrap=True)
    for seat in view.seats:
        grid.add_row(
            Text(f"{'▸' if seat.seat == view.active_seat else ' '}{seat.seat}", "bold"),
            country(view, seat.seat),
            seat_name(seat.seat, names, _NAME_WIDTH, "bold cyan" if seat.seat == viewer else ""),
            _health(seat.health, view.config.health),
            _backs(seat),
            _marks(seat),
            _relations(view, seat),
            style="dim" if seat.out else "",
        )
    return grid


def _health(health: int, full: int) -> Text:
    cells = -(-health * _BAR_WIDTH // full)
    ink = "green" if cells > 6 else "yellow" if cells > 3 else "red"
    bar = ("■" * cells, ink), ("·" * (_BAR_WIDTH - cells), "dim")
    return Text.assemble((f"{health:>3} ", "bold"), *bar)


def _backs(seat: pb.SeatView) -> Text:
    return Text.assemble(
        ("▲" * seat.attack_cards, _ATTACK),
        ("▼" * seat.defence_cards, _DEFENCE),
        ("+" * seat.power_up_cards, _POWER_UP),
    )


def _marks(seat: pb.SeatView) -> Text:
    if seat.out:
        return Text("resigned" if seat.resigned else "destroyed")
    return Text.assemble(
        ("★ " if seat.has_reagan else "  ", "bold yellow"),
        ("Shelter " if seat.has_shelter else "", _DEFENCE),
        ("ϟ" if seat.under_emp else "", "bold magenta"),
    )


def _relations(view: pb.View, seat: pb.SeatView) -> Text:
    relations = Text()
    for word, others in (("ally ", seat.allies), ("offers ", seat.offers)):
        if others:
            numbers = Text(",").join(Text(str(other), ink_of(view, other)) for other in others)
            relations.append(" " if relations else "").append(word, "dim").append(numbers)
    return relations


def _footer(view: pb.View, viewer: int) -> Text:
    if viewer > 0 and (hand := view.seats[viewer - 1].hand):
        cards = (
            Text(_CARDS[card][0] + (f"×{copies}" if copies > 1 else ""), f"bold {_CARDS[card][1]}")
            for card, copies in Counter(hand).items()
        )
        return Text.assemble(("Hand: ", "dim"), Text("  ").join(cards))
    attack, defence, power_ups = (deck.size for deck in view.decks)
    return Text.assemble(
        ("Decks: ", "dim"),
        (f"▲ {attack} attack  ", _ATTACK),
        (f"▼ {defence} defence  ", _DEFENCE),
        (f"+ {power_ups} power-ups", _POWER_UP),
    )
