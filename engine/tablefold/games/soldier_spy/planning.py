"""Spending actions: an attack or a look is put together in secret steps, and then declared."""

from msgspec.structs import asdict, replace

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine import EVERYONE, Context, Refused, only
from tablefold.games.soldier_spy.codes import Why
from tablefold.games.soldier_spy.combat import kill
from tablefold.games.soldier_spy.environment import strength
from tablefold.games.soldier_spy.plans import (
    able_pieces,
    can_be_in_order,
    greatest_share,
    has_action,
    has_target,
    is_in_order,
    joined,
    joiners,
    stage_of,
    targets,
    ways_to_act,
)
from tablefold.games.soldier_spy.showing import public, show, show_suit, whole
from tablefold.games.soldier_spy.state import Piece, Plan, State

_ORDER = "The long variant goes hand to hand, spells, shots, then looks."


def plan_message(plan: Plan) -> pb.Plan:
    return pb.Plan(**asdict(plan))


def _change(seat: int, plan: Plan | None, context: Context) -> None:
    changed = pb.PlanChanged(seat=seat, plan=plan_message(plan) if plan else None)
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
    if plan not in ways_to_act(state, able_pieces(state), lead):
        raise Refused(
            Why.WRONG_CARD,
            "Only a Spade looks. A Ballista is shot by a card of its own unit, and not in a Storm.",
        )
    if not has_target(state, plan):
        raise Refused(Why.BAD_TARGET, f"#{lead.handle} has nothing in reach.")
    if not can_be_in_order(state, plan):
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
    _change(seat, joined(plan, piece), context)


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
