"""A sensible Takeover player. It never acts in less than one reaction time."""

from collections.abc import Sequence

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.bots.base import Bot, Choice, action_of
from tablefold.engine import Chance, Legal

# A Battlefield this large is worth an Assassin at once.
WORTH_CAPTURING = 2
# Stuck, it looks for a fresh hand this many times before it feeds the pile for somebody else.
TREATIES_BEFORE_FEEDING = 2
# Turning a card or talking peace wins no race, so it is done at leisure.
AT_LEISURE = 1.5


class TakeoverBot(Bot[pb.View]):
    """Builds the pile only while it holds an Assassin, and changes a hand that has none."""

    reaction_seconds = 0.7

    def choose(
        self, seat: int, view: pb.View, legal: Sequence[Legal], asked: bool, chance: Chance
    ) -> Choice | None:
        actions = [action_of(each) for each in legal]
        if view.phase == pb.PHASE_COUP:
            return Choice(actions[0])
        if view.phase != pb.PHASE_BATTLE:
            return Choice(actions[0], AT_LEISURE)

        assassins = [action for action in actions if isinstance(action, pb.Assassinate)]
        deploys = [action for action in actions if isinstance(action, pb.Deploy)]
        whole_suit = max(deploys, key=lambda deploy: len(deploy.cards), default=None)
        if assassins and len(view.battlefield) >= WORTH_CAPTURING:
            return Choice(assassins[0])
        if assassins and whole_suit:
            return Choice(whole_suit)
        if asked:
            return Choice(pb.AnswerTreaty(accept=not assassins))
        if assassins:
            # Somebody may yet add to the lone Trigger.
            return Choice(assassins[0], AT_LEISURE)
        if whole_suit and view.treaties_in_a_row >= TREATIES_BEFORE_FEEDING:
            return Choice(whole_suit)
        return None if view.HasField("treaty") else Choice(pb.OfferTreaty(), AT_LEISURE)
