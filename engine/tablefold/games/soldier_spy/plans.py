"""Spending actions: an attack or a look is put together in secret steps, and then declared."""

from collections.abc import Iterator

from msgspec.structs import asdict, replace

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine import EVERYONE, Context, Refused, only
from tablefold.games.soldier_spy import reach
from tablefold.games.soldier_spy.cards import BALLISTAS, CLUBS, DIAMONDS, HEARTS, SPADES
from tablefold.games.soldier_spy.codes import Why
from tablefold.games.soldier_spy.combat import kill
from tablefold.games.soldier_spy.environment import strength
from tablefold.games.soldier_spy.showing import public, show, show_suit, whole
from tablefold.games.soldier_spy.state import Piece, Plan, State, Unit

_ORDER = "The long variant goes hand to hand, spells, shots, then looks."


# What can be done


def has_action(state: State, piece: Piece) -> bool:
    """S16, S17, S25. In the long variant no unit is ever marked as having acted."""
    return not (piece.acted or piece.tapped or piece.position in state.round.acted)


def _able(state: State) -> list[Piece]:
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


def _units_in_reach(state: State, plan: Plan) -> set[Unit]:
    """S8, S10, S26: those that every card of the plan reaches."""
    lead, *joined = (state.pieces[handle] for handle in plan.cards)
    if plan.look:
        return set(reach.enemy_units(state, lead.seat))
    is_ranged = plan.ballista or lead.suit == HEARTS
    units = set((reach.at_range if is_ranged else reach.hand_to_hand)(state, lead.unit))
    for piece in joined:
        if piece.suit == HEARTS:
            units &= {u for u in reach.at_range(state, piece.unit) if u[1] != piece.position}
        else:
            units &= set(reach.hand_to_hand(state, piece.unit))
    return units


def targets(state: State, plan: Plan) -> Iterator[Piece]:
    """S9, S11, S18: which they are never depends on what a face-down card is."""
    units = _units_in_reach(state, plan)
    by_diamond = state.pieces[plan.cards[0]].suit == DIAMONDS and not plan.ballista
    for piece in state.pieces.values():
        if piece.dead or (piece.seat, piece.position) not in units:
            continue
        is_barred = (by_diamond and piece.attacked_by_diamond) or piece.handle == plan.split_target
        if not is_barred and (piece.face_down or not plan.look):
            yield piece


def _has_target(state: State, plan: Plan) -> bool:
    return next(targets(state, plan), None) is not None


def _is_led_by_clubs(state: State, plan: Plan) -> bool:
    return state.pieces[plan.cards[0]].suit == CLUBS and not plan.ballista


def joiners(state: State, plan: Plan) -> Iterator[Piece]:
    """S8, S10"""
    if plan.look or plan.split_target:
        return
    suits = (HEARTS, CLUBS) if _is_led_by_clubs(state, plan) else (HEARTS,)
    for piece in _able(state):
        is_free = piece.suit in suits and piece.handle not in plan.cards
        if is_free and _has_target(state, _joined(plan, piece)):
            yield piece


def _joined(plan: Plan, piece: Piece) -> Plan:
    return replace(plan, cards=(*plan.cards, piece.handle))


def greatest_share(state: State, plan: Plan) -> int:
    """S8: the most that the first part of a split may have, or zero if the plan can't split."""
    is_lone_club = len(plan.cards) == 1 and _is_led_by_clubs(state, plan) and not plan.split_target
    if not is_lone_club or not is_in_order(state, plan) or len(list(targets(state, plan))) < 2:
        return 0
    return strength(state, state.pieces[plan.cards[0]]) - 1


def _ways_to_act(state: State, able: list[Piece], lead: Piece) -> Iterator[Plan]:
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


def _can_be_in_order(state: State, plan: Plan) -> bool:
    """S17: after the first spell, a card can still attack hand to hand if a Heart joins it."""
    if is_in_order(state, plan):
        return True
    return any(is_in_order(state, _joined(plan, piece)) for piece in joiners(state, plan))


def openings(state: State) -> Iterator[Plan]:
    """The plans of one card that could be carried out."""
    able = _able(state)
    for lead in able:
        for plan in _ways_to_act(state, able, lead):
            if _has_target(state, plan) and _can_be_in_order(state, plan):
                yield plan


def could_be_made(state: State, plan: Plan) -> bool:
    """Whether legal steps lead to this plan, given the public facts that it was made on."""
    made = Plan(plan.cards[:1], plan.ballista, plan.look)
    if made not in openings(state):
        return False
    for piece in (state.pieces[handle] for handle in plan.cards[1:]):
        if piece not in joiners(state, made):
            return False
        made = _joined(made, piece)
    return True


# Doing it


