"""Which units can fight which. All of it is public."""

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.games.soldier_spy.state import POSITIONS, State, Unit


def _units_lost(state: State, seat: int) -> int:
    return sum(owner == seat for owner, _ in state.destroyed)


def is_held_back(state: State, unit: Unit) -> bool:
    """S14, S32"""
    seat, position = unit
    if position != pb.POSITION_REAR or state.effect == pb.EFFECT_OPEN_GROUND:
        return False
    return not _units_lost(state, seat)


def enemy_units(state: State, seat: int) -> list[Unit]:
    """S10, S37"""
    spared = [seat, *state.out_of_play]
    units = ((owner, at) for owner in state.seats if owner not in spared for at in POSITIONS)
    return [unit for unit in units if unit not in state.destroyed]


def hand_to_hand(state: State, unit: Unit) -> list[Unit]:
    """S13-S15"""
    seat, position = unit
    enemies = enemy_units(state, seat)
    if _units_lost(state, seat) == len(POSITIONS) - 1:
        return enemies
    if is_held_back(state, unit):
        return []
    if position != pb.POSITION_REAR:
        enemies = [enemy for enemy in enemies if enemy[1] in (position, pb.POSITION_REAR)]
    return [enemy for enemy in enemies if not is_held_back(state, enemy)]


def at_range(state: State, unit: Unit) -> list[Unit]:
    """S15, S32: for spells and shots."""
    if state.effect == pb.EFFECT_FOG:
        return hand_to_hand(state, unit)
    return enemy_units(state, unit[0])
