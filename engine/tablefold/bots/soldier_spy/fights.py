"""What cards are worth, and how a fight is likely to end."""

from functools import lru_cache
from typing import NamedTuple

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.cards_pb2 import SUIT_CLUBS, SUIT_DIAMONDS, SUIT_SPADES
from tablefold.bots.soldier_spy.beliefs import (
    BALLISTAS,
    FACES,
    KINGS,
    PLAIN_STRENGTHS,
    ROLES,
    Beliefs,
    Spot,
    rounded,
)
from tablefold.engine.kit import Card, suit_of

FACE_STRENGTH = 10
BALLISTA_STRENGTH = 5
BALLISTA_WORTH = 4
_FACE_WORTHS = (0, 80, 40, 33, 30)
"""By how many its army has."""
_KILLER_WORTH = 8
_RISK_OF_BEING_SHOWN = 0.3


class Conditions(NamedTuple):
    """The options and the environment, as far as they change a fight."""

    wagers: int
    underdogs: bool
    effect: int
    effect_suit: int

    @classmethod
    def of(cls, view: pb.View) -> "Conditions":
        # A match from rules version 1 has no option for its wagers.
        wagers = view.config.wagers or pb.WAGERS_DISTINCT
        return cls(wagers, view.config.underdogs, view.effect, view.environment.suit)


class Fighter(NamedTuple):
    card: Card
    suit: int
    strength: int
    worth: float
    immune_to: tuple[int, ...]


class Assault(NamedTuple):
    """All that decides an attack but the target."""

    fighters: tuple[Fighter, ...]
    is_shot: bool
    share: int
    lead_is_known: bool
    conditions: Conditions


class Prospect(NamedTuple):
    kill_chance: float
    spoils: float
    """The worth that is likely to be killed, face cards aside."""
    loss: float


def face_worth(commanders: int) -> float:
    return _FACE_WORTHS[min(commanders, len(_FACE_WORTHS) - 1)]


def plain_worth(card: Card, wagers: int) -> float:
    """For any but a face card. Those that can kill one by themselves are worth most."""
    if card in BALLISTAS:
        return BALLISTA_WORTH
    never_loses = ROLES[card] == SUIT_SPADES and wagers == pb.WAGERS_OPEN
    strength = PLAIN_STRENGTHS[card]
    return _KILLER_WORTH if never_loses or strength == FACE_STRENGTH else 1 + strength / 2


def card_worth(card: Card, seat: int, beliefs: Beliefs) -> float:
    if card in FACES:
        return face_worth(beliefs.commanders[seat])
    return plain_worth(card, beliefs.view.config.wagers)


def worth(spot: Spot, beliefs: Beliefs) -> float:
    """For a card that is known."""
    return card_worth(spot.card, spot.seat, beliefs)


def cost_of_showing(spot: Spot, beliefs: Beliefs) -> float:
    """A face card is safest while nobody knows which of its unit it is."""
    if spot.card not in FACES or spot.view.shown:
        return 0
    return _RISK_OF_BEING_SHOWN * worth(spot, beliefs) * (1 - 1 / spot.suspects)


def is_duel(lead_suit: int, target_suit: int) -> bool:
    return SUIT_SPADES in (lead_suit, target_suit) and SUIT_CLUBS not in (lead_suit, target_suit)


def duel_chance(
    wagers: int, *, by_spade: bool, lead_is_known: bool, target_is_known: bool
) -> float:
    """The attacker's. Whoever knows both cards names the difference; the fractions are guesses."""
    if by_spade and wagers == pb.WAGERS_OPEN:
        return 1
    if by_spade and wagers == pb.WAGERS_SEALED:
        return 1 if target_is_known else 0.25 if lead_is_known else 0.6
    if lead_is_known:
        return 0
    return 0.75 if target_is_known else 0.55 if by_spade else 0.45


def strength_of(card: Card, suit: int, conditions: Conditions) -> int:
    """`suit` is the one that it fights as, which for an exposed Spade is Clubs."""
    plain, effect = PLAIN_STRENGTHS[card], conditions.effect
    if card in BALLISTAS:
        return plain
    if effect == pb.EFFECT_ECLIPSE and card not in FACES:
        return 12 - plain
    if suit != conditions.effect_suit:
        return plain
    if effect == pb.EFFECT_FATIGUE:
        return max(1, plain - 2)
    return plain + 3 if effect == pb.EFFECT_RALLY and plain <= 5 else plain


def blow(assault: Assault, fighter: Fighter, at_a_face: bool) -> int:
    """The Strength that one attacker fights with."""
    if assault.share:
        return assault.share
    is_underdog = assault.conditions.underdogs and at_a_face and PLAIN_STRENGTHS[fighter.card] <= 3
    shoots_well = assault.is_shot and fighter.suit == SUIT_DIAMONDS
    return (FACE_STRENGTH if is_underdog else fighter.strength) + shoots_well


def fight(
    assault: Assault, suit: int, defence: int, is_face: bool, immune_to: tuple[int, ...]
) -> tuple[bool, float]:
    """By Strength: whether the defender dies, and the worth of the attackers that do."""
    total, loss = 0, 0.0
    for fighter in assault.fighters:
        strength = blow(assault, fighter, is_face)
        if fighter.suit not in immune_to:
            total += strength
        if strength < defence and suit not in fighter.immune_to:
            loss += fighter.worth
    return total >= defence, loss


@lru_cache(maxsize=8192)
def prospect(
    assault: Assault, cards: tuple[Card, ...], immune_to: tuple[int, ...], known_as: int | None
) -> Prospect:
    """Against one of these cards. `known_as` is the suit that it fights as, if it is known."""
    lead, conditions = assault.fighters[0], assault.conditions
    duel = duel_chance(
        conditions.wagers,
        by_spade=lead.suit == SUIT_SPADES,
        lead_is_known=assault.lead_is_known,
        target_is_known=known_as is not None,
    )
    kills = spoils = losses = 0.0
    for card in cards:
        suit = ROLES[card] if known_as is None else known_as
        is_fresh_king = known_as is None and card in KINGS
        immunities = (*immune_to, suit_of(card)) if is_fresh_king else immune_to
        if is_duel(lead.suit, suit):
            kill = 0 if lead.suit in immunities else duel
            loss = 0 if suit in lead.immune_to else (1 - duel) * lead.worth
        else:
            defence = strength_of(card, suit, conditions)
            kill, loss = fight(assault, suit, defence, card in FACES, immunities)
        kills, losses = kills + kill, losses + loss
        if kill and card not in FACES:
            spoils += kill * plain_worth(card, conditions.wagers)
    return Prospect(*(rounded(each / len(cards)) for each in (kills, spoils, losses)))
