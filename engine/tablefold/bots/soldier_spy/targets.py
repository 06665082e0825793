"""The enemy's cards as targets: what guards each, and what an attack on it is likely to gain."""

from collections import Counter
from typing import NamedTuple

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.cards_pb2 import RANK_JACK, SUIT_DIAMONDS, SUIT_HEARTS, SUIT_SPADES
from tablefold.bots.soldier_spy.beliefs import BALLISTAS, FACES, KINGS, Beliefs
from tablefold.bots.soldier_spy.fights import (
    BALLISTA_STRENGTH,
    BALLISTA_WORTH,
    Assault,
    face_worth,
    fight,
    prospect,
)
from tablefold.engine.kit import Card, rank_of

_WORTH_OF_WINNING = 200
_CHANCE_PAST_HIDDEN_JACKS = 0.75


class Mark(NamedTuple):
    """All that is known of a target. An attack gains as much against any with the same mark."""

    seat: int
    card: Card
    suit: int
    face_chance: float
    immune_to: tuple[int, ...]
    may_borrow: tuple[int, ...]
    """The immunity of a King that has been seen in its unit."""
    may_hide: bool
    jacks: int
    """Those of its army that have been seen, and can still deflect."""


class Targets:
    def __init__(self, seat: int, beliefs: Beliefs, boldness: float) -> None:
        """`boldness` is the worth of any kill at all, which puts off a stalemate."""
        self._beliefs, self._boldness = beliefs, boldness
        rivals = {each: count for each, count in beliefs.commanders.items() if each != seat}
        is_last = sum(rivals.values()) == 1
        self._prizes = {
            s: _WORTH_OF_WINNING if is_last else face_worth(n) for s, n in rivals.items()
        }
        self.spots = [spot for spot in beliefs.spots.values() if spot.seat in rivals]
        known = [spot for spot in self.spots if spot.card]
        faces = Counter(spot.seat for spot in known if spot.card in FACES)
        self._hides_faces = {each for each, count in rivals.items() if faces[each] < count}
        self.jacks = Counter(
            s.seat for s in known if rank_of(s.card) == RANK_JACK and not s.view.tapped
        )
        kings = {(s.seat, s.position): tuple(s.view.immune_to) for s in known if s.card in KINGS}
        aces = Counter((s.seat, s.position) for s in known if s.card in BALLISTAS)
        is_storm = beliefs.view.effect == pb.EFFECT_STORM
        self.marks = {
            spot.handle: Mark(
                spot.seat,
                spot.card,
                spot.suit,
                spot.face_chance,
                tuple(spot.view.immune_to),
                () if spot.card in KINGS else kings.get((spot.seat, spot.position), ()),
                not is_storm and aces[spot.seat, spot.position] > (spot.card in BALLISTAS),
                self.jacks[spot.seat],
            )
            for spot in self.spots
        }

    def gain(self, assault: Assault, mark: Mark) -> float:
        """If the defender answers as well as it can be seen to. It is positive only for a kill."""
        if mark.jacks:
            assault = past_jacks(assault, mark.jacks)
            if not assault.fighters:
                return 0
        lead = assault.fighters[0]
        immune_to, known_as = mark.immune_to + mark.may_borrow, mark.suit if mark.card else None
        gain = 0.0
        for chance, cards in self._beliefs.cases(mark.card, mark.suit, mark.face_chance):
            kills, spoils, loss = prospect(assault, cards, immune_to, known_as)
            if cards[0] in FACES:
                spoils = kills * self._prizes[mark.seat]
                if (
                    lead.suit == SUIT_HEARTS
                    and not assault.is_shot
                    and mark.seat in self._hides_faces
                ):
                    spoils *= _CHANCE_PAST_HIDDEN_JACKS
            result = spoils + kills * self._boldness - loss
            if mark.may_hide and lead.suit != SUIT_SPADES:
                defence = BALLISTA_STRENGTH + (mark.suit == SUIT_DIAMONDS)
                breaks, loss = fight(assault, 0, defence, False, ())
                result = min(result, breaks * (BALLISTA_WORTH + self._boldness) - loss)
            gain += chance * result
        return gain


def past_jacks(assault: Assault, jacks: int) -> Assault:
    """What is left once they have deflected the strongest spells."""
    fighters = list(assault.fighters)
    casters = [each for each in fighters[assault.is_shot :] if each.suit == SUIT_HEARTS]
    for caster in sorted(casters, key=lambda each: -each.strength)[:jacks]:
        fighters.remove(caster)
    return assault._replace(fighters=tuple(fighters))
