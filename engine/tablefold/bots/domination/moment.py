"""What an effect would do for one seat right now. One that would do nothing is worth nothing."""

from collections.abc import Iterable
from functools import cached_property

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.bots.domination.appraisal import (
    FOR_ITSELF,
    KIND_NEEDED,
    TO_THE_OPPONENT,
    UNITS,
    Appraisal,
)

_MAX_SCRAPS = 3
# A bonus that changes nothing yet is worth having for free, but never worth a card.
_TRIFLE = 0.1
_NEVER = 1000.0
_BONUSES = (
    cards.EFFECT_KIND_ACTIONS,
    cards.EFFECT_KIND_BUYS,
    cards.EFFECT_KIND_RESOURCES,
    cards.EFFECT_KIND_ATTACK,
    cards.EFFECT_KIND_DEFENCE,
    cards.EFFECT_KIND_LOWER_OVERRUN,
)
_WITH = (cards.CONDITION_WITH_MECH, cards.CONDITION_WITH_VEHICLE, cards.CONDITION_WITH_INFANTRY)


class Moment(Appraisal):
    def gain_from(self, effects: Iterable[cards.Effect], *, is_paid_for: bool = False) -> float:
        return sum(self._gain(effect, is_paid_for) for effect in effects if self._holds(effect))

    def _holds(self, effect: cards.Effect) -> bool:
        own, other, condition = self.own, self.other, effect.condition
        if condition == cards.CONDITION_OUTNUMBERED:
            return len(own.deployed) < len(other.deployed)
        if condition == cards.CONDITION_SMALLER_DECK:
            return _deck_of(own) < _deck_of(other)
        army = own if condition in _WITH else other
        return not condition or bool(self._of_kind(army.deployed, KIND_NEEDED[condition]))

    def _of_kind(self, names: Iterable[str], kind: int) -> list[str]:
        return [name for name in names if not kind or self.known[name].kind == kind]

    def _gain(self, effect: cards.Effect, is_paid_for: bool) -> float:
        own, kind, amount = self.own, effect.kind, effect.amount
        if effect.per:
            amount *= len(self._of_kind(own.deployed, effect.per))
        if effect.opponent:
            return self._harm(effect)
        match kind:
            case cards.EFFECT_KIND_CHOOSE:
                return max(self.gain_from(choice.effects) for choice in effect.choices)
            case cards.EFFECT_KIND_BLOCK:
                return FOR_ITSELF[kind]
            case cards.EFFECT_KIND_DRAW:
                return FOR_ITSELF[kind] * min(amount, own.deck_size + own.discard_size)
            case _ if kind in _BONUSES:
                trifle = _TRIFLE * bool(amount) * (not is_paid_for)
                return self._of_bonus(kind, amount) or trifle
        picks = sorted(self._picks(effect), reverse=True)[:amount]
        may_stop = effect.optional or kind in (cards.EFFECT_KIND_GAIN, cards.EFFECT_KIND_DEPLOY)
        return sum(max(0, pick) for pick in picks) if may_stop else sum(picks)

    def _picks(self, effect: cards.Effect) -> list[float]:
        """What each of its own cards that the effect could move would bring, all told."""
        own, then = self.own, self.gain_from(effect.then, is_paid_for=True)
        match effect.kind:
            case cards.EFFECT_KIND_GAIN:
                return [
                    then + self.point + max(0, self.worth_adding(pile.card.name))
                    for pile in self.view.supply
                    if pile.card.cost <= effect.max_cost
                    and effect.only in (pile.card.kind, cards.CARD_KIND_UNSPECIFIED)
                    and pile.count
                    and not self.loses_by_taking(pile.card.name)
                    for _ in range(min(pile.count, effect.amount))
                ]
            case cards.EFFECT_KIND_DEPLOY:
                held = self._of_kind(own.discard if effect.from_discard else own.hand, effect.only)
                return [then + self.of_deploying(n) for n in held if self.known[n].kind in UNITS]
            case cards.EFFECT_KIND_DISCARD:
                return [then - self.use_in_hand(name) for name in own.hand]
            case cards.EFFECT_KIND_SCRAP:
                return [then - self.loss_of(pb.ZONE_HAND, name) for name in own.hand]
        return [then - self.worth(name) for name in self._of_kind(own.deployed, effect.only)]

    def _harm(self, effect: cards.Effect) -> float:
        other, each = self.other, TO_THE_OPPONENT[effect.kind] + 1.8 * effect.aimed
        if self._is_blocked:
            return 0
        if effect.kind == cards.EFFECT_KIND_SCRAP:
            targets, each = min(other.scraps_left, len(other.deployed) + other.score), self._scrap
        elif effect.kind == cards.EFFECT_KIND_DISCARD:
            targets = other.hand_size
        else:
            targets = len(self._of_kind(other.deployed, effect.only))
        return (each + self.gain_from(effect.then)) * min(effect.amount, targets)

    @cached_property
    def _is_blocked(self) -> bool:
        used = (self.known[name] for name in self.other.set_aside)
        return any(e.kind == cards.EFFECT_KIND_BLOCK for card in used for e in card.effects)

    def _of_bonus(self, kind: cards.EffectKind.ValueType, amount: int) -> float:
        own, other = self.own, self.other
        if kind == cards.EFFECT_KIND_ATTACK:
            harm = _scraps(own.attack + amount, other) - _scraps(own.attack, other)
            harm += bool(other.deployed) and own.attack <= 1 < own.attack + amount
            return harm * self._weight_of_a_scrap(own)
        if kind in (cards.EFFECT_KIND_DEFENCE, cards.EFFECT_KIND_LOWER_OVERRUN):
            before = _scraps(other.attack, own)
            after = _scraps(other.attack - amount, own)
            saved = before - after if kind == cards.EFFECT_KIND_DEFENCE else min(before, amount)
            return saved * self._weight_of_a_scrap(other)
        held = [self.known[name] for name in own.hand]
        if kind == cards.EFFECT_KIND_RESOURCES:
            dearest = max((pile.card.cost for pile in self.view.supply if pile.count), default=0)
            wanted = dearest * own.buys - own.resources - sum(card.resources for card in held)
            amount = min(amount, max(0, wanted))
        elif kind == cards.EFFECT_KIND_ACTIONS:
            idle = (cards.CARD_KIND_RESOURCE, cards.CARD_KIND_REACTION)
            amount = min(amount, max(0, sum(card.kind not in idle for card in held) - own.actions))
            return 2.0 * amount
        return FOR_ITSELF[kind] * amount

    def _weight_of_a_scrap(self, attacker: pb.SeatView) -> float:
        """Less in a later attack, by when the armies will have changed."""
        view = self.view
        is_at_hand = view.phase == pb.PHASE_ATTACK and view.active_seat == attacker.seat
        return self._scrap if is_at_hand else 1.3 * (not self.is_last_turn)

    @property
    def _scrap(self) -> float:
        return self.point + 1.2

    # What its own cards cost to lose

    def use_in_hand(self, name: str) -> float:
        is_reaction = self.known[name].kind == cards.CARD_KIND_REACTION
        return max(_TRIFLE, self.worth(name) * (0.2 if is_reaction else 1))

    def loss_of(self, zone: pb.Zone.ValueType, name: str) -> float:
        own = self.own
        point = _NEVER if own.score == 1 else max(self.point, 4 if own.score <= 5 else 0)
        if zone == pb.ZONE_DEPLOYED:
            return self.worth(name) + 1.5
        if zone == pb.ZONE_HAND:
            return max(0, self.worth_adding(name)) + point
        everything = sum(self.worth_adding(each.card) * each.count for each in own.owned)
        in_sight = sum(map(self.worth_adding, [*own.hand, *own.deployed]))
        # A card from the deck isn't missed in the coming turn.
        return (everything - in_sight) / (own.deck_size + own.discard_size) + point - 0.3

    # The end of the match

    @cached_property
    def is_last_turn(self) -> bool:
        is_over = self.view.turn == self.view.max_turns or not self.other.score
        return is_over or not self.cards_to_the_end()

    @property
    def point(self) -> float:
        """What a card adds just by being in the deck, which in the last turn is all that counts."""
        return 20 if self.is_last_turn else 0.8

    @property
    def lead(self) -> int:
        return self.own.score - self.other.score

    @cached_property
    def _counts(self) -> dict[str, int]:
        return {pile.card.name: pile.count for pile in self.view.supply}

    def cards_to_the_end(self, taken: str = "") -> int:
        """How many more must leave the Supply for four piles to be empty."""
        return sum(sorted(count - (name == taken) for name, count in self._counts.items())[:4])

    def of_deploying(self, name: str) -> float:
        """Deployed units don't count, which matters when a close match is about to end."""
        is_close = self.cards_to_the_end() <= 1 and -1 <= self.lead <= 1
        if is_close or self.is_last_turn or self.own.score == 1:
            return -1
        return max(_TRIFLE, self.worth(name))

    def loses_by_taking(self, name: str) -> bool:
        """It would empty the fourth pile, and not win."""
        if self.is_last_turn or self._counts[name] > 1 or self.cards_to_the_end(name):
            return False
        own, other = self.own, self.other
        # In the opponent's turn, they have yet to buy.
        theirs = other.score + other.buys * (self.view.active_seat == other.seat)
        return (own.score + 1, len(own.deployed)) <= (theirs, len(other.deployed))


def _deck_of(seat: pb.SeatView) -> int:
    return seat.deck_size + seat.discard_size + seat.hand_size


def _scraps(attack: int, defender: pb.SeatView) -> int:
    return max(0, min(attack - defender.defence, _MAX_SCRAPS) - defender.lower_overrun)
