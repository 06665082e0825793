"""The attacks that a card could lead: alone, joined by others, split, or to draw out a Jack."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.cards_pb2 import SUIT_CLUBS, SUIT_DIAMONDS, SUIT_HEARTS
from tablefold.bots.soldier_spy.beliefs import BALLISTAS, FACES, Beliefs, Spot, rounded
from tablefold.bots.soldier_spy.fights import (
    FACE_STRENGTH,
    Assault,
    Conditions,
    Fighter,
    cost_of_showing,
    fight,
    is_duel,
    worth,
)
from tablefold.bots.soldier_spy.targets import Mark, Targets, past_jacks

_WORTH_OF_AN_ACTION = 3
_MOST_IN_A_TEAM = 4
_TARGETS_FOR_A_TEAM = 3
_BOLDNESS = (0, 4, 30)
"""By the turns that have passed with no death."""


class Strike(NamedTuple):
    gain: float
    team: tuple[Spot, ...]
    ballista: int
    target: Spot
    split_target: int = 0
    split_share: int = 0

    @property
    def stage(self) -> int:
        if self.ballista:
            return pb.STAGE_SHOTS
        has_spell = any(spot.suit == SUIT_HEARTS for spot in self.team)
        return pb.STAGE_SPELLS if has_spell else pb.STAGE_HAND_TO_HAND


def best_of(strikes: Iterable[Strike | None]) -> Strike | None:
    """Of those that are worth making."""
    worthwhile = (strike for strike in strikes if strike and strike.gain > 0)
    return max(worthwhile, key=lambda strike: strike.gain, default=None)


class Strikes:
    def __init__(self, seat: int, beliefs: Beliefs) -> None:
        self._beliefs, self._view = beliefs, beliefs.view
        view, units = self._view, self._view.seats[seat - 1].units
        self._conditions = Conditions.of(view)
        # Whoever would lose the count must kill something before a stalemate.
        is_pressed = view.quiet_turns and not beliefs.dead and beliefs.lead_in_the_count(seat) <= 0
        self._boldness = _BOLDNESS[min(view.quiet_turns, 2)] if is_pressed else 0
        self.targets = Targets(seat, beliefs, self._boldness)
        # Of equal targets the first is taken, and the next to move is the greatest threat.
        order = list(view.order)
        self._enemies = sorted(
            (spot for spot in self.targets.spots if not spot.view.attacked_by_facing_heart),
            key=lambda spot: (order.index(spot.seat) - order.index(seat)) % len(order),
        )
        self._reach: dict[int, set[tuple[int, int]]] = {
            unit.position: {(place.seat, place.position) for place in unit.reach}
            for unit in units
            if not unit.acted
        }
        self.fresh = [
            spot
            for spot in beliefs.spots.values()
            if spot.seat == seat and not (spot.view.acted or spot.view.tapped)
        ]
        """Our cards that have not acted, though their unit may have."""
        self.able = [spot for spot in self.fresh if self.has_action(spot.position)]
        self._ballistas = {s.position: s.handle for s in self.able if s.card in BALLISTAS}
        self._fighters = {
            s.handle: Fighter(
                s.card, s.suit, s.view.strength, worth(s, beliefs), tuple(s.view.immune_to)
            )
            for s in self.fresh
        }

    def has_action(self, position: int) -> bool:
        return position in self._reach

    def action_of(self, spot: Spot) -> int:
        """Cards with the same number here share one action."""
        return spot.handle if self._view.config.long_variant else spot.position

    def best_led_by(self, lead: Spot) -> Strike | None:
        """Its own attack comes first, as that keeps the Ballista unseen."""
        if lead.card in BALLISTAS:
            return None
        own, ballista = self.best_from((lead,), 0), self._ballistas.get(lead.position)
        can_shoot = ballista and self._view.effect != pb.EFFECT_STORM
        return best_of([own, self.best_from((lead,), ballista)]) if ballista and can_shoot else own

    def best_from(
        self, team: tuple[Spot, ...], ballista: int, among: Collection[int] = ()
    ) -> Strike | None:
        """The best attack that begins with these cards, at one of these handles if any is given."""
        lead, targets = team[0], self._in_reach(team, ballista)
        if among:
            targets = [spot for spot in targets if spot.handle in among]
        strikes = [self._aimed(team, ballista, targets), *self._joint(team, ballista, targets)]
        if len(team) == 1 and not ballista:
            if lead.suit == SUIT_CLUBS:
                strikes += self._splits(lead, targets)
            elif lead.suit == SUIT_HEARTS:
                strikes += self._baits(lead, targets)
        return best_of(each for each in strikes if each and each.stage >= self._view.stage)

    def second_part(self, club: Spot, first: int, share: int) -> Strike | None:
        """The best use for what is left of a Club that has aimed a share at `first`."""
        others = [spot for spot in self._in_reach((club,), 0) if spot.handle != first]
        rest = self._aimed((club,), 0, others, share=club.view.strength - share)
        return rest._replace(split_target=first, split_share=share) if rest else None

    def gain_if_face(self, strike: Strike) -> float:
        assault = self._assault(strike.team, strike.ballista, strike.target.seat)
        mark = self.targets.marks[strike.target.handle]
        return self.targets.gain(assault, mark._replace(face_chance=1))

    def _reaches(self, spot: Spot, target: Spot, *, at_range: bool) -> bool:
        if at_range and self._view.effect != pb.EFFECT_FOG:
            return True
        return (target.seat, target.position) in self._reach[spot.position]

    def _may_join(self, helper: Spot, target: Spot) -> bool:
        is_heart = helper.suit == SUIT_HEARTS
        is_facing = is_heart and helper.position == target.position
        return not is_facing and self._reaches(helper, target, at_range=is_heart)

    def _in_reach(self, team: Sequence[Spot], ballista: int) -> list[Spot]:
        lead, *helpers = team
        targets = self._enemies
        if not (ballista or lead.suit == SUIT_HEARTS) or self._view.effect == pb.EFFECT_FOG:
            near = self._reach[lead.position]
            targets = [each for each in targets if (each.seat, each.position) in near]
        if not ballista and lead.suit == SUIT_DIAMONDS:
            targets = [each for each in targets if not each.view.attacked_by_diamond]
        if self._is_strict_spell(lead, ballista):
            targets = [
                each
                for each in targets
                if each.position != lead.position or not (helpers or each.view.attacked)
            ]
        for helper in helpers:
            targets = [each for each in targets if self._may_join(helper, each)]
        return targets

    def _is_strict_spell(self, lead: Spot, ballista: int) -> bool:
        return lead.suit == SUIT_HEARTS and not ballista and self._view.config.strict_facing

    def _assault(self, team: Sequence[Spot], ballista: int, seat: int, share: int = 0) -> Assault:
        fighters = tuple(self._fighters[spot.handle] for spot in team)
        return Assault(fighters, ballista != 0, share, team[0].is_known_to(seat), self._conditions)

    def _aimed(
        self,
        team: tuple[Spot, ...],
        ballista: int,
        targets: Iterable[Spot],
        *,
        share: int = 0,
        jacks_are_tapped: bool = False,
    ) -> Strike | None:
        """These very cards, at the target where they gain most."""
        marks, best, most = self.targets.marks, None, 0.0
        assaults: dict[int, Assault] = {}
        tried: set[Mark] = set()
        for target in targets:
            if (mark := marks[target.handle]) in tried:
                continue
            tried.add(mark)
            if target.seat not in assaults:
                assaults[target.seat] = self._assault(team, ballista, target.seat, share)
            if jacks_are_tapped:
                mark = mark._replace(jacks=0)
            if (gain := self.targets.gain(assaults[target.seat], mark)) > most:
                best, most = target, gain
        if best is None:
            return None
        if not self._boldness:
            most -= cost_of_showing(team[0], self._beliefs)
        return Strike(rounded(most), team, ballista, best)

    def _joint(
        self, team: tuple[Spot, ...], ballista: int, targets: list[Spot]
    ) -> Iterator[Strike]:
        """Weak cards together, at the likeliest face cards."""
        lead = team[0]
        if lead.card in FACES:
            return
        clubs_may_join = lead.suit == SUIT_CLUBS and not ballista
        suits = (SUIT_HEARTS, SUIT_CLUBS) if clubs_may_join else (SUIT_HEARTS,)
        helpers = [
            s for s in self.able if s.suit in suits and s not in team and s.card not in FACES
        ]
        if not helpers:
            return
        helpers.sort(key=lambda spot: spot.view.strength)
        facing = lead.position if self._is_strict_spell(lead, ballista) else 0
        suspects: dict[tuple[Mark, int], Spot] = {}
        for each in targets:
            if each.face_chance and each.position != facing and not is_duel(lead.suit, each.suit):
                suspects.setdefault((self.targets.marks[each.handle], each.position), each)
        likeliest = sorted(suspects.values(), key=lambda spot: -spot.face_chance)
        for target in likeliest[:_TARGETS_FOR_A_TEAM]:
            joining = [helper for helper in helpers if self._may_join(helper, target)]
            whole = self._strong_enough(team, ballista, joining, target)
            if len(whole) > len(team) and (strike := self._aimed(whole, ballista, [target])):
                spent = set(map(self.action_of, whole)) - set(map(self.action_of, team))
                yield strike._replace(gain=strike.gain - _WORTH_OF_AN_ACTION * len(spent))

    def _strong_enough(
        self, team: tuple[Spot, ...], ballista: int, helpers: list[Spot], target: Spot
    ) -> tuple[Spot, ...]:
        """With the fewest and weakest helpers that kill a face card, or with none if none do."""
        mark, defence = self.targets.marks[target.handle], target.view.strength or FACE_STRENGTH

        def kills(cards: tuple[Spot, ...]) -> bool:
            assault = self._assault(cards, ballista, target.seat)
            if mark.jacks:
                assault = past_jacks(assault, mark.jacks)
            return fight(assault, target.suit, defence, True, mark.immune_to)[0]

        whole = team
        if not helpers or kills(team):
            return team
        while helpers and len(whole) < _MOST_IN_A_TEAM:
            if last := next((each for each in helpers if kills((*whole, each))), None):
                return (*whole, last)
            whole = (*whole, helpers.pop())
        return team

    def _splits(self, club: Spot, targets: list[Spot]) -> Iterator[Strike]:
        """Just enough for a known card, and the rest for another."""
        for first in targets:
            share = first.view.strength
            if not 0 < share < club.view.strength:
                continue
            part = self._aimed((club,), 0, [first], share=share)
            if part and (rest := self.second_part(club, first.handle, share)):
                yield rest._replace(gain=rest.gain + part.gain)

    def _baits(self, heart: Spot, targets: list[Spot]) -> Iterator[Strike]:
        """A spell that a Jack can deflect is worth casting only if more spells can follow it."""
        others = [
            spot
            for spot in self.able
            if spot.suit == SUIT_HEARTS and self.action_of(spot) != self.action_of(heart)
        ]
        for seat, jacks in self.targets.jacks.items() if others else ():
            warded = [each for each in targets if each.seat == seat]
            bait = best_of([self._aimed((heart,), 0, warded, jacks_are_tapped=True)])
            if bait is None:
                continue
            gains: dict[int, float] = {}
            for other in others:
                is_shared = bait.target.position not in (heart.position, other.position)
                left = (
                    each
                    for each in self._in_reach((other,), 0)
                    if each.seat == seat and (is_shared or each is not bait.target)
                )
                if next_one := best_of([self._aimed((other,), 0, left, jacks_are_tapped=True)]):
                    action = self.action_of(other)
                    gains[action] = max(next_one.gain, gains.get(action, 0))
            if len(gains) >= jacks:
                yield bait._replace(gain=min(bait.gain, max(gains.values())) / 2)
