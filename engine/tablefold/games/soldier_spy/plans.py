"""Which attacks and looks a player could make."""

from collections.abc import Iterator

from msgspec.structs import replace

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.games.soldier_spy import reach
from tablefold.games.soldier_spy.cards import BALLISTAS, CLUBS, DIAMONDS, HEARTS, SPADES
from tablefold.games.soldier_spy.environment import strength
from tablefold.games.soldier_spy.state import Piece, Plan, State, Unit


def has_action(state: State, piece: Piece) -> bool:
    """S16, S17, S25. In the long variant no unit is ever marked as having acted."""
    return not (piece.acted or piece.tapped or piece.position in state.round.acted)


def able_pieces(state: State) -> list[Piece]:
    return [piece for piece in state.army(state.round.seat) if has_action(state, piece)]


def stage_of(state: State, plan: Plan) -> pb.Stage.ValueType:
    """S17"""
    if plan.look:
        return pb.STAGE_LOOKS
    if plan.ballista:
        return pb.STAGE_SHOTS
    has_spell = any(state.pieces[handle].suit == HEARTS for handle in plan.cards)
    return pb.STAGE_SPELLS if has_spell else pb.STAGE_HAND_TO_HAND


def is_in_order(state: State, plan: Plan) -> bool:
    return stage_of(state, plan) >= state.round.stage


def _is_strict_spell(state: State, plan: Plan) -> bool:
    """S10: whether the facing rule binds the lead, as it always binds a Heart that joins."""
    is_spell = state.pieces[plan.cards[0]].suit == HEARTS and not plan.ballista
    return is_spell and state.config.strict_facing


def _units_in_reach(state: State, plan: Plan) -> set[Unit]:
    """S8, S10, S26: those that every card of the plan reaches."""
    lead, *joined = (state.pieces[handle] for handle in plan.cards)
    ground = reach.ground_of(state)
    if plan.look:
        return set(reach.enemy_units(ground, lead.seat))
    is_ranged = plan.ballista or lead.suit == HEARTS
    units = set((reach.at_range if is_ranged else reach.hand_to_hand)(ground, lead.unit))
    if joined and _is_strict_spell(state, plan):
        units = {unit for unit in units if unit[1] != lead.position}
    for piece in joined:
        if piece.suit == HEARTS:
            units &= {u for u in reach.at_range(ground, piece.unit) if u[1] != piece.position}
        else:
            units &= set(reach.hand_to_hand(ground, piece.unit))
    return units


def targets(state: State, plan: Plan) -> Iterator[Piece]:
    """S9-S11, S18: which they are never depends on what a face-down card is."""
    units = _units_in_reach(state, plan)
    lead = state.pieces[plan.cards[0]]
    by_diamond = lead.suit == DIAMONDS and not plan.ballista
    facing = lead.position if _is_strict_spell(state, plan) else None
    for piece in state.pieces.values():
        if piece.dead or (piece.seat, piece.position) not in units:
            continue
        if plan.look:
            is_barred = not piece.face_down
        else:
            is_barred = (
                (by_diamond and piece.attacked_by_diamond)
                or (piece.attacked and piece.position == facing)
                or piece.attacked_by_facing_heart
                or piece.handle == plan.split_target
            )
        if not is_barred:
            yield piece


def has_target(state: State, plan: Plan) -> bool:
    return next(targets(state, plan), None) is not None


def _is_led_by_clubs(state: State, plan: Plan) -> bool:
    return state.pieces[plan.cards[0]].suit == CLUBS and not plan.ballista


def joiners(state: State, plan: Plan) -> Iterator[Piece]:
    """S8, S10"""
    if plan.look or plan.split_target:
        return
    suits = (HEARTS, CLUBS) if _is_led_by_clubs(state, plan) else (HEARTS,)
    for piece in able_pieces(state):
        is_free = piece.suit in suits and piece.handle not in plan.cards
        if is_free and has_target(state, joined(plan, piece)):
            yield piece


def joined(plan: Plan, piece: Piece) -> Plan:
    return replace(plan, cards=(*plan.cards, piece.handle))


def greatest_share(state: State, plan: Plan) -> int:
    """S8: the most that the first part of a split may have, or zero if the plan can't split."""
    is_lone_club = len(plan.cards) == 1 and _is_led_by_clubs(state, plan) and not plan.split_target
    if not is_lone_club or not is_in_order(state, plan) or len(list(targets(state, plan))) < 2:
        return 0
    return strength(state, state.pieces[plan.cards[0]]) - 1


def ways_to_act(state: State, able: list[Piece], lead: Piece) -> Iterator[Plan]:
    """S11, S26, S32"""
    if lead.card in BALLISTAS:
        return
    yield Plan((lead.handle,))
    if state.effect != pb.EFFECT_STORM:
        for piece in able:
            if piece.card in BALLISTAS and piece.position == lead.position:
                yield Plan((lead.handle,), ballista=piece.handle)
    if lead.suit == SPADES:
        yield Plan((lead.handle,), look=True)


def can_be_in_order(state: State, plan: Plan) -> bool:
    """S17: after the first spell, a card can still attack hand to hand if a Heart joins it."""
    if is_in_order(state, plan):
        return True
    return any(is_in_order(state, joined(plan, piece)) for piece in joiners(state, plan))


def openings(state: State) -> Iterator[Plan]:
    """The plans of one card that could be carried out."""
    able = able_pieces(state)
    for lead in able:
        for plan in ways_to_act(state, able, lead):
            if has_target(state, plan) and can_be_in_order(state, plan):
                yield plan
