"""Scores each legal action, and takes the best. Passing scores zero."""

from collections.abc import Iterable, Sequence

from google.protobuf.message import Message

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.bots.base import Bot, Choice, action_of
from tablefold.bots.domination.appraisal import UNITS, Appraisal
from tablefold.engine import Chance, Legal

# Its liking for a card varies by this many percent, so that matches differ and every pile is tried.
_WHIM = 35
# How much more it likes a card that neither seat has, for the same reason.
_NOVELTY = 1.4
_MAX_SCRAPS = 3


class DominationBot(Bot[pb.View]):
    reaction_seconds = 0.6

    def choose(
        self, seat: int, view: pb.View, legal: Sequence[Legal], asked: bool, chance: Chance
    ) -> Choice:
        if len(legal) == 1:
            return Choice(action_of(legal[0]))
        table = Appraisal(seat, view)
        return Choice(max(map(action_of, legal), key=lambda action: _score(action, table, chance)))


def _score(action: Message, table: Appraisal, chance: Chance) -> float:
    effect = table.view.step.effect
    match action:
        case pb.PlayResources():
            return 0.01 if table.view.phase == pb.PHASE_ACTION else 1e9
        case pb.PlayCard():
            return _playing(action.card, table)
        case pb.Buy() | pb.Gain():
            return _taking(action.card, table, chance)
        case pb.UseAbility() | pb.React():
            return 1
        case pb.Choose():
            return _now(effect.choices[action.choice - 1].effects, table)
        case pb.Deploy():
            return -1 if _keeps_units_home(table) else table.worth(action.card)
        case pb.Damage() | pb.ReturnUnit() if effect.aimed:
            return table.worth(action.card)
        case pb.Damage() | pb.ReturnUnit():
            return _now(effect.then, table) - table.worth(action.card)
        case pb.Discard():
            return _now(effect.then, table) - _use_in_hand(action.card, table)
        case pb.Scrap():
            return _now(effect.then, table) - _loss_of(action, table)
    return 0


def _playing(name: str, table: Appraisal) -> float:
    card = table.known[name]
    if card.kind in UNITS:
        return -1 if _keeps_units_home(table) else table.worth(name) + 1
    is_free = any(effect.kind == cards.EFFECT_KIND_ACTIONS for effect in card.effects)
    draws = any(effect.kind == cards.EFFECT_KIND_DRAW for effect in card.effects)
    return table.worth(name) + 100 * is_free + 10 * (draws and table.own.actions > 1)


def _keeps_units_home(table: Appraisal) -> bool:
    """Deployed units don't count, which matters when a close match is about to end."""
    return table.cards_to_the_end <= 1 and -1 <= table.lead <= 1


def _taking(name: str, table: Appraisal, chance: Chance) -> float:
    counts = sorted(pile.count - (pile.card.name == name) for pile in table.view.supply)
    to_the_end, lead = sum(counts[:4]), table.lead + 1
    # Any card is a point, so even a poor one beats none.
    score = 0.1 + max(0, table.worth_adding(name)) * chance.between(100 - _WHIM, 100 + _WHIM) / 100
    if name not in table.owned_by_either:
        score *= _NOVELTY
    if to_the_end < table.cards_to_the_end:
        if not to_the_end:
            return 1e6 if lead > 0 else -1
        if to_the_end <= 3:
            score *= 1.5 if lead > 2 else 0.3
    return score


def _now(effects: Iterable[cards.Effect], table: Appraisal) -> float:
    """What effects are worth at this moment, when more attack or defence may change nothing."""
    own, other, total = table.own, table.other, 0.0
    for effect in effects:
        if effect.kind in (cards.EFFECT_KIND_ATTACK, cards.EFFECT_KIND_DEFENCE):
            is_attack = effect.kind == cards.EFFECT_KIND_ATTACK
            if is_attack:
                overrun = own.attack - other.defence
                change = _scraps(overrun + effect.amount) - _scraps(overrun)
            else:
                overrun = other.attack - own.defence
                change = _scraps(overrun) - _scraps(overrun - effect.amount)
            is_at_hand = is_attack == (table.view.active_seat == own.seat)
            total += change * (2 if is_at_hand and table.view.phase == pb.PHASE_ATTACK else 1.3)
        else:
            total += table.of_effects([effect])
    return total


def _scraps(overrun: int) -> int:
    return min(max(overrun, 0), _MAX_SCRAPS)


def _use_in_hand(name: str, table: Appraisal) -> float:
    is_reaction = table.known[name].kind == cards.CARD_KIND_REACTION
    return table.worth(name) * (0.2 if is_reaction else 1)


def _loss_of(scrap: pb.Scrap, table: Appraisal) -> float:
    own = table.own
    point = 4 if own.score <= 5 else 0.8
    if scrap.zone == pb.ZONE_DEPLOYED:
        return table.worth(scrap.card) + 1.5
    if scrap.zone == pb.ZONE_HAND:
        return table.worth_adding(scrap.card) + point
    everything = sum(table.worth_adding(each.card) * each.count for each in own.owned)
    in_sight = sum(map(table.worth_adding, [*own.hand, *own.deployed]))
    # A card from the deck isn't missed in the coming turn.
    return (everything - in_sight) / (own.deck_size + own.discard_size) + point - 0.3
