"""What cards are worth to one seat, judged from their numbers and effects, in about their price."""

from collections.abc import Iterable
from functools import cached_property

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb

UNITS = (cards.CARD_KIND_MECH, cards.CARD_KIND_VEHICLE, cards.CARD_KIND_INFANTRY)
_PLAYED = (cards.CARD_KIND_SUPPORT, cards.CARD_KIND_SUPPORT_ATTACK)

# For each point or card, once.
FOR_ITSELF = {
    cards.EFFECT_KIND_DRAW: 1.2,
    cards.EFFECT_KIND_ACTIONS: 0.8,
    cards.EFFECT_KIND_BUYS: 1.1,
    cards.EFFECT_KIND_RESOURCES: 1.1,
    cards.EFFECT_KIND_ATTACK: 0.9,
    cards.EFFECT_KIND_DEFENCE: 0.5,
    cards.EFFECT_KIND_LOWER_OVERRUN: 1.0,
    cards.EFFECT_KIND_GAIN: 1.5,
    cards.EFFECT_KIND_SCRAP: -1.7,
    cards.EFFECT_KIND_DISCARD: -0.6,
    cards.EFFECT_KIND_DAMAGE: -1.2,
    cards.EFFECT_KIND_RETURN: -2.2,
    cards.EFFECT_KIND_DEPLOY: 1.1,
    cards.EFFECT_KIND_BLOCK: 1.2,
}
TO_THE_OPPONENT = {
    cards.EFFECT_KIND_SCRAP: 2.0,
    cards.EFFECT_KIND_DISCARD: 1.4,
    cards.EFFECT_KIND_DAMAGE: 2.7,
    cards.EFFECT_KIND_RETURN: 2.2,
}
KIND_NEEDED = {
    cards.CONDITION_WITH_MECH: cards.CARD_KIND_MECH,
    cards.CONDITION_WITH_VEHICLE: cards.CARD_KIND_VEHICLE,
    cards.CONDITION_WITH_INFANTRY: cards.CARD_KIND_INFANTRY,
    cards.CONDITION_FACING_MECH: cards.CARD_KIND_MECH,
    cards.CONDITION_FACING_VEHICLE: cards.CARD_KIND_VEHICLE,
    cards.CONDITION_FACING_INFANTRY: cards.CARD_KIND_INFANTRY,
}
# A deployed unit's ability works turn after turn.
_LASTING = 1.4


class Appraisal:
    def __init__(self, seat: int, view: pb.View) -> None:
        self.view = view
        self.own, self.other = view.seats[seat - 1], view.seats[2 - seat]
        self._worths: dict[str, float] = {}

    @cached_property
    def known(self) -> dict[str, cards.Card]:
        return {pile.card.name: pile.card for pile in self.view.supply}

    @cached_property
    def owned_by_either(self) -> set[str]:
        return {each.card for seat in self.view.seats for each in seat.owned}

    @cached_property
    def _kinds_in_play(self) -> set[int]:
        return {card.kind for card in self.known.values()}

    def worth(self, name: str) -> float:
        if name not in self._worths:
            self._worths[name] = self._worth(self.known[name])
        return self._worths[name]

    def _worth(self, card: cards.Card) -> float:
        is_unanswered = cards.CARD_KIND_SUPPORT_ATTACK not in self._kinds_in_play
        if card.trigger == cards.TRIGGER_SUPPORT_ATTACK and is_unanswered:
            return 0
        if card.kind == cards.CARD_KIND_RESOURCE:
            return 2.2 * card.resources - 1.4
        if card.kind not in UNITS:
            return self.of_effects(card.effects)
        lasting = self.of_effects([*card.bonuses, *card.effects]) * _LASTING
        return 0.3 + card.attack + card.defence * self._point_of_defence + lasting

    @cached_property
    def _point_of_defence(self) -> float:
        """Dear while an overrun threatens, and cheap once there is plenty."""
        return min(0.9, max(0.3, 0.75 + 0.07 * (self.other.attack - self.own.defence)))

    def worth_adding(self, name: str) -> float:
        """Its worth, given what the deck already has plenty of."""
        card, worth = self.known[name], self.worth(name)
        if card.kind == cards.CARD_KIND_RESOURCE:
            return worth * min(1.6, max(0.6, 2.1 - 1.2 * self._resources_to_a_card))
        if card.kind in UNITS:
            return worth
        # A Reaction's trigger may not come while it is held.
        alike, share = (_PLAYED, 1) if card.kind in _PLAYED else ((card.kind,), 0.85)
        owned = sum(o.count for o in self.own.owned if self.known[o.card].kind in alike)
        return worth * share * 0.88**owned

    @cached_property
    def _resources_to_a_card(self) -> float:
        resources = sum(self.known[o.card].resources * o.count for o in self.own.owned)
        return resources / max(self.own.score, 8)

    def of_effects(self, effects: Iterable[cards.Effect]) -> float:
        return sum(map(self._of_effect, effects))

    def _of_effect(self, effect: cards.Effect) -> float:
        needed = (effect.only, effect.per, KIND_NEEDED.get(effect.condition))
        if any(kind and kind not in self._kinds_in_play for kind in needed):
            return 0
        if effect.kind == cards.EFFECT_KIND_CHOOSE:
            return max(self.of_effects(choice.effects) for choice in effect.choices) + 0.3
        each = (TO_THE_OPPONENT if effect.opponent else FOR_ITSELF)[effect.kind]
        each += 0.5 * effect.max_cost + 1.8 * effect.aimed + 1.0 * effect.from_discard
        each *= 0.75 if effect.only else 1
        each += self.of_effects(effect.then)
        if effect.optional:
            each = max(0, each * 0.85)
        times: float = effect.amount or 1
        if effect.per:
            times *= 1 + 0.5 * sum(self.known[n].kind == effect.per for n in self.own.deployed)
        return each * times * (0.45 if effect.condition else 1)
