"""A sensible Takeover player. It never acts in less than one reaction time."""

from collections.abc import Sequence

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.bots.base import Bot, Choice, action_of
from tablefold.engine import Chance, Legal

# Assassins spent on smaller piles run out before the deck does, which is a stalemate.
WORTH_CAPTURING = 4
# With the lead and a deck this thin, it deploys to draw the last card.
HOME_STRETCH = 10
# Turning a Trigger wins no race, and the others need a moment to see the capture.
AT_LEISURE = 1.5


class TakeoverBot(Bot[pb.View]):
    """Builds the pile, captures it once it is worth an Assassin, and makes peace when stuck."""

    def choose(
        self, seat: int, view: pb.View, legal: Sequence[Legal], asked: bool, chance: Chance
    ) -> Choice:
        actions = [action_of(each) for each in legal]
        if view.phase != pb.PHASE_BATTLE:
            return Choice(actions[0], 1 if view.phase == pb.PHASE_COUP else AT_LEISURE)

        assassins = [action for action in actions if isinstance(action, pb.Assassinate)]
        deploys = [action for action in actions if isinstance(action, pb.Deploy)]
        is_ripe = len(view.battlefield) >= WORTH_CAPTURING
        if deploys and (not (assassins and is_ripe) or _is_running_out_the_deck(seat, view)):
            return Choice(max(deploys, key=lambda deploy: len(deploy.cards)))
        if assassins:
            return Choice(assassins[0])
        return Choice(pb.AnswerTreaty(accept=True) if view.HasField("treaty") else pb.OfferTreaty())


def _is_running_out_the_deck(seat: int, view: pb.View) -> bool:
    rivals = (
        other.spoils_size for other in view.seats if other.seat != seat and not other.resigned
    )
    return view.deck_size <= HOME_STRETCH and view.seats[seat - 1].spoils_size > max(rivals)
