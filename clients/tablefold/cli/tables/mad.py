"""M.A.D.'s table: the countries, then the nukes on their way to each, then the viewer's hand."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.cli.tables.parts import (
    HEIGHT,
    WIDTH,
    cropped,
    seat_name,
)

_COUNTRIES = ("?", "USA", "Europe", "Russia", "China", "Israel")
_INKS = ("default", "bright_blue", "cyan", "magenta", "yellow", "green")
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
_SPEED_CARDS = {pb.CARD_SPEED_1, pb.CARD_SPEED_2}

_NAME_WIDTH = 12
_BAR_WIDTH = 10
_TRACK_WIDTH = 48


def draw(view: pb.View, viewer: int, names: Mapping[int, str]) -> RenderableType:
    # The status, the sky's heading and the hand take a row each.
    rows = HEIGHT - 3 - len(view.seats)
    lines = [_heading(view), *_sky(view, viewer, rows), _footer(view, viewer)]
    return Group(cropped(_status(view, names)), _seats(view, viewer, names), *map(cropped, lines))


def _ink(view: pb.View, seat: int) -> str:
    return _INKS[view.seats[seat - 1].country]


def _country(view: pb.View, seat: int) -> Text:
    return Text(f"{_COUNTRIES[view.seats[seat - 1].country]:<6}", f"bold {_ink(view, seat)}")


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
    for width in (2, 6, _NAME_WIDTH, _BAR_WIDTH + 4, 7, 12, 19):
        grid.add_column(width=width, no_wrap=True)
    for seat in view.seats:
        grid.add_row(
            Text(f"{'▸' if seat.seat == view.active_seat else ' '}{seat.seat}", "bold"),
            _country(view, seat.seat),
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
            numbers = Text(",").join(Text(str(other), _ink(view, other)) for other in others)
            relations.append(" " if relations else "").append(word, "dim").append(numbers)
    return relations


def _heading(view: pb.View) -> Text:
    heading = f"── Nukes in flight: {len(view.nukes)} "
    key = " 2► damage  » faster  ★ Reagan  ϟ EMP ──"
    return Text(heading.ljust(WIDTH - len(key), "─") + key, "dim")


def _sky(view: pb.View, viewer: int, rows: int) -> Iterator[Text]:
    """A track for each route in use. If they don't all fit, one for each target."""
    routes = sorted({(nuke.target, nuke.sender) for nuke in view.nukes})
    tracks: dict[tuple[int, int], list[pb.NukeView]] = {}
    for nuke in view.nukes:
        sender = nuke.sender if len(routes) <= rows else 0
        tracks.setdefault((nuke.target, sender), []).append(nuke)
    blips = max((nuke.route for nuke in view.nukes), default=0)
    for (target, _), nukes in sorted(tracks.items()):
        senders = {nuke.sender for nuke in nukes}
        origin = _country(view, *senders) if len(senders) == 1 else Text("many  ", "dim")
        first = min(nukes, key=lambda nuke: nuke.moves_left)
        when = f"in {first.moves_left}" if first.moves_left else "now!"
        news = Text(f" #{first.nuke} {when}", "bold red" if target == viewer else "dim")
        yield Text.assemble(origin, " ", _track(view, nukes, blips), _country(view, target), news)
    yield from (Text() for _ in range(rows - len(tracks)))


def _track(view: pb.View, nukes: Sequence[pb.NukeView], blips: int) -> Text:
    """Every track ends at its target, so that equal distances line up."""
    width = min(4, max(3, _TRACK_WIDTH // blips))
    farthest = min(blips, _TRACK_WIDTH // width) - 1
    length = max(nuke.route for nuke in nukes)
    track = Text()
    for blip in range(farthest, -1, -1):
        # A route that is too long to draw has its far end gathered on the first blip.
        here = [nuke for nuke in nukes if min(max(nuke.distance, 0), farthest) == blip]
        cell = _salvo(view, here) if here else Text("·" if blip < length else "", "dim")
        if blip == farthest and length > farthest + 1 and not here:
            cell = Text("…", "dim")
        cell.align("left", width)
        track.append(cell)
    return track


def _salvo(view: pb.View, nukes: Sequence[pb.NukeView]) -> Text:
    """The nukes on one blip, with their damage added up."""
    senders = {nuke.sender for nuke in nukes}
    ink = _ink(view, *senders) if len(senders) == 1 else "default"
    if any(nuke.aimed_at for nuke in nukes):
        tip = "×"
    elif all(nuke.jam for nuke in nukes):
        tip = "ϟ"
    else:
        tip = "»" if any(_SPEED_CARDS.intersection(nuke.cards) for nuke in nukes) else "►"
    style = f"bold {ink} reverse" if nukes[0].in_range else f"bold {ink}"
    return Text.assemble((f"{sum(nuke.damage for nuke in nukes)}{tip}", style))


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
