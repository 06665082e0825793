"""Which units can fight which. All of it is public."""

from functools import lru_cache

from msgspec import Struct

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.games.soldier_spy.state import POSITIONS, State, Unit


class Ground(Struct, frozen=True, cache_hash=True):
    """All that reach depends on. It seldom changes, so reach is cached by it."""

    seats: tuple[int, ...]
    out_of_play: tuple[int, ...]
    destroyed: tuple[Unit, ...]
    effect: pb.Effect.ValueType


def ground_of(state: State) -> Ground:
    return Ground(
        tuple(state.seats), tuple(state.out_of_play), tuple(state.destroyed), state.effect
    )


def _units_lost(ground: Ground, seat: int) -> int:
    return sum(owner == seat for owner, _ in ground.destroyed)


def is_held_back(ground: Ground, unit: Unit) -> bool:
    """S14, S32"""
    seat, position = unit
    if position != pb.POSITION_REAR or ground.effect == pb.EFFECT_OPEN_GROUND:
        return False
    return not _units_lost(ground, seat)


@lru_cache(maxsize=1024)
def enemy_units(ground: Ground, seat: int) -> tuple[Unit, ...]:
    """S10, S37"""
    spared = [seat, *ground.out_of_play]
    units = ((owner, at) for owner in ground.seats if owner not in spared for at in POSITIONS)
    return tuple(unit for unit in units if unit not in ground.destroyed)


@lru_cache(maxsize=4096)
def hand_to_hand(ground: Ground, unit: Unit) -> tuple[Unit, ...]:
    """S13-S15"""
    seat, position = unit
    enemies = enemy_units(ground, seat)
    if _units_lost(ground, seat) == len(POSITIONS) - 1:
        return enemies
    if is_held_back(ground, unit):
        return ()
    if position != pb.POSITION_REAR:
        enemies = tuple(enemy for enemy in enemies if enemy[1] in (position, pb.POSITION_REAR))
    return tuple(enemy for enemy in enemies if not is_held_back(ground, enemy))


def at_range(ground: Ground, unit: Unit) -> tuple[Unit, ...]:
    """S15, S32: for spells and shots."""
    if ground.effect == pb.EFFECT_FOG:
        return hand_to_hand(ground, unit)
    return enemy_units(ground, unit[0])
