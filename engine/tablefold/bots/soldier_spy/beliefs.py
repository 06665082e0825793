"""What each card on the table may be, judged from one view."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple, TypeAlias

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1 import cards_pb2
from tablefold.engine.kit import Card, cards_from, rank_of, standard_deck, suit_of

Odds: TypeAlias = tuple[tuple[Card, float], ...]
"""Cards and their chances, which add up to 1."""

_DECK = standard_deck()


def is_face(card: Card) -> bool:
    return rank_of(card) >= cards_pb2.RANK_JACK


def is_ballista(card: Card) -> bool:
    return rank_of(card) == cards_pb2.RANK_ACE


def role(card: Card) -> int:
    return 0 if is_ballista(card) else suit_of(card)


def plain_strength(card: Card) -> int:
    return 5 if is_ballista(card) else min(rank_of(card), 10)


class Clues(NamedTuple):
    """All that is known of a card. Equal clues give equal odds."""

    card: Card
    suit: int = 0
    face_chance: float = 0


class Spot(NamedTuple):
    seat: int
    position: int
    view: pb.CardView
    clues: Clues


class Beliefs:
    def __init__(self, view: pb.View) -> None:
        self.view = view
        self.spots: dict[int, Spot] = {}
        """The cards on the table, by handle."""
        for seat in view.seats:
            for unit in seat.units:
                self._read(seat.seat, unit)
        self._odds: dict[Clues, Odds] = {}

    def _read(self, seat: int, unit: pb.UnitView) -> None:
        views = list(unit.cards)
        cards = cards_from([each.card for each in views])
        suspects = [
            not card and not each.exchanged for card, each in zip(cards, views, strict=True)
        ]
        hides_a_face = unit.commanded and not any(map(is_face, cards))
        for card, each, suspect in zip(cards, views, suspects, strict=True):
            chance = 1 / sum(suspects) if hides_a_face and suspect else 0
            self.spots[each.handle] = Spot(
                seat, unit.position, each, Clues(card, each.suit, chance)
            )

    @cached_property
    def _unseen(self) -> list[Card]:
        view = self.view
        cards = Counter(_DECK * (1 if len(view.seats) <= 3 else 2))
        cards.subtract(cards_from([*view.cleared, *view.environment_seen]))
        cards.subtract(spot.clues.card for spot in self.spots.values())
        return [card for card in cards.elements() if role(card) != cards_pb2.SUIT_CLUBS]

    def odds(self, clues: Clues) -> Odds:
        if clues.card:
            return ((clues.card, 1.0),)
        if clues not in self._odds:
            cards = [card for card in self._unseen if not clues.suit or role(card) == clues.suit]
            faces = [card for card in cards if is_face(card)]
            others = [card for card in cards if not is_face(card)]
            chance = clues.face_chance if faces and others else bool(faces)
            self._odds[clues] = (
                *((card, chance / len(faces)) for card in faces),
                *((card, (1 - chance) / len(others)) for card in others),
            )
        return self._odds[clues]
