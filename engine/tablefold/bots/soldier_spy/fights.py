"""What an attack is likely to gain, and what to wager in a duel."""

from functools import lru_cache
from typing import NamedTuple

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1 import cards_pb2
from tablefold.api.v1.cards_pb2 import SUIT_CLUBS, SUIT_DIAMONDS, SUIT_SPADES
from tablefold.bots.soldier_spy.beliefs import Beliefs, is_ballista, is_face, plain_strength, role
from tablefold.engine.kit import Card, rank_of, standard_deck, suit_of

FACE_WORTH = 30


class Fighter(NamedTuple):
    card: Card
    suit: int
    strength: int


class Assault(NamedTuple):
    """All that decides an attack but the target."""

    fighters: tuple[Fighter, ...]
    lead_is_shown: bool
    target_is_known: bool
    is_shot: bool
    underdogs: bool
    effect: int
    effect_suit: int
    boldness: float
    """The worth of any death at all, which puts off a stalemate."""


def worth(card: Card) -> float:
    return FACE_WORTH if is_face(card) else 1 + plain_strength(card) / 2


def is_duel(lead_suit: int, target_suit: int) -> bool:
    return SUIT_SPADES in (lead_suit, target_suit) and SUIT_CLUBS not in (lead_suit, target_suit)


def _is_immune(card: Card, suit: int) -> bool:
    return rank_of(card) == cards_pb2.RANK_KING and suit_of(card) == suit


def _defence(assault: Assault, card: Card) -> int:
    plain = plain_strength(card)
    if is_ballista(card):
        return plain
    if assault.effect == pb.EFFECT_ECLIPSE and not is_face(card):
        return 12 - plain
    if suit_of(card) != assault.effect_suit:
        return plain
    if assault.effect == pb.EFFECT_FATIGUE:
        return max(1, plain - 2)
    return plain + 3 if assault.effect == pb.EFFECT_RALLY and plain <= 5 else plain


def _gain(assault: Assault, target: Card) -> float:
    lead, prize = assault.fighters[0], worth(target) + assault.boldness
    if is_duel(lead.suit, role(target)):
        # A defender who knows both cards names the difference, and the attacker may not.
        wins = 0.02 if assault.lead_is_shown else 0.8 if assault.target_is_known else 0.55
        won = 0 if _is_immune(target, lead.suit) else prize
        lost = 0 if _is_immune(lead.card, role(target)) else worth(lead.card) - assault.boldness
        return wins * won - (1 - wins) * lost
    defence, total, gain = _defence(assault, target), 0, 0.0
    for card, suit, strength in assault.fighters:
        if assault.underdogs and is_face(target) and plain_strength(card) <= 3:
            strength = 10
        strength += assault.is_shot and suit == SUIT_DIAMONDS
        total += 0 if _is_immune(target, suit) else strength
        if strength < defence:
            gain -= worth(card) - assault.boldness
    return gain + (prize if total >= defence else 0)


@lru_cache(maxsize=4096)
def gains(assault: Assault) -> dict[Card, float]:
    """What it gains against each card that the target could be."""
    return {card: _gain(assault, card) for card in standard_deck()}


def best_wager(beliefs: Beliefs, allowed: list[int]) -> int:
    """The defender names the middle of what is likely, and the attacker what best beats that."""
    attack = beliefs.view.attacks[0]
    lead, target = beliefs.spots[attack.attackers[0]], beliefs.spots[attack.target]
    differences = [0.0] * 9
    for one, p in beliefs.odds(lead.clues):
        for other, q in beliefs.odds(target.clues):
            differences[abs(plain_strength(one) - plain_strength(other))] += p * q
    tie = lead.view.suit == SUIT_SPADES

    def attacker_wins(defender: int, attacker: int) -> float:
        chances = enumerate(differences)
        return sum(p for n, p in chances if abs(attacker - n) < abs(defender - n) + tie)

    if attack.wagers:
        return max(allowed, key=lambda ours: round(attacker_wins(attack.wagers[0], ours), 9))

    def at_worst(ours: int) -> float:
        return round(max(attacker_wins(ours, n) for n in (ours - 1, ours + 1) if n in allowed), 9)

    return min(allowed, key=at_worst)
