"""The countries, the routes between them, and who gets which."""

from typing import Final

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.engine import EVERYONE, Context, Refused, check_range
from tablefold.games.mad.codes import Ask, Why
from tablefold.games.mad.state import State

FREE_CHOICE = 6
SHORTEST_ROUTE, LONGEST_ROUTE = 6, 30

COUNTRIES: Final = tuple(pb.Country.values()[1:])

# M4
_DEFAULT_ROUTES: Final = pb.Routes(
    usa_europe=10,
    usa_russia=11,
    usa_china=13,
    usa_israel=12,
    europe_russia=8,
    europe_china=11,
    europe_israel=8,
    russia_china=10,
    russia_israel=8,
    china_israel=11,
)
_KEYS: Final = {c: pb.Country.Name(c).removeprefix("COUNTRY_").lower() for c in COUNTRIES}
_FIELDS: Final = {(a, b): f"{_KEYS[min(a, b)]}_{_KEYS[max(a, b)]}" for a in _KEYS for b in _KEYS}


def configure_routes(routes: pb.Routes) -> None:
    """Lay the lengths that were given over the defaults."""
    for field, blips in [*_DEFAULT_ROUTES.ListFields(), *routes.ListFields()]:
        check_range(f"routes.{field.name}", blips, SHORTEST_ROUTE, LONGEST_ROUTE)
        setattr(routes, field.name, blips)


def route(state: State, seat: int, other: int) -> int:
    """M4"""
    players = state.players
    return blips_between(state.config.routes, players[seat].country, players[other].country)


def blips_between(routes: pb.Routes, one: pb.Country.ValueType, other: pb.Country.ValueType) -> int:
    blips: int = getattr(routes, _FIELDS[one, other])
    return blips


def free_countries(state: State) -> list[pb.Country.ValueType]:
    taken = [player.country for player in state.players.values()]
    return [country for country in COUNTRIES if country not in taken]


def roll_for_countries(state: State, context: Context) -> None:
    """M2"""
    for seat in state.players:
        rolls = [context.chance.die()]
        while rolls[-1] not in (FREE_CHOICE, *free_countries(state)):
            rolls.append(context.chance.die())
        context.emit(pb.CountryRolled(seat=seat, rolls=rolls), to=EVERYONE)
        if rolls[-1] != FREE_CHOICE:
            context.emit(pb.CountryTaken(seat=seat, country=COUNTRIES[rolls[-1] - 1]), to=EVERYONE)


def choosers(state: State) -> list[int]:
    """M2: those who have yet to choose, in the order that they do."""
    return [seat for seat in state.living if not state.players[seat].country]


def choose(state: State, seat: int, country: pb.Country.ValueType, context: Context) -> None:
    """M2"""
    context.answering(seat, Ask.CHOOSE_COUNTRY)
    if country not in free_countries(state):
        raise Refused(Why.BAD_COUNTRY, "Choose a country that nobody has.")
    context.emit(pb.CountryTaken(seat=seat, country=country), to=EVERYONE)


def first_player(state: State) -> int:
    """M3"""
    rolls = {seat: state.players[seat].roll for seat in state.living}
    return min(rolls, key=lambda seat: (rolls[seat] != FREE_CHOICE, rolls[seat], seat))