def plan_message(plan: Plan | None) -> pb.Plan | None:
    return None if plan is None else pb.Plan(**asdict(plan))


def _change(seat: int, plan: Plan | None, context: Context) -> None:
    changed = pb.PlanChanged(seat=seat, plan=plan_message(plan))
    context.emit(changed, to=only(seat), cover=pb.PlanChanged(seat=seat))


def require_no_plan(state: State) -> None:
    if state.round.plan:
        raise Refused(Why.PLAN_OPEN, "Carry out your plan, or drop it, first.")


def _open_plan(state: State, *, look: bool) -> Plan:
    plan = state.round.plan
    if plan is None or plan.look != look:
        raise Refused(Why.NO_PLAN, f"Plan {'a look' if look else 'an attack'} first.")
    return plan


def _able_piece(state: State, seat: int, handle: int) -> Piece:
    piece = state.own(seat, handle)
    if not has_action(state, piece):
        raise Refused(Why.NO_ACTION, f"#{handle} has no action left in this round.")
    return piece


def _target(state: State, plan: Plan, handle: int) -> Piece:
    for piece in targets(state, plan):
        if piece.handle == handle:
            return piece
    raise Refused(Why.BAD_TARGET, f"Your plan can't be aimed at #{handle}.")


def begin(state: State, seat: int, plan: Plan, context: Context) -> None:
    require_no_plan(state)
    state.require_secret_step(seat)
    lead = _able_piece(state, seat, plan.cards[0])
    if plan.ballista:
        _able_piece(state, seat, plan.ballista)
    if plan not in _ways_to_act(state, _able(state), lead):
        raise Refused(
            Why.WRONG_CARD,
            "Only a Spade looks. A Ballista is shot by a card of its own unit, and not in a Storm.",
        )
    if not _has_target(state, plan):
        raise Refused(Why.BAD_TARGET, f"#{lead.handle} has nothing in reach.")
    if not _can_be_in_order(state, plan):
        raise Refused(Why.OUT_OF_ORDER, _ORDER)
    _change(seat, plan, context)


def join(state: State, seat: int, handle: int, context: Context) -> None:
    plan = _open_plan(state, look=False)
    state.require_secret_step(seat)
    piece = _able_piece(state, seat, handle)
    if piece not in joiners(state, plan):
        raise Refused(
            Why.WRONG_CARD,
            "A Heart may join an attack, and a Club may join Clubs, if they have a target in "
            "common. Nothing joins a split.",
        )
    _change(seat, _joined(plan, piece), context)


def split(state: State, seat: int, action: pb.SplitAttack, context: Context) -> None:
    """S8"""
    plan = _open_plan(state, look=False)
    state.require_secret_step(seat)
    if not (most := greatest_share(state, plan)):
        raise Refused(Why.WRONG_CARD, "Only a lone Club with two targets in reach can split, once.")
    target = _target(state, plan, action.target)
    if not 1 <= action.share <= most:
        raise Refused(Why.BAD_VALUE, f"The first share must be from 1 to {most}.")
    _change(seat, replace(plan, split_target=target.handle, split_share=action.share), context)


def drop(state: State, seat: int, context: Context) -> None:
    if state.round.plan is None:
        raise Refused(Why.NO_PLAN, "You have no plan to drop.")
    _change(seat, None, context)


def declare(state: State, handle: int, context: Context) -> None:
    """S18, S27"""
    plan = _open_plan(state, look=False)
    if not is_in_order(state, plan):
        raise Refused(Why.OUT_OF_ORDER, f"{_ORDER} A Heart must join this attack.")
    parts = [(_target(state, plan, handle), 0)]
    attackers = [state.pieces[each] for each in plan.cards]
    if plan.split_target:
        rest = strength(state, attackers[0]) - plan.split_share
        parts = [(state.pieces[plan.split_target], plan.split_share), (parts[0][0], rest)]
    for piece in attackers:
        show_suit(piece, context)
    if ballista := state.pieces.get(plan.ballista):
        show(ballista, context)
    for target, share in parts:
        declared = pb.AttackDeclared(
            attackers=map(public, attackers),
            target=public(target),
            ballista=public(ballista) if ballista else None,
            share=share,
            stage=stage_of(state, plan),
        )
        context.emit(declared, to=EVERYONE)


def look(state: State, seat: int, handle: int, context: Context) -> None:
    """S11"""
    plan = _open_plan(state, look=True)
    spade, target = state.pieces[plan.cards[0]], _target(state, plan, handle)
    kill(spade, context)
    seen = pb.CardSeen(seat=seat, card=whole(target), spade=public(spade))
    unseen = pb.CardSeen(seat=seat, card=public(target), spade=public(spade))
    context.emit(seen, to=only(seat), cover=unseen)
