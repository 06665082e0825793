"""What each use of a card is worth, in points of health that it deals or saves in time."""

from math import comb

from google.protobuf.message import Message

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.bots.mad.forecast import BASE_SPEED, Forecast, moves_to_hit

_DAMAGE = {pb.CARD_NUKE_1: 1, pb.CARD_NUKE_2: 2, pb.CARD_DAMAGE_1: 1, pb.CARD_DAMAGE_2: 2}
_SPEED = {pb.CARD_SPEED_1: 1, pb.CARD_SPEED_2: 2}
_COUNTRIES = ("", "usa", "europe", "russia", "china", "israel")
_EMP_REACH = 5

# A point of damage loses this much of its worth for each round that it comes too late.
_FADING = 0.7
_LEAST_BITE = 0.1
# A point of damage that lands one round sooner, or later.
_A_ROUND = 0.2
_A_LOST_TURN = 2.5
# A point that it saves, against one that it deals.
_OWN_HEALTH = 2.5
_ALLYS_HEALTH = 0.4
_A_FATAL_HIT = 6
_NOT_YET = 0.85
_A_FRESH_CARD = 0.05
# It prefers the enemy that will last longest, by this much for each round.
_LEADER = 0.05


def _odds(config: pb.Config) -> float:
    """That a defence succeeds: each die has two faces that hit and four that miss."""
    rolls = config.defence_rolls
    hits = range(config.defence_hits, rolls + 1)
    return sum(comb(rolls, hit) << (rolls - hit) for hit in hits) / pow(3.0, rolls)


class Appraisal:
    """The table as the active seat sizes it up."""

    def __init__(self, seat: int, view: pb.View, forecast: Forecast) -> None:
        self._seat, self._view, self._forecast = seat, view, forecast
        self._own = own = view.seats[seat - 1]
        self._odds = _odds(view.config)
        self._nukes = {nuke.nuke: nuke for nuke in view.nukes}
        self._enemies = forecast.living.keys() - {seat, *own.allies}

    def nukes_to_draw(self) -> int:
        """One for each of two enemies at most, as a hand with more has too few defences."""
        return min(len(self._enemies), 2) - self._own.attack_cards

    def worth(self, action: Message) -> float:
        match action:
            case pb.Launch():
                moves = self._flight_to(action.target)
                # A nuke is a little better than a power-up, as it can take two of those.
                return (_DAMAGE[action.card] + 0.1) * self._bite(action.target, moves)
            case pb.PowerUp():
                return self._power_up(action.card, self._nukes[action.nuke])
            case pb.PlayEmp():
                return self._emp(action.target)
            case pb.BuildShelter():
                hits = self._forecast.incoming[self._seat]
                if hits and hits[0].due <= 1:
                    return self._own_health(hits[0].damage) * ((hits[0].damage + 1) // 2)
                return 0.5
            case pb.FireAntiAir():
                return self._saving(self._nukes[action.nuke])
            case pb.Intercept() if saving := self._saving(nuke := self._nukes[action.nuke]):
                return saving + self._odds * _DAMAGE[nuke.cards[0]] * (nuke.sender in self._enemies)
            case pb.AimMultiAir() if self._saving(self._nukes[action.nuke]):
                return sum(self._saving(nuke) for nuke in self._nukes.values() if nuke.in_range)
            case pb.Discard() if self._is_surplus(action.card):
                return _A_FRESH_CARD
        return 0

    def _flight_to(self, target: int) -> int:
        first, second = sorted((self._own.country, self._forecast.living[target].country))
        blips = getattr(self._view.config.routes, f"{_COUNTRIES[first]}_{_COUNTRIES[second]}")
        return moves_to_hit(blips - 1, BASE_SPEED)

    def _bite(self, target: int, moves: int) -> float:
        """About 1 for a point of damage that reaches an enemy while both still stand."""
        if target not in self._enemies or self._forecast.is_beyond_saving(target, moves):
            return 0
        lasts = self._forecast.lasts
        late = moves - min(lasts[target], lasts[self._seat])
        behind = max(lasts[enemy] for enemy in self._enemies) - lasts[target]
        return max(_LEAST_BITE, pow(_FADING, max(0, late))) / (1 + _LEADER * behind)

    def _power_up(self, card: pb.Card.ValueType, nuke: pb.NukeView) -> float:
        before = self._bite(nuke.target, nuke.moves_left)
        if card in _DAMAGE:
            # Of two nukes that are in time, the sooner is the better.
            return _DAMAGE[card] * before * (1 - nuke.moves_left / 1000)
        moves = moves_to_hit(nuke.distance, nuke.speed + _SPEED[card], nuke.jam)
        after = self._bite(nuke.target, moves)
        return nuke.damage * (after - before + after * _A_ROUND * (nuke.moves_left - moves))

    def _emp(self, target: int) -> float:
        """The enemy loses a turn, but the nukes that are closing on it are held up too."""
        if target not in self._enemies:
            return 0
        worth = _A_LOST_TURN * self._bite(target, self._flight_to(target))
        for nuke in self._nukes.values():
            away = nuke.route - nuke.distance if nuke.sender == target else nuke.distance
            is_near = target in (nuke.sender, nuke.target) and away <= _EMP_REACH
            jam = max(nuke.jam, pb.JAM_STOPPED if is_near else pb.JAM_SLOWED)
            delay = moves_to_hit(nuke.distance, nuke.speed, jam) - nuke.moves_left
            if nuke.target == self._seat:
                worth += delay * nuke.damage * _A_ROUND
            elif nuke.target in self._enemies:
                worth -= delay * nuke.damage * _A_ROUND / len(self._enemies)
        return worth

    def _own_health(self, damage: int) -> float:
        return _A_FATAL_HIT if damage >= self._own.health else _OWN_HEALTH

    def _saving(self, nuke: pb.NukeView) -> float:
        """What a roll against this nuke is worth."""
        if nuke.target in self._enemies or nuke.sender == self._seat:
            return 0
        if nuke.target != self._seat:
            return self._odds * nuke.damage * _ALLYS_HEALTH
        # There will be another turn to fire at one that is two moves off.
        urgency = 1 if nuke.moves_left <= 1 else _NOT_YET
        return self._odds * nuke.damage * self._own_health(nuke.damage) * urgency

    def _is_surplus(self, card: pb.Card.ValueType) -> bool:
        """With a use to spare, it makes room for something better."""
        if card in _SPEED:
            return True
        copies = list(self._own.hand).count(card)
        if card == pb.CARD_ANTI_AIR:
            return not any(hit.due <= 3 for hit in self._forecast.incoming[self._seat])
        return card == pb.CARD_SHELTER and copies > 2
