"""A turn from its attack to its clean-up, and the end of the match."""

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.engine import EVERYONE, Context
from tablefold.games.domination import attack, dealing, effects, reactions, steps
from tablefold.games.domination.codes import Ending
from tablefold.games.domination.state import HAND_SIZE, State, opponent_of

EMPTY_PILES_TO_END = 4


def start(state: State, seat: int, context: Context) -> None:
    context.emit(pb.TurnStarted(seat=seat, turn=state.turn + 1), to=EVERYONE)
    attack.begin(state, context)


def carry_on(state: State, context: Context) -> None:
    """Do all that needs no answer. It stops at the next buy phase at the latest."""
    while state.steps:
        if not _take_step(state, state.steps[-1], context):
            return
    reactions.discard_used(state, context)
    if state.phase == pb.PHASE_ATTACK:
        _enter(state, pb.PHASE_ACTION, context)
    can_act = state.active.hand and state.active.pool[cards.EFFECT_KIND_ACTIONS]
    if state.phase == pb.PHASE_ACTION and not can_act:
        _enter(state, pb.PHASE_BUY, context)


def _take_step(state: State, step: pb.Step, context: Context) -> bool:
    match step.kind:
        case pb.STEP_KIND_EFFECT:
            return effects.carry_out(state, step, context)
        case pb.STEP_KIND_ATTACK:
            attack.resolve(state, context)
        case pb.STEP_KIND_ABILITIES if not state.players[step.seat].ready:
            steps.take(context)
        case pb.STEP_KIND_REACTIONS if not reactions.is_asked(state, step):
            reactions.close(state, step, context)
        case _:
            return False
    return True


def _enter(state: State, phase: pb.Phase.ValueType, context: Context) -> None:
    context.emit(pb.PhaseStarted(seat=state.active_seat, phase=phase), to=EVERYONE)


def decline(state: State, context: Context) -> None:
    if not state.steps:
        _enter(state, pb.PHASE_BUY, context)
        return
    if context.rules_version >= 2:
        context.emit(pb.StepDeclined(step=state.steps[-1]), to=EVERYONE)
    if state.steps[-1].kind == pb.STEP_KIND_REACTIONS:
        reactions.close(state, state.steps[-1], context)
    else:
        steps.take(context)


def play_card(state: State, name: str, context: Context) -> None:
    """D13"""
    seat, card = state.active_seat, state.cards[name]
    if card.kind == cards.CARD_KIND_RESOURCE:
        play_resources(state, [name], context)
        return
    is_support = card.kind in (cards.CARD_KIND_SUPPORT, cards.CARD_KIND_SUPPORT_ATTACK)
    zone = pb.ZONE_PLAYED if is_support else pb.ZONE_DEPLOYED
    dealing.move(seat, [name], pb.ZONE_HAND, zone, context)
    context.emit(pb.ActionSpent(seat=seat, card=name), to=EVERYONE)
    if is_support:
        work = steps.effect_steps(seat, name, card.effects)
        if card.kind == cards.CARD_KIND_SUPPORT_ATTACK:
            work = reactions.window(state, opponent_of(seat), cards.TRIGGER_SUPPORT_ATTACK) + work
        steps.queue(work, context)


def resources_held(state: State) -> list[str]:
    """Sorted, so that playing them doesn't show the order in which they were drawn."""
    return sorted(n for n in state.active.hand if state.cards[n].kind == cards.CARD_KIND_RESOURCE)


def play_resources(state: State, names: list[str], context: Context) -> None:
    """D14"""
    seat, amount = state.active_seat, sum(state.cards[name].resources for name in names)
    if state.phase == pb.PHASE_ACTION:
        _enter(state, pb.PHASE_BUY, context)
    dealing.move(seat, names, pb.ZONE_HAND, pb.ZONE_PLAYED, context)
    gained = pb.BonusGained(seat=seat, kind=cards.EFFECT_KIND_RESOURCES, amount=amount)
    context.emit(gained, to=EVERYONE)


def buy(state: State, name: str, context: Context) -> None:
    """D14, D15"""
    seat = state.active_seat
    context.emit(pb.CardBought(seat=seat, card=name, cost=state.cards[name].cost), to=EVERYONE)
    dealing.move(seat, [name], pb.ZONE_SUPPLY, pb.ZONE_DISCARD, context)
    if not state.active.pool[cards.EFFECT_KIND_BUYS]:
        clean_up(state, context)


def clean_up(state: State, context: Context) -> None:
    """D16"""
    seat, player = state.active_seat, state.active
    dealing.move(seat, player.played, pb.ZONE_PLAYED, pb.ZONE_DISCARD, context)
    dealing.move(seat, player.hand, pb.ZONE_HAND, pb.ZONE_DISCARD, context)
    dealing.draw(state, seat, HAND_SIZE, context)
    context.emit(pb.TurnEnded(seat=seat), to=EVERYONE)
    if ending(state) is None:
        start(state, opponent_of(seat), context)


def ending(state: State) -> tuple[Ending, str] | None:
    """D19"""
    if state.resigned:
        return Ending.LAST_PLAYER, "The opponent has left the match."
    if state.phase != pb.PHASE_CLEAN_UP:
        return None
    if not all(player.whole_deck for player in state.players.values()):
        return Ending.DECK_EMPTY, "A deck has been wiped out."
    if sum(not count for count in state.supply.values()) >= EMPTY_PILES_TO_END:
        return Ending.PILES_EMPTY, "Four Supply piles are empty."
    if state.turn >= state.config.max_turns:
        return Ending.TURN_LIMIT, "The last turn has been played."
    return None
