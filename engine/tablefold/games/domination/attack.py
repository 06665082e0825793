"""The attack that opens every turn."""

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.engine import EVERYONE, Context
from tablefold.games.domination import reactions, steps, strength
from tablefold.games.domination.state import MAX_FORCED_SCRAPS, State, opponent_of


def begin(state: State, context: Context) -> None:
    """D8"""
    attacker, defender = state.active_seat, opponent_of(state.active_seat)
    work = [
        pb.Step(kind=pb.STEP_KIND_ABILITIES, seat=seat)
        for seat in (attacker, defender)
        if state.players[seat].ready
    ]
    work += reactions.window(state, attacker, cards.TRIGGER_ATTACKING)
    work += reactions.window(state, defender, cards.TRIGGER_DEFENDING)
    steps.queue([*work, pb.Step(kind=pb.STEP_KIND_ATTACK, seat=attacker)], context)


def use_ability(state: State, seat: int, name: str, context: Context) -> None:
    """D8"""
    context.emit(pb.AbilityUsed(seat=seat, card=name), to=EVERYONE)
    steps.queue(steps.effect_steps(seat, name, state.cards[name].effects), context)


def resolve(state: State, context: Context) -> None:
    """D9, D10, D11"""
    attacker, defender = state.active_seat, opponent_of(state.active_seat)
    attack, _, _ = strength.totals(state, attacker)
    _, defence, lowered = strength.totals(state, defender)
    overrun = max(0, attack - defence)
    scraps = max(0, min(overrun, MAX_FORCED_SCRAPS) - lowered)
    scraps = min(scraps, state.players[defender].scraps_left)
    steps.take(context)
    resolved = pb.AttackResolved(
        seat=attacker,
        defender=defender,
        attack=attack,
        defence=defence,
        overrun=overrun,
        scraps=scraps,
    )
    context.emit(resolved, to=EVERYONE)
    work = []
    if scraps:
        work += _inflict(attacker, cards.EFFECT_KIND_SCRAP, scraps)
        work += reactions.window(state, defender, cards.TRIGGER_OVERRUN)
    if attack > 1:
        work += _inflict(attacker, cards.EFFECT_KIND_DAMAGE, 1)
    steps.queue(work, context)


def _inflict(attacker: int, kind: cards.EffectKind.ValueType, amount: int) -> list[pb.Step]:
    return steps.effect_steps(attacker, "", [cards.Effect(kind=kind, amount=amount, opponent=True)])
