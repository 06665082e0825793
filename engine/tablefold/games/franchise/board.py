"""The map: what plays put on it, and the battles that follow."""

from collections.abc import Mapping

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.engine import EVERYONE, Context
from tablefold.games.franchise.pieces import (
    RESOURCES,
    SQUARES,
    Company,
    Play,
    Square,
    play_message,
    square_message,
)
from tablefold.games.franchise.state import State

TILES_OF_A_RESOURCE = 10
HQ_BONUS = 2


def scatter_resources(context: Context) -> None:
    """F2"""
    free = context.chance.shuffled(SQUARES)
    for resource in RESOURCES:
        squares = map(square_message, sorted(free.pop() for _ in range(TILES_OF_A_RESOURCE)))
        context.emit(pb.ResourceScattered(resource=resource, squares=squares), to=EVERYONE)


def place(state: State, plays: Mapping[int, Play], context: Context) -> None:
    """F6, F8, F9"""
    for seat, play in plays.items():
        (effect, company), square = play
        where = square_message(square)
        if effect == pb.EFFECT_INFLUENCE:
            context.emit(pb.CubePlaced(square=where, company=company), to=EVERYONE)
        elif effect == pb.EFFECT_CITY and square not in state.cities:
            context.emit(pb.CityBuilt(square=where), to=EVERYONE)
        elif effect == pb.EFFECT_HQ and square not in state.hqs and not _hqs_clash(plays, square):
            context.emit(pb.HqBuilt(square=where, company=company), to=EVERYONE)
        else:
            context.emit(pb.PlayWasted(seat=seat, play=play_message(play)), to=EVERYONE)
    for square in sorted(state.hqs):
        _check_hq(state, square, context)


def _hqs_clash(plays: Mapping[int, Play], square: Square) -> bool:
    return (
        len({card for card, at in plays.values() if at == square and card[0] == pb.EFFECT_HQ}) > 1
    )


def _check_hq(state: State, square: Square, context: Context) -> None:
    """F8"""
    owner, controller = state.hqs.get(square), state.controller(square)
    if owner and controller and controller != owner:
        context.emit(pb.HqDestroyed(square=square_message(square), company=owner), to=EVERYONE)


def fight_battles(state: State, context: Context) -> None:
    """F11, F12"""
    for square in sorted(state.cubes):
        if not state.controller(square):
            _fight(state, square, context)
            _check_hq(state, square, context)


def _fight(state: State, square: Square, context: Context) -> None:
    """F10, F12"""
    where = square_message(square)
    rolls = [
        pb.Roll(company=company, die=context.chance.die(), bonus=_bonus(state, square, company))
        for company in dict.fromkeys(state.cubes[square])
    ]
    context.emit(pb.BattleFought(square=where, rolls=rolls), to=EVERYONE)
    highest = max(roll.die + roll.bonus for roll in rolls)
    for roll in rolls:
        if roll.die + roll.bonus < highest:
            context.emit(pb.CubeRemoved(square=where, company=roll.company), to=EVERYONE)


def _bonus(state: State, square: Square, company: Company) -> int:
    """F1, F10. What lies off the map has no cubes or HQ."""
    row, column = square
    adjacent = (row - 1, column), (row, column - 1), (row, column + 1), (row + 1, column)
    return sum(
        (state.controller(each) == company) + HQ_BONUS * (state.hqs.get(each) == company)
        for each in adjacent
    )
