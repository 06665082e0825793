"""The bot under attack: the answer that is likely to lose least."""

from collections import defaultdict
from collections.abc import Sequence

from google.protobuf.message import Message

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.cards_pb2 import SUIT_DIAMONDS, SUIT_SPADES
from tablefold.bots.soldier_spy.beliefs import (
    BALLISTAS,
    FACES,
    PLAIN_STRENGTHS,
    Beliefs,
    Spot,
    rounded,
)
from tablefold.bots.soldier_spy.fights import (
    BALLISTA_WORTH,
    FACE_STRENGTH,
    Conditions,
    card_worth,
    cost_of_showing,
    duel_chance,
    is_duel,
    strength_of,
    worth,
)
from tablefold.engine.kit import Card

_COST_OF_AN_ANSWER = 0.5


def best_answer(beliefs: Beliefs, actions: Sequence[Message]) -> Message:
    attack, spots = beliefs.view.attacks[0], beliefs.spots
    target = spots[attack.target]
    # The second part of a split is resolved even if the first has killed its Club.
    attackers = [spots.get(handle) or beliefs.dead[handle] for handle in attack.attackers]

    def loss(action: Message) -> float:
        match action:
            case pb.Deflect():
                left = [each for each in attackers if each.handle != action.heart]
                return _loss(beliefs, left, target) + cost(action.jack)
            case pb.LendImmunity():
                lent = spots[action.king].view.immune_to
                return _loss(beliefs, attackers, target, lent=lent) + cost(action.king)
            case pb.Hide():
                adds = target.suit == SUIT_DIAMONDS
                shown = cost(target.handle if adds else action.ballista)
                return _loss(beliefs, attackers, spots[action.ballista], bonus=adds) + shown
        return _loss(beliefs, attackers, target)

    def cost(shown: int) -> float:
        return _COST_OF_AN_ANSWER + cost_of_showing(spots[shown], beliefs)

    return min(actions, key=lambda action: rounded(loss(action)))


def _loss(
    beliefs: Beliefs,
    attackers: list[Spot],
    target: Spot,
    *,
    lent: Sequence[int] = (),
    bonus: int = 0,
) -> float:
    """The worth that we are likely to lose, less the worth that the attacker is."""
    if not attackers:
        return 0
    attack, conditions, lead = beliefs.view.attacks[0], Conditions.of(beliefs.view), attackers[0]
    immune_to = [*target.view.immune_to, *lent]

    def worth_of(card: Card) -> float:
        return card_worth(card, lead.seat, beliefs)

    if is_duel(lead.suit, target.suit):
        wins = duel_chance(
            conditions.wagers,
            by_spade=lead.suit == SUIT_SPADES,
            lead_is_known=lead.card != 0,
            target_is_known=target.is_known_to(lead.seat),
        )
        dies = 0 if lead.suit in immune_to else wins
        can_kill = target.suit not in lead.view.immune_to
        prize = sum(worth_of(card) * p for card, p in beliefs.attacker_odds(lead))
        kills = can_kill * (1 - wins) * prize
    else:
        defence, kills = target.view.strength + bonus, 0
        totals: dict[int, float] = {0: 1}
        for spot in attackers:
            blows: dict[int, float] = defaultdict(float)
            for card, chance in beliefs.attacker_odds(spot):
                strength = strength_of(card, spot.suit, conditions)
                if conditions.underdogs and target.card in FACES and PLAIN_STRENGTHS[card] <= 3:
                    strength = FACE_STRENGTH
                shoots_well = attack.ballista != 0 and spot.suit == SUIT_DIAMONDS
                strength = attack.share or strength + shoots_well
                blows[0 if spot.suit in immune_to else strength] += chance
                if (
                    strength < defence
                    and not spot.view.dead
                    and target.suit not in spot.view.immune_to
                ):
                    kills += chance * worth_of(card)
            totals = _added(totals, blows)
        dies = sum(chance for total, chance in totals.items() if total >= defence)
    stake = worth(target, beliefs)
    return dies * stake + (1 - dies) * cost_of_showing(target, beliefs) - kills


def _added(one: dict[int, float], other: dict[int, float]) -> dict[int, float]:
    """The chance of each sum of two numbers, given the chances of each."""
    sums: dict[int, float] = defaultdict(float)
    for first, p in one.items():
        for second, q in other.items():
            sums[first + second] += p * q
    return sums


def save_ballista(seat: int, beliefs: Beliefs, actions: Sequence[Message]) -> Message:
    """With a Diamond that is worth less, if it is ours and somebody is left to shoot it."""
    spots = beliefs.spots
    ballista = spots[beliefs.view.attacks[0].target]
    diamonds = (spots[each.diamond] for each in actions if isinstance(each, pb.Sacrifice))
    cheapest = min(diamonds, key=lambda diamond: worth(diamond, beliefs))
    unit = (s for s in spots.values() if (s.seat, s.position) == (seat, ballista.position))
    has_crew = any(spot is not cheapest and spot.card not in BALLISTAS for spot in unit)
    if ballista.seat == seat and has_crew and worth(cheapest, beliefs) < BALLISTA_WORTH:
        return pb.Sacrifice(diamond=cheapest.handle)
    return pb.Pass()
