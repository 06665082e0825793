"""The table's world map: the countries, and the nukes on their routes."""

from functools import cache, lru_cache
from typing import NamedTuple

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.engine import Names, counted, layout
from tablefold.engine.layout import Color, Element, ElementState
from tablefold.games.mad.defence import DEFENCE_RANGE
from tablefold.games.mad.nukes import BASE_SPEED
from tablefold.games.mad.world import blips_between


class _Country(NamedTuple):
    name: str
    color: Color
    x: int
    y: int


# Near where they lie, but round a ring, so that no route crosses a third country.
COUNTRIES = (
    _Country("no country", "", 0, 0),
    _Country("USA", "blue", 10, 52),
    _Country("Europe", "green", 38, 12),
    _Country("Russia", "purple", 82, 12),
    _Country("China", "red", 90, 66),
    _Country("Israel", "orange", 50, 88),
)
_JAMS = {pb.JAM_SLOWED: "slowed", pb.JAM_STOPPED: "stopped"}

KEY = layout.label(
    "key",
    f"A nuke shows its damage, and » if it is fast. It is in range within {DEFENCE_RANGE} blips.",
)


def country_id(country: int) -> str:
    return COUNTRIES[country].name


def nuke_id(nuke: int) -> str:
    return f"nuke {nuke}"


class _Leader(NamedTuple):
    seat: int
    country: int
    name: str
    health: int
    is_out: bool
    conditions: tuple[str, ...]


class _Flight(NamedTuple):
    sender: int
    target: int
    damage: int
    moves_left: int
    token: Element
    close_up: Element | None
    """Nukes in range crowd their target on the map, so each can be picked beside its player too."""


class Sky:
    """The nukes of one view."""

    def __init__(self, view: pb.View) -> None:
        self.countries = (pb.COUNTRY_UNSPECIFIED, *[seat.country for seat in view.seats[:]])
        self.flights = [_flight(each.SerializeToString(), self.countries) for each in view.nukes[:]]

    def threats_to(self, seat: int) -> tuple[Element, ...]:
        incoming = [each for each in self.flights if each.target == seat]
        return _threats(seat, *incoming) if incoming else ()


@lru_cache(maxsize=1024)
def _threats(seat: int, *incoming: _Flight) -> tuple[Element, ...]:
    damage, moves = sum(each.damage for each in incoming), min(e.moves_left for e in incoming)
    when = f"in {counted(moves, 'move')}" if moves else "now"
    warning = layout.label(f"incoming {seat}", f"{damage} damage incoming, the first {when}")
    if close := [each.close_up for each in incoming if each.close_up]:
        return warning, layout.row(f"in range {seat}", *close, title="In range")
    return (warning,)


@lru_cache(maxsize=4096)
def _flight(packed: bytes, countries: tuple[int, ...]) -> _Flight:
    nuke = pb.NukeView.FromString(packed)
    sender, target = COUNTRIES[countries[nuke.sender]], COUNTRIES[countries[nuke.target]]
    marks = tuple(filter(None, (_JAMS.get(nuke.jam), "aimed at" if nuke.aimed_at else "")))
    when = f"hits in {counted(nuke.moves_left, 'move')}" if nuke.moves_left else "about to hit"
    words = (
        f"Nuke {nuke.nuke}, {sender.name} to {target.name}: {nuke.damage} damage",
        f"speed {nuke.speed}",
        f"{max(nuke.distance, 0)} away",
        when,
        *marks,
        *([f"faces {nuke.faces[0]} and {nuke.faces[1]}"] if nuke.faces else []),
    )
    states: tuple[ElementState, ...] = (
        ("threatened",) if nuke.aimed_at else () if nuke.moves_left else ("active",)
    )

    def token(id: str, badges: tuple[str, ...], step: int = 0, pick_as: str = "") -> Element:
        return layout.token(
            id,
            f"{nuke.damage}{'»' if nuke.speed > BASE_SPEED else ''}",
            seat=nuke.sender,
            color=sender.color,
            label=", ".join(words),
            states=states,
            badges=badges,
            step=step,
            pick_as=pick_as,
        )

    name = nuke_id(nuke.nuke)
    arrival = f"in {nuke.moves_left}" if nuke.moves_left else "now"
    details = f"#{nuke.nuke} {sender.name}", arrival, *marks
    return _Flight(
        nuke.sender,
        nuke.target,
        nuke.damage,
        nuke.moves_left,
        token(name, marks, step=min(max(nuke.route - nuke.distance, 0), nuke.route)),
        token(f"close {name}", details, pick_as=name) if nuke.in_range else None,
    )


