"""Who is asked what, what they may answer, and what each answer does."""

from collections.abc import Callable, Iterator

from google.protobuf.message import Message

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.engine import Context, Prompt, Refused
from tablefold.games.domination import attack, effects, reactions, turn
from tablefold.games.domination.cards.vocabulary import may_stop
from tablefold.games.domination.codes import Ask, Why
from tablefold.games.domination.state import State

_EFFECT_ASKS = {
    cards.EFFECT_KIND_CHOOSE: Ask.CHOOSE,
    cards.EFFECT_KIND_GAIN: Ask.GAIN,
    cards.EFFECT_KIND_SCRAP: Ask.SCRAP,
    cards.EFFECT_KIND_DISCARD: Ask.DISCARD,
    cards.EFFECT_KIND_DAMAGE: Ask.DAMAGE,
    cards.EFFECT_KIND_RETURN: Ask.RETURN_UNIT,
    cards.EFFECT_KIND_DEPLOY: Ask.DEPLOY,
}
_PICKS: dict[Ask, Callable[..., Message]] = {
    Ask.GAIN: pb.Gain,
    Ask.DISCARD: pb.Discard,
    Ask.DAMAGE: pb.Damage,
    Ask.RETURN_UNIT: pb.ReturnUnit,
    Ask.DEPLOY: pb.Deploy,
}
ANSWERS: dict[type[Message], tuple[Ask, ...]] = {
    pb.PlayCard: (Ask.ACT, Ask.BUY),
    pb.PlayResources: (Ask.ACT, Ask.BUY),
    pb.Buy: (Ask.BUY,),
    pb.EndTurn: (Ask.BUY,),
    pb.Pass: tuple(ask for ask in Ask if ask != Ask.BUY),
    pb.UseAbility: (Ask.USE_ABILITY,),
    pb.React: (Ask.REACT,),
    pb.Choose: (Ask.CHOOSE,),
    pb.Gain: (Ask.GAIN,),
    pb.Scrap: (Ask.SCRAP,),
    pb.Discard: (Ask.DISCARD,),
    pb.Damage: (Ask.DAMAGE,),
    pb.ReturnUnit: (Ask.RETURN_UNIT,),
    pb.Deploy: (Ask.DEPLOY,),
}
"""Each action, and the prompts that it can answer."""


def asked(state: State) -> tuple[int, Ask]:
    """One seat is asked one thing at a time."""
    if not state.steps:
        return state.active_seat, Ask.ACT if state.phase == pb.PHASE_ACTION else Ask.BUY
    step = state.steps[-1]
    if step.kind == pb.STEP_KIND_EFFECT:
        return effects.chooser_of(step), _EFFECT_ASKS[step.effect.kind]
    return step.seat, Ask.USE_ABILITY if step.kind == pb.STEP_KIND_ABILITIES else Ask.REACT


def prompts(state: State) -> Iterator[Prompt]:
    yield Prompt(*asked(state), key=state.facts)


def default_action(state: State, seat: int) -> Message:
    """C3"""
    legal = list(legal_actions(state, seat))
    return legal[-1] if isinstance(legal[-1], pb.Pass | pb.EndTurn) else legal[0]


def legal_actions(state: State, seat: int) -> Iterator[Message]:
    chooser, ask = asked(state)
    if seat != chooser:
        return
    if not state.steps:
        yield from _in_own_turn(state, ask)
        return
    step, player = state.steps[-1], state.players[seat]
    if ask == Ask.USE_ABILITY:
        yield from (pb.UseAbility(card=name) for name in sorted(set(player.ready)))
    elif ask == Ask.REACT:
        held = reactions.answering(state, sorted(set(player.hand)), step.trigger)
        yield from (pb.React(card=name) for name in held)
    elif ask == Ask.CHOOSE:
        yield from (pb.Choose(choice=n + 1) for n in range(len(step.effect.choices)))
    elif ask == Ask.SCRAP:
        yield from (pb.Scrap(zone=zone, card=name) for zone, name in effects.picks(state, step))
    else:
        yield from (_PICKS[ask](card=name) for _, name in effects.picks(state, step))
    if step.kind != pb.STEP_KIND_EFFECT or may_stop(step.effect):
        yield pb.Pass()


def _in_own_turn(state: State, ask: Ask) -> Iterator[Message]:
    resources = turn.resources_held(state)
    if ask == Ask.ACT:
        for name in sorted(set(state.active.hand)):
            if state.cards[name].kind not in (cards.CARD_KIND_RESOURCE, cards.CARD_KIND_REACTION):
                yield pb.PlayCard(card=name)
    if resources:
        yield pb.PlayResources()
    if ask == Ask.ACT:
        yield pb.Pass()
        return
    yield from (pb.PlayCard(card=name) for name in dict.fromkeys(resources))
    to_spend = state.active.pool[cards.EFFECT_KIND_RESOURCES]
    for name, count in state.supply.items():
        if count and state.cards[name].cost <= to_spend:
            yield pb.Buy(card=name)
    yield pb.EndTurn()


def decide(state: State, seat: int, action: Message, context: Context) -> None:
    context.answering(seat, *ANSWERS[type(action)])
    if action not in legal_actions(state, seat):
        raise _refusal(state, seat, action)
    match action:
        case pb.PlayCard():
            turn.play_card(state, action.card, context)
        case pb.PlayResources():
            turn.play_resources(state, turn.resources_held(state), context)
        case pb.Buy():
            turn.buy(state, action.card, context)
        case pb.EndTurn():
            turn.clean_up(state, context)
        case pb.Pass():
            turn.decline(state, context)
        case pb.UseAbility():
            attack.use_ability(state, seat, action.card, context)
        case pb.React():
            reactions.react(state, seat, action.card, context)
        case pb.Choose():
            effects.choose(state.steps[-1], action.choice, context)
        case pb.Scrap():
            effects.pick(state, state.steps[-1], (action.zone, action.card), context)
        case pb.Gain() | pb.Discard() | pb.Damage() | pb.ReturnUnit() | pb.Deploy():
            step = state.steps[-1]
            [picked] = [pick for pick in effects.picks(state, step) if pick[1] == action.card]
            effects.pick(state, step, picked, context)
    turn.carry_on(state, context)


def _refusal(state: State, seat: int, action: Message) -> Refused:
    player = state.players[seat]
    match action:
        case pb.Pass():
            return Refused(Why.MUST_CHOOSE, "You can't pass here: pick one of the legal actions.")
        case pb.Choose():
            return Refused(Why.BAD_CHOICE, "The card has no such choice. They count from 1.")
        case pb.PlayResources():
            return Refused(Why.NOT_IN_HAND, "You hold no Resources.")
        case pb.Buy() | pb.Gain() if not state.supply.get(action.card):
            return Refused(Why.NOT_IN_SUPPLY, "The Supply has no such card left.")
        case pb.Buy():
            cost, left = state.cards[action.card].cost, player.pool[cards.EFFECT_KIND_RESOURCES]
            return Refused(Why.TOO_EXPENSIVE, f"That costs {cost}, and you have played {left}.")
        case pb.PlayCard() | pb.React() | pb.Discard() | pb.Scrap(zone=pb.ZONE_HAND):
            if action.card not in player.hand:
                return Refused(Why.NOT_IN_HAND, "You don't hold that card.")
    return Refused(Why.WRONG_CARD, "That card can't be played or picked now.")
