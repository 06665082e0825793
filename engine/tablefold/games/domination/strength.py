"""What an effect or an army amounts to, as the table stands. All of it is public."""

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.games.domination.state import State, opponent_of

_WITH = {
    cards.CONDITION_WITH_MECH: cards.CARD_KIND_MECH,
    cards.CONDITION_WITH_VEHICLE: cards.CARD_KIND_VEHICLE,
    cards.CONDITION_WITH_INFANTRY: cards.CARD_KIND_INFANTRY,
}
_FACING = {
    cards.CONDITION_FACING_MECH: cards.CARD_KIND_MECH,
    cards.CONDITION_FACING_VEHICLE: cards.CARD_KIND_VEHICLE,
    cards.CONDITION_FACING_INFANTRY: cards.CARD_KIND_INFANTRY,
}


def _deployed(state: State, seat: int, kind: int) -> int:
    return sum(state.cards[name].kind == kind for name in state.players[seat].deployed)


def is_met(state: State, seat: int, condition: cards.Condition.ValueType) -> bool:
    if not condition:
        return True
    if condition in _WITH:
        return _deployed(state, seat, _WITH[condition]) > 0
    if condition in _FACING:
        return _deployed(state, opponent_of(seat), _FACING[condition]) > 0
    own, other = state.players[seat], state.players[opponent_of(seat)]
    if condition == cards.CONDITION_OUTNUMBERED:
        return len(own.deployed) < len(other.deployed)
    return len(own.whole_deck) < len(other.whole_deck)


def amount_of(state: State, seat: int, effect: cards.Effect) -> int:
    if not is_met(state, seat, effect.condition):
        return 0
    return effect.amount * (_deployed(state, seat, effect.per) if effect.per else 1)


def totals(state: State, seat: int) -> tuple[int, int, int]:
    """D8, D9: attack, defence and the lowering of an overrun, with plain and gained bonuses."""
    player = state.players[seat]
    total = player.pool.copy()
    for name in player.deployed:
        unit = state.cards[name]
        total[cards.EFFECT_KIND_ATTACK] += unit.attack
        total[cards.EFFECT_KIND_DEFENCE] += unit.defence
        for bonus in unit.bonuses:
            total[bonus.kind] += amount_of(state, seat, bonus)
    return (
        total[cards.EFFECT_KIND_ATTACK],
        total[cards.EFFECT_KIND_DEFENCE],
        total[cards.EFFECT_KIND_LOWER_OVERRUN],
    )
