"""Scores each legal action, and takes the best. Passing scores zero."""

from collections.abc import Sequence

from google.protobuf.message import Message

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.bots.base import Bot, Choice, action_of
from tablefold.bots.domination.appraisal import UNITS
from tablefold.bots.domination.moment import Moment
from tablefold.engine import Chance, Legal

# Its liking for a card varies by this many percent, so that matches differ and every pile is tried.
_WHIM = 35
# How much more it likes a card that neither seat has, for the same reason.
_NOVELTY = 1.4
# A move must gain this much to beat a pass, so that an even trade is not made.
_BOTHER = 0.01


class DominationBot(Bot[pb.View]):
    reaction_seconds = 0.6
    search_steps = 2_500

    def choose(
        self, seat: int, view: pb.View, legal: Sequence[Legal], asked: bool, chance: Chance
    ) -> Choice:
        if len(legal) == 1:
            return Choice(action_of(legal[0]))
        table = Moment(seat, view)
        return Choice(max(map(action_of, legal), key=lambda action: _score(action, table, chance)))


def _score(action: Message, table: Moment, chance: Chance) -> float:
    match action:
        case pb.PlayResources():
            return _BOTHER if table.view.phase == pb.PHASE_ACTION else 1e9
        case pb.PlayCard():
            return _playing(action.card, table)
        case pb.Buy() | pb.Gain():
            return _taking(action.card, table, chance)
        case pb.UseAbility() | pb.React():
            return table.gain_from(table.known[action.card].effects) - 2 * _BOTHER
        case pb.Choose():
            return table.gain_from(table.view.step.effect.choices[action.choice - 1].effects)
        case pb.Deploy():
            return table.of_deploying(action.card)
        case pb.Damage() | pb.ReturnUnit() if table.view.step.effect.aimed:
            return table.worth(action.card)
        case pb.Damage() | pb.ReturnUnit():
            return _reward(table) - table.worth(action.card)
        case pb.Discard():
            return _reward(table) - table.use_in_hand(action.card)
        case pb.Scrap():
            return _reward(table) - table.loss_of(action.zone, action.card)
    return 0


def _reward(table: Moment) -> float:
    """For giving up a card to the open step."""
    return table.gain_from(table.view.step.effect.then, is_paid_for=True) - _BOTHER


def _playing(name: str, table: Moment) -> float:
    card = table.known[name]
    if card.kind in UNITS:
        return 1 + worth if (worth := table.of_deploying(name)) > 0 else -1
    if table.view.phase == pb.PHASE_BUY or (gain := table.gain_from(card.effects)) <= 2 * _BOTHER:
        return -1
    is_free = any(effect.kind == cards.EFFECT_KIND_ACTIONS for effect in card.effects)
    draws = any(effect.kind == cards.EFFECT_KIND_DRAW for effect in card.effects)
    return gain + 100 * is_free + 10 * (draws and table.own.actions > 1)


def _taking(name: str, table: Moment, chance: Chance) -> float:
    if table.loses_by_taking(name):
        return -1
    # Any card is a point, so even a poor one beats none.
    score = 0.1 + max(0, table.worth_adding(name)) * chance.between(100 - _WHIM, 100 + _WHIM) / 100
    if name not in table.owned_by_either:
        score *= _NOVELTY
    if (to_the_end := table.cards_to_the_end(name)) < table.cards_to_the_end():
        if not to_the_end:
            return 1e6
        if to_the_end <= 3:
            score *= 1.5 if table.lead > 1 else 0.3
    return score
