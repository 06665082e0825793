"""Carrying out the vocabulary of effects (D5), with scrapping (D10) and damage (D12)."""

from typing import TypeAlias

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.engine import EVERYONE, Context
from tablefold.engine.kit import top
from tablefold.games.domination import dealing, reactions, steps, strength
from tablefold.games.domination.cards.vocabulary import UNITS, may_stop
from tablefold.games.domination.state import State, opponent_of

Pick: TypeAlias = tuple[pb.Zone.ValueType, str]
"""A card and where it lies. The top of the draw deck has no name."""

_DESTINATIONS = {
    cards.EFFECT_KIND_GAIN: pb.ZONE_DISCARD,
    cards.EFFECT_KIND_SCRAP: pb.ZONE_SCRAPHEAP,
    cards.EFFECT_KIND_DISCARD: pb.ZONE_DISCARD,
    cards.EFFECT_KIND_DAMAGE: pb.ZONE_DISCARD,
    cards.EFFECT_KIND_RETURN: pb.ZONE_HAND,
    cards.EFFECT_KIND_DEPLOY: pb.ZONE_DEPLOYED,
}


def subject_of(step: pb.Step) -> int:
    """Whose cards the step moves."""
    return opponent_of(step.seat) if step.effect.opponent else step.seat


def chooser_of(step: pb.Step) -> int:
    """D12"""
    return step.seat if step.effect.aimed else subject_of(step)


def picks(state: State, step: pb.Step) -> list[Pick]:
    """The different cards that the step could move next."""
    effect, player = step.effect, state.players[subject_of(step)]
    match effect.kind:
        case cards.EFFECT_KIND_GAIN:
            zone, left = pb.ZONE_SUPPLY, [name for name, count in state.supply.items() if count]
            names = [name for name in left if state.cards[name].cost <= effect.max_cost]
        case cards.EFFECT_KIND_DAMAGE | cards.EFFECT_KIND_RETURN:
            zone, names = pb.ZONE_DEPLOYED, sorted(set(player.deployed))
        case cards.EFFECT_KIND_DEPLOY:
            zone = pb.ZONE_DISCARD if effect.from_discard else pb.ZONE_HAND
            pile = player.discard if effect.from_discard else player.hand
            names = [name for name in sorted(set(pile)) if state.cards[name].kind in UNITS]
        case _:
            zone, names = pb.ZONE_HAND, sorted(set(player.hand))
    found = [(zone, n) for n in names if not effect.only or state.cards[n].kind == effect.only]
    if effect.kind == cards.EFFECT_KIND_SCRAP and effect.opponent:
        unseen = [(pb.ZONE_DECK, "")] if player.deck or player.discard else []
        return unseen + found + [(pb.ZONE_DEPLOYED, n) for n in sorted(set(player.deployed))]
    return found


def carry_out(state: State, step: pb.Step, context: Context) -> bool:
    """Take the step as far as it goes with no answer. False means that it waits for one."""
    effect, seat = step.effect, step.seat
    if not _applies(state, step):
        steps.take(context)
    elif effect.kind == cards.EFFECT_KIND_CHOOSE:
        return False
    elif effect.kind in _DESTINATIONS:
        return _pick_unasked(state, step, context)
    else:
        steps.take(context)
        amount = strength.amount_of(state, seat, effect)
        if effect.kind == cards.EFFECT_KIND_BLOCK:
            context.emit(pb.SupportBlocked(seat=seat), to=EVERYONE)
        elif effect.kind == cards.EFFECT_KIND_DRAW:
            dealing.draw(state, seat, amount, context)
        elif amount:
            context.emit(pb.BonusGained(seat=seat, kind=effect.kind, amount=amount), to=EVERYONE)
    return True


def _is_by(state: State, step: pb.Step, kind: int) -> bool:
    return bool(step.card) and state.cards[step.card].kind == kind


def _applies(state: State, step: pb.Step) -> bool:
    effect, subject = step.effect, state.players[subject_of(step)]
    if effect.opponent:
        is_capped = effect.kind == cards.EFFECT_KIND_SCRAP and not subject.scraps_left
        if is_capped or (subject.blocking and _is_by(state, step, cards.CARD_KIND_SUPPORT_ATTACK)):
            return False
    return strength.is_met(state, step.seat, effect.condition)


def _pick_unasked(state: State, step: pb.Step, context: Context) -> bool:
    """Nobody is asked when all can see that there is nothing to decide (C5)."""
    effect, player = step.effect, state.players[subject_of(step)]
    found = picks(state, step)
    if effect.kind == cards.EFFECT_KIND_DEPLOY:
        might_pick = bool(player.discard if effect.from_discard else player.hand)
    else:
        might_pick = bool(found)
    is_public = effect.kind in (cards.EFFECT_KIND_DAMAGE, cards.EFFECT_KIND_RETURN)
    if not might_pick:
        steps.take(context)
    elif is_public and len(found) == 1 and not may_stop(effect):
        pick(state, step, found[0], context)
    else:
        return False
    return True


def pick(state: State, step: pb.Step, picked: Pick, context: Context) -> None:
    effect, subject = step.effect, subject_of(step)
    zone, name = picked
    if zone == pb.ZONE_DECK:
        dealing.refill(state, subject, context)
        [name] = top(state.players[subject].deck, 1)
    dealing.move(subject, [name], zone, _DESTINATIONS[effect.kind], context, forced=effect.opponent)
    steps.take(context, left=effect.amount - 1)
    work = steps.effect_steps(step.seat, step.card, effect.then)
    # D18: a Reaction never triggers another.
    by_reaction = _is_by(state, step, cards.CARD_KIND_REACTION)
    if effect.kind == cards.EFFECT_KIND_DAMAGE and not by_reaction:
        work = reactions.window(state, subject, cards.TRIGGER_UNIT_DAMAGED) + work
    steps.queue(work, context)


def choose(step: pb.Step, choice: int, context: Context) -> None:
    context.emit(pb.ChoiceMade(seat=step.seat, card=step.card, choice=choice), to=EVERYONE)
    steps.take(context)
    chosen = step.effect.choices[choice - 1].effects
    steps.queue(steps.effect_steps(step.seat, step.card, chosen), context)
