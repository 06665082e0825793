"""The order in which the bot thinks: alliances, then the Reagan card, then its hand."""

from collections.abc import Sequence

from google.protobuf.message import Message

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.bots.base import Bot, Choice, action_of
from tablefold.bots.mad.cards import Appraisal
from tablefold.bots.mad.diplomacy import Diplomacy
from tablefold.bots.mad.forecast import Forecast
from tablefold.bots.mad.reagan import nuke_to_destroy
from tablefold.engine import Chance, Legal

FIRST_ATTACK_CARDS = 3
CARDS_A_TURN = 3
# The whole table waits on a last chance.
AT_ONCE = 0.5

_COURTING = (pb.OfferAlliance, pb.AcceptAlliance)


class MadBot(Bot[pb.View]):
    """Plays to outlast the rest, and keeps an ally for as long as that helps."""

    search_steps = 6_000

    def choose(
        self, seat: int, view: pb.View, legal: Sequence[Legal], asked: bool, chance: Chance
    ) -> Choice | None:
        if view.turn and (move := _for_a_shared_win(seat, view, legal)):
            return Choice(move, AT_ONCE)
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
                return Choice(_reagan(seat, view, moves=0) or pb.Pass(), AT_ONCE)
        return Choice(_in_turn(seat, view, actions, chance))


def _for_a_shared_win(seat: int, view: pb.View, legal: Sequence[Legal]) -> Message | None:
    """Once the survivors could win together, it doesn't wait for its turn."""
    if sum(not each.out for each in view.seats) > (len(view.seats) + 1) // 2:
        return None
    diplomacy = Diplomacy(seat, Forecast(view))
    courting = (each for each in legal if isinstance(each, _COURTING))
    return next((each for each in courting if diplomacy.wants(each.partner)), None)


def _reagan(seat: int, view: pb.View, moves: int) -> Message | None:
    volley = [nuke for nuke in view.nukes if nuke.target == seat and nuke.moves_left <= moves]
    nuke = nuke_to_destroy(view.seats[seat - 1], volley)
    return pb.PlayReagan(nuke=nuke) if nuke else None


def _in_turn(seat: int, view: pb.View, actions: Sequence[Message], chance: Chance) -> Message:
    forecast = Forecast(view)
    diplomacy, appraisal = Diplomacy(seat, forecast), Appraisal(seat, view, forecast)
    if view.cards_left == CARDS_A_TURN:
        for action in actions:
            if isinstance(action, pb.EndAlliance) and not diplomacy.keeps(action.partner):
                return action
    worths = [appraisal.worth(action) for action in actions]
    if (most := max(worths)) > 0:
        return chance.choice([a for a, w in zip(actions, worths, strict=True) if w == most])
    if view.phase == pb.PHASE_AIMING:
        return pb.FireMultiAir()
    # With no last chance to come, this is its last look at the nukes that hit next.
    if not view.config.last_chance_seconds and (reagan := _reagan(seat, view, moves=1)):
        return reagan
    # It accepts just when it would have offered, so asking first gains a player nothing.
    for action in actions:
        if isinstance(action, _COURTING) and diplomacy.wants(action.partner):
            return action
    wanted = appraisal.nukes_to_draw()
    endings = [action for action in actions if isinstance(action, pb.EndTurn)]
    return min(endings, key=lambda ending: abs(ending.attack_cards - wanted))
