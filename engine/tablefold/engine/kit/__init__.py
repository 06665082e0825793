"""What several games need: playing cards, seats round a table, and piles."""

from tablefold.engine.kit.cards import (
    JOKER,
    Card,
    card_message,
    card_messages,
    card_name,
    cards_from,
    parse_cards,
    rank_of,
    standard_deck,
    suit_of,
)
from tablefold.engine.kit.piles import holds, redeal, top
from tablefold.engine.kit.seats import going_left, left_of

__all__ = [
    "JOKER",
    "Card",
    "card_message",
    "card_messages",
    "card_name",
    "cards_from",
    "going_left",
    "holds",
    "left_of",
    "parse_cards",
    "rank_of",
    "redeal",
    "standard_deck",
    "suit_of",
    "top",
]
