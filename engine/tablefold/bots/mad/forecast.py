"""When each nuke will hit, and each country fall. It is all public, and time is in rounds."""

from functools import cache
from typing import NamedTuple

from tablefold.api.mad.v1 import mad_pb2 as pb

BASE_SPEED = 2
APPROACH_DISTANCE = 5

# Defences stop the rest.
_GETS_THROUGH = 0.85
# Of the nukes that have yet to be fired: a usual flight, and what one rival lands in a round.
_FLIGHT_ROUNDS = 7
_DAMAGE_A_ROUND = 1.5


@cache
def moves_to_hit(distance: int, speed: int, jam: int = 0) -> int:
    """M8, M18"""
    if distance <= 0:
        return 0
    if jam:
        return 1 + moves_to_hit(distance - (jam == pb.JAM_SLOWED), speed)
    steps = speed if distance > APPROACH_DISTANCE else (speed + 1) // 2
    return 1 + moves_to_hit(distance - steps, speed)


class Hit(NamedTuple):
    due: float
    damage: int
    sender: int


class Forecast:
    def __init__(self, view: pb.View) -> None:
        self.players, self._active = len(view.seats), view.active_seat
        self.living = {each.seat: each for each in view.seats if not each.out}
        self.incoming: dict[int, list[Hit]] = {seat: [] for seat in self.living}
        """Soonest first."""
        for nuke in view.nukes:
            sender = nuke.sender
            hit = Hit(self.due(sender, nuke.moves_left), nuke.damage, sender)
            self.incoming[nuke.target].append(hit)
        for hits in self.incoming.values():
            hits.sort()
        self.lasts = {seat: self._lifetime(each) for seat, each in self.living.items()}
        """How long each country has left."""

    def due(self, sender: int, moves: int) -> float:
        """When a sender's nukes will have made that many more moves."""
        turns_to_next = (sender - self._active - 1) % self.players + 1
        return moves and moves - 1 + turns_to_next / self.players

    def fired(self, sender: int, target: int) -> int:
        """How many nukes are on that route."""
        return sum(hit.sender == sender for hit in self.incoming[target])

    def is_beyond_saving(self, seat: int, due: float) -> bool:
        """Whether so much lands on it before then that one more nuke can't matter."""
        sooner = sum(hit.damage for hit in self.incoming[seat] if hit.due < due)
        return sooner >= 2 * self.living[seat].health + 6

    def _lifetime(self, country: pb.SeatView) -> float:
        strength, has_reagan = country.health + country.has_shelter, country.has_reagan
        due = taken = 0.0
        largest = 0
        for due, damage, _ in self.incoming[country.seat]:
            if has_reagan and damage > largest:
                damage, largest = largest, damage
            taken += damage * _GETS_THROUGH
            if taken >= strength:
                return due
        fire = _DAMAGE_A_ROUND * max(1, len(self.living) - 1)
        return max(due, _FLIGHT_ROUNDS) + (strength - taken) / fire
