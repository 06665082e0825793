"""A sensible M.A.D. player. It values each use of a card in points of health, dealt or saved."""

from collections.abc import Sequence
from math import comb

from google.protobuf.message import Message

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.bots.base import Bot, Choice, action_of
from tablefold.engine import Chance, Legal

FIRST_ATTACK_CARDS = 3
# The Reagan card is kept for a hit that is fatal, or at least this large.
WORTH_A_REAGAN = 4
# Shelters and defences take some of what is on its way, so a target is sent this much more.
OVERKILL = 3
# The whole table waits on a last chance.
AT_ONCE = 0.5

_COURTING = (pb.OfferAlliance, pb.AcceptAlliance)
_NUKE_WORTH = {pb.CARD_NUKE_1: 1.1, pb.CARD_NUKE_2: 2.1}
_POWER_UP_WORTH = {
    pb.CARD_DAMAGE_1: 1.0,
    pb.CARD_DAMAGE_2: 2.0,
    pb.CARD_SPEED_1: 0.7,
    pb.CARD_SPEED_2: 0.6,
}
_EMP_WORTH = 2.5
_SHELTER_WORTH = 1.05
_DISCARD_WORTH = 0.05


class MadBot(Bot[pb.View]):
    """Fires at whoever is nearest to falling, defends when that pays, and allies to win."""

    def choose(
        self, seat: int, view: pb.View, legal: Sequence[Legal], asked: bool, chance: Chance
    ) -> Choice | None:
        for each in legal:
            if isinstance(each, _COURTING) and _is_good_diplomacy(seat, view, each):
                return Choice(each)
        if not asked:
            return None
        actions = [action_of(each) for each in legal if not isinstance(each, pb.PlayReagan)]
        match view.phase:
            case pb.PHASE_CHOOSING:
                countries = [action for action in actions if isinstance(action, pb.ChooseCountry)]
                return Choice(chance.choice(countries))
            case pb.PHASE_FILLING:
                return Choice(pb.FillHand(attack_cards=FIRST_ATTACK_CARDS))
            case pb.PHASE_LAST_CHANCE:
                return Choice(_last_chance(view.seats[seat - 1], view), AT_ONCE)
        return Choice(_Outlook(seat, view).best(actions, chance))


def _is_good_diplomacy(
    seat: int, view: pb.View, action: pb.OfferAlliance | pb.AcceptAlliance
) -> bool:
    """It seeks allies once the survivors could win together. Until then it accepts just one."""
    most_winners = (len(view.seats) + 1) // 2
    if sum(not each.out for each in view.seats) <= most_winners:
        return True
    are_free = not view.seats[seat - 1].allies and not view.seats[action.partner - 1].allies
    return isinstance(action, pb.AcceptAlliance) and most_winners > 1 and are_free


def _last_chance(own: pb.SeatView, view: pb.View) -> Message:
    arriving = [nuke for nuke in view.nukes if nuke.target == own.seat and nuke.distance <= 0]
    hits = [nuke.damage for nuke in arriving]
    if hits and own.has_shelter:
        hits[0] //= 2
    if hits and (sum(hits) >= own.health or max(hits) >= WORTH_A_REAGAN):
        return pb.PlayReagan(nuke=arriving[hits.index(max(hits))].nuke)
    return pb.Pass()


def _odds(config: pb.Config) -> float:
    """That a defence succeeds: each die has two faces that hit and four that miss."""
    rolls = config.defence_rolls
    hits = range(config.defence_hits, rolls + 1)
    return sum(comb(rolls, hit) << (rolls - hit) for hit in hits) / pow(3.0, rolls)


class _Outlook:
    """The table as the active seat sizes it up."""

    def __init__(self, seat: int, view: pb.View) -> None:
        self.own = own = view.seats[seat - 1]
        self.odds = _odds(view.config)
        self.nukes = {nuke.nuke: nuke for nuke in view.nukes}
        self.friends = {seat, *own.allies}
        self.is_aiming = view.phase == pb.PHASE_AIMING
        self.spare = {e.seat: e.health for e in view.seats if not (e.out or e.seat in self.friends)}
        """Each enemy's health, less all that is flying at it."""
        for nuke in view.nukes:
            if nuke.target in self.spare:
                self.spare[nuke.target] -= nuke.damage

    def best(self, actions: Sequence[Message], chance: Chance) -> Message:
        worths = [self._worth(action) for action in actions]
        if (most := max(worths)) > 0:
            return chance.choice([a for a, w in zip(actions, worths, strict=True) if w == most])
        if self.is_aiming:
            return pb.FireMultiAir()
        # It draws enough nukes to fire at each enemy next turn, and one to spare.
        wanted = min(len(self.spare) + 1, 4) - self.own.attack_cards
        endings = [action for action in actions if isinstance(action, pb.EndTurn)]
        return min(endings, key=lambda ending: abs(ending.attack_cards - wanted))

    def _worth(self, action: Message) -> float:
        match action:
            case pb.Launch():
                return _NUKE_WORTH[action.card] * self._appeal(action.target)
            case pb.PowerUp():
                return _POWER_UP_WORTH[action.card] * self._appeal(self.nukes[action.nuke].target)
            case pb.PlayEmp():
                return _EMP_WORTH * self._appeal(action.target)
            case pb.BuildShelter():
                is_targeted = any(nuke.target == self.own.seat for nuke in self.nukes.values())
                return _SHELTER_WORTH if is_targeted else _SHELTER_WORTH / 2
            case pb.FireAntiAir():
                return self._saving(self.nukes[action.nuke])
            case pb.Intercept():
                nuke = self.nukes[action.nuke]
                turned = (
                    0 if nuke.sender in self.friends else self.odds * _NUKE_WORTH[nuke.cards[0]]
                )
                return self._saving(nuke) + turned
            case pb.AimMultiAir() if self._saving(self.nukes[action.nuke]):
                return sum(self._saving(nuke) for nuke in self.nukes.values() if nuke.in_range)
            case pb.Discard() if self._is_surplus(action.card):
                return _DISCARD_WORTH
        return 0

    def _appeal(self, target: int) -> float:
        """About 1 for an enemy, and a little more the nearer it is to falling."""
        if target not in self.spare:
            return 0
        spare = self.spare[target]
        return 0.3 if spare < -OVERKILL else 1 + 1 / (10 + max(spare, 0))

    def _saving(self, nuke: pb.NukeView) -> float:
        """What a roll against this nuke is worth. Surviving it counts for much."""
        if nuke.target not in self.friends:
            return 0
        is_fatal = nuke.target == self.own.seat and nuke.damage >= self.own.health
        return self.odds * nuke.damage * (4 if is_fatal else 1)

    def _is_surplus(self, card: pb.Card.ValueType) -> bool:
        """With a use to spare, it makes room for something better."""
        if card in (pb.CARD_SPEED_1, pb.CARD_SPEED_2):
            return True
        return card in (pb.CARD_ANTI_AIR, pb.CARD_SHELTER) and list(self.own.hand).count(card) > 1
