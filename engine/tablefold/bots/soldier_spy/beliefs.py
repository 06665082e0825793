"""What each card on the table may be, judged from one view."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.cards_pb2 import RANK_ACE, RANK_JACK, RANK_KING, SUIT_CLUBS, SUIT_SPADES
from tablefold.engine.kit import Card, cards_from, rank_of, standard_deck, suit_of

_DECK = standard_deck()
FACES = frozenset(card for card in _DECK if rank_of(card) >= RANK_JACK)
KINGS = frozenset(card for card in _DECK if rank_of(card) == RANK_KING)
BALLISTAS = frozenset(card for card in _DECK if rank_of(card) == RANK_ACE)
ROLES = {card: 0 if card in BALLISTAS else suit_of(card) for card in _DECK}
PLAIN_STRENGTHS = {card: 5 if card in BALLISTAS else min(rank_of(card), 10) for card in _DECK}


class Spot(Struct, frozen=True):
    """A card on the table."""

    handle: int
    seat: int
    position: int
    card: Card
    """Zero if it is not known."""
    suit: int
    face_chance: float
    suspects: int
    """How many cards of its unit could be the face card, for all that has been shown."""
    view: pb.CardView

    def is_known_to(self, seat: int) -> bool:
        """Whether that seat can tell its Strength."""
        is_given_away = self.face_chance == 1 and self.suspects == 1
        return self.view.shown or is_given_away or seat in self.view.seen_by


class Pool(NamedTuple):
    """The cards that an unknown one could be."""

    faces: tuple[Card, ...]
    others: tuple[Card, ...]


class Beliefs:
    def __init__(self, view: pb.View) -> None:
        self.view = view
        self.spots: dict[int, Spot] = {}
        """The living, by handle."""
        self.commanders = {seat.seat: seat.commanders for seat in view.seats if not seat.resigned}
        self.dead: dict[int, Spot] = {}
        self._pools: dict[int, Pool] = {}
        for seat in view.seats:
            for unit in seat.units:
                self._read(seat.seat, unit)

    def _read(self, seat: int, unit: pb.UnitView) -> None:
        views, position = unit.cards[:], unit.position
        cards = cards_from([each.card for each in views])
        is_suspect = [not (each.shown or each.exchanged) for each in views]
        unknown = [suspect and not card for suspect, card in zip(is_suspect, cards, strict=True)]
        chance = 1 / sum(unknown) if unit.commanded and FACES.isdisjoint(cards) else 0
        for card, each, may_be_it in zip(cards, views, unknown, strict=True):
            face_chance = chance if may_be_it else card in FACES
            (self.dead if each.dead else self.spots)[each.handle] = Spot(
                each.handle, seat, position, card, each.suit, face_chance, sum(is_suspect), each
            )

    @cached_property
    def _unseen(self) -> list[Card]:
        view = self.view
        cards = Counter(_DECK * (1 if len(view.seats) <= 3 else 2))
        cards.subtract(cards_from([*view.cleared, *view.environment_seen]))
        cards.subtract(spot.card for spot in (self.spots | self.dead).values())
        return [card for card in cards.elements() if ROLES[card] != SUIT_CLUBS]

    def pool(self, suit: int) -> Pool:
        """For a card that is known to be of this suit, or with zero of any."""
        if suit not in self._pools:
            cards = [card for card in self._unseen if not suit or ROLES[card] == suit]
            faces = tuple(card for card in cards if card in FACES)
            self._pools[suit] = Pool(faces, tuple(card for card in cards if card not in FACES))
        return self._pools[suit]

    def cases(
        self, card: Card, suit: int, face_chance: float
    ) -> list[tuple[float, tuple[Card, ...]]]:
        """That it is a face card, and that it is not: each with its chance and its cards."""
        if card:
            return [(1, (card,))]
        faces, others = self.pool(suit)
        chance = face_chance if faces and others else bool(faces)
        return [(p, cards) for p, cards in ((chance, faces), (1 - chance, others)) if p and cards]

    def odds(self, spot: Spot) -> list[tuple[Card, float]]:
        """Each card that it could be, with its chance."""
        cases = self.cases(spot.card, spot.suit, spot.face_chance)
        return [(card, p / len(cards)) for p, cards in cases for card in cards]

    def attacker_odds(self, attacker: Spot) -> list[tuple[Card, float]]:
        """Players attack with their stronger cards, but a Spade's Strength counts for little."""
        odds = self.odds(attacker)
        if attacker.suit == SUIT_SPADES:
            return odds
        weights = [(card, chance * PLAIN_STRENGTHS[card]) for card, chance in odds]
        total = sum(weight for _, weight in weights)
        return [(card, weight / total) for card, weight in weights]

    def lead_in_the_count(self, seat: int) -> float:
        """How far a seat's cards are likely to outweigh those of its best rival."""
        counts = {each: 0.0 for each, commanders in self.commanders.items() if commanders}
        for spot in self.spots.values():
            if spot.seat in counts:
                counts[spot.seat] += sum(PLAIN_STRENGTHS[card] * p for card, p in self.odds(spot))
        return rounded(counts.pop(seat, 0) - max(counts.values(), default=0))


def rounded(number: float) -> float:
    """Python versions sum floats differently, and a bot must choose alike on all of them."""
    return round(number, 9)