def draw(view: pb.View, viewer: int, sky: Sky, names: Names) -> Element:
    """It has the routes that are in use, and all on which the viewer could fire."""
    leaders = [
        _Leader(s.seat, s.country, names[s.seat], s.health, s.out, conditions(s))
        for s in view.seats[:]
    ]
    routes, is_free = view.config.routes.SerializeToString(), view.phase == pb.PHASE_CHOOSING
    living = tuple([each.seat for each in leaders if each.country and not each.is_out])
    lanes = _routes(routes, viewer, living, sky.countries, *sky.flights)
    return _world(lanes, _places(is_free, *leaders))


@lru_cache(maxsize=1024)
def _world(routes: tuple[Element, ...], places: tuple[Element, ...]) -> Element:
    return layout.map_of("world", *routes, *places, role="board", label="World map")


@lru_cache(maxsize=1024)
def _places(is_free: bool, *leaders: _Leader) -> tuple[Element, ...]:
    led = {each.country: _led(each) for each in leaders if each.country}
    return tuple([led.get(at) or _unled(at, is_free) for at in range(1, len(COUNTRIES))])


@lru_cache(maxsize=1024)
def _routes(
    packed: bytes,
    viewer: int,
    living: tuple[int, ...],
    countries: tuple[pb.Country.ValueType, ...],
    *flights: _Flight,
) -> tuple[Element, ...]:
    lanes: dict[tuple[int, int], list[Element]] = {
        (viewer, other): [] for other in living if viewer in living and other != viewer
    }
    for flight in flights:
        lanes.setdefault((flight.sender, flight.target), []).append(flight.token)
    return tuple([_route(packed, countries, *lane, *lanes[lane]) for lane in sorted(lanes)])


@lru_cache(maxsize=1024)
def _route(
    packed: bytes,
    countries: tuple[pb.Country.ValueType, ...],
    sender: int,
    target: int,
    *nukes: Element,
) -> Element:
    start, end = countries[sender], countries[target]
    blips = blips_between(pb.Routes.FromString(packed), start, end)
    return layout.route(
        f"route {sender} {target}",
        *nukes,
        start=country_id(start),
        end=country_id(end),
        steps=blips,
        seat=sender,
        color=COUNTRIES[start].color,
        label=f"{COUNTRIES[start].name} to {COUNTRIES[end].name}: {blips} blips",
    )


def conditions(seat: pb.SeatView) -> tuple[str, ...]:
    return ("Shelter",) * seat.has_shelter + ("EMP",) * seat.under_emp


@cache
def _unled(country: int, is_free: bool) -> Element:
    name, _, x, y = COUNTRIES[country]
    states: tuple[ElementState, ...] = () if is_free else ("out",)
    return layout.place(name, x=x, y=y, title=name, states=states, label=f"{name}, no player")


@lru_cache(maxsize=1024)
def _led(by: _Leader) -> Element:
    seat, country, leader, health, is_out, held = by
    marks = ("out",) if is_out else (f"health {health}", *held)
    name, color, x, y = COUNTRIES[country]
    return layout.place(
        name,
        x=x,
        y=y,
        title=name,
        seat=seat,
        color=color,
        badges=marks,
        states=("out",) if is_out else (),
        label=", ".join((name, f"led by {leader}", *marks)),
    )
