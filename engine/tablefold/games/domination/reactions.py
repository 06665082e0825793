"""Answering a trigger from the hand (D18)."""

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.engine import Context
from tablefold.games.domination import dealing, steps, strength
from tablefold.games.domination.state import State

# These have already happened when they are answered. The others are resolved when no step is left.
_PAST = (cards.TRIGGER_UNIT_DAMAGED, cards.TRIGGER_OVERRUN)


def answering(state: State, names: list[str], trigger: int) -> list[str]:
    """Those of these cards that are Reactions to the trigger."""
    known = state.cards
    return [
        name
        for name in names
        if known[name].trigger == trigger and known[name].kind == cards.CARD_KIND_REACTION
    ]


def window(state: State, seat: int, trigger: cards.Trigger.ValueType) -> list[pb.Step]:
    """The step for a seat to answer in, unless no card in play answers this trigger."""
    if not answering(state, list(state.cards), trigger):
        return []
    return [pb.Step(kind=pb.STEP_KIND_REACTIONS, seat=seat, trigger=trigger)]


def is_asked(state: State, step: pb.Step) -> bool:
    """It depends on what the seat owns, which is public, and not on what it holds (C5)."""
    player = state.players[step.seat]
    if not player.hand or not answering(state, player.owned, step.trigger):
        return False
    if step.trigger in (cards.TRIGGER_ATTACKING, cards.TRIGGER_DEFENDING):
        attack, _, _ = strength.totals(state, state.active_seat)
        return attack > 0
    return True


def react(state: State, seat: int, name: str, context: Context) -> None:
    dealing.move(seat, [name], pb.ZONE_HAND, pb.ZONE_SET_ASIDE, context)
    steps.queue(steps.effect_steps(seat, name, state.cards[name].effects), context)


def close(state: State, step: pb.Step, context: Context) -> None:
    steps.take(context)
    if step.trigger in _PAST:
        used = answering(state, state.players[step.seat].set_aside, step.trigger)
        dealing.move(step.seat, used, pb.ZONE_SET_ASIDE, pb.ZONE_DISCARD, context)


def discard_used(state: State, context: Context) -> None:
    for seat, player in state.players.items():
        dealing.move(seat, player.set_aside, pb.ZONE_SET_ASIDE, pb.ZONE_DISCARD, context)
