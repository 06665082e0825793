"""The three decks, and the numbers on their cards."""

from typing import Final, TypeAlias

from tablefold.api.mad.v1 import mad_pb2 as pb

Card: TypeAlias = pb.Card.ValueType
Deck: TypeAlias = pb.Deck.ValueType

# M1
COPIES: Final[dict[Deck, dict[Card, int]]] = {
    pb.DECK_ATTACK: {pb.CARD_NUKE_1: 40, pb.CARD_NUKE_2: 20},
    pb.DECK_DEFENCE: {
        pb.CARD_SHELTER: 20,
        pb.CARD_ANTI_AIR: 30,
        pb.CARD_INTERCEPTOR: 10,
        pb.CARD_MULTI_AIR: 5,
    },
    pb.DECK_POWER_UP: {
        pb.CARD_DAMAGE_1: 15,
        pb.CARD_DAMAGE_2: 8,
        pb.CARD_SPEED_1: 15,
        pb.CARD_SPEED_2: 8,
        pb.CARD_EMP: 4,
    },
}
DECKS: Final = tuple(COPIES)
DECK_OF: Final = {card: deck for deck, copies in COPIES.items() for card in copies}

NUKES: Final = (pb.CARD_NUKE_1, pb.CARD_NUKE_2)
BOOSTS: Final = (pb.CARD_DAMAGE_1, pb.CARD_DAMAGE_2, pb.CARD_SPEED_1, pb.CARD_SPEED_2)
"""The power-ups that go on a nuke."""
DAMAGE: Final = {pb.CARD_NUKE_1: 1, pb.CARD_NUKE_2: 2, pb.CARD_DAMAGE_1: 1, pb.CARD_DAMAGE_2: 2}
SPEED: Final = {pb.CARD_SPEED_1: 1, pb.CARD_SPEED_2: 2}


def whole_deck(deck: Deck) -> list[Card]:
    return [card for card, copies in COPIES[deck].items() for _ in range(copies)]


def no_cards() -> dict[Deck, list[Card]]:
    return {deck: [] for deck in DECKS}
