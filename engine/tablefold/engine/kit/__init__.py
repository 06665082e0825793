"""What several games need: playing cards, seats round a table, piles, and help with views."""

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
from tablefold.engine.kit.views import once_a_view, once_an_event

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
    "once_a_view",
    "once_an_event",
    "parse_cards",
    "rank_of",
    "redeal",
    "standard_deck",
    "suit_of",
    "top",
]
