"""The bot, and its choices before and between the fights."""

from collections.abc import Sequence

from google.protobuf.message import Message

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.cards_pb2 import RANK_ACE, SUIT_HEARTS
from tablefold.bots.base import Bot, Choice, action_of
from tablefold.bots.soldier_spy.answering import best_answer, save_ballista
from tablefold.bots.soldier_spy.attacking import Commander
from tablefold.bots.soldier_spy.beliefs import Beliefs
from tablefold.bots.soldier_spy.wagering import best_wager
from tablefold.engine import Chance, Legal

_SAFE_LEAD_IN_A_COUNT = 12
# By the phase alone, which is public. A quick forced Pass would show that it holds no defence.
_PATIENCE = {pb.PHASE_SETUP: 0.5, pb.PHASE_ROUND: 0.7}


class SoldierSpyBot(Bot[pb.View]):
    """Counts the cards that it has seen, hunts face cards, and shields its own."""

    search_steps = 1_200

    def choose(
        self, seat: int, view: pb.View, legal: Sequence[Legal], asked: bool, chance: Chance
    ) -> Choice:
        actions = [action_of(each) for each in legal]
        action = actions[0] if len(actions) == 1 else _best(seat, view, actions, chance)
        return Choice(action, _PATIENCE.get(view.phase, 1))


def _best(seat: int, view: pb.View, actions: list[Message], chance: Chance) -> Message:
    match view.phase:
        case pb.PHASE_SETUP:
            return _arrange(view.seats[seat - 1], actions)
        case pb.PHASE_ROUND:
            return Commander(seat, view).choose(actions)
        case pb.PHASE_ANSWER:
            return best_answer(Beliefs(view), actions)
        case pb.PHASE_DUEL:
            allowed = [each.difference for each in actions if isinstance(each, pb.Wager)]
            return pb.Wager(difference=best_wager(seat, Beliefs(view), allowed))
        case pb.PHASE_SACRIFICE:
            return save_ballista(seat, Beliefs(view), actions)
        case pb.PHASE_STOP:
            return pb.AnswerStop(accept=_would_stop(seat, view))
    return chance.choice(actions)


def _would_stop(seat: int, view: pb.View) -> bool:
    """With no face card it can't win, and well ahead it wins a count."""
    if not view.seats[seat - 1].commanders:
        return True
    return not view.stop.tie and Beliefs(view).lead_in_the_count(seat) > _SAFE_LEAD_IN_A_COUNT


def _arrange(army: pb.SeatView, actions: list[Message]) -> Message:
    """Spread the Ballistas, and put in the Rear the unit that is strongest from afar."""
    aces = {u.position: sum(c.card.rank == RANK_ACE for c in u.cards) for u in army.units}
    at = {card.handle: unit.position for unit in army.units for card in unit.cards}
    for action in actions:
        if (
            isinstance(action, pb.MoveAce)
            and aces[at[action.ace]] > aces[at[action.number_card]] + 1
        ):
            return action

    def from_afar(unit: pb.UnitView) -> int:
        able = (card for card in unit.cards if aces[unit.position] or card.suit == SUIT_HEARTS)
        return max((card.strength for card in able), default=0)

    best, rear = max(army.units, key=from_afar), army.units[-1]
    swap = pb.SwapUnits(positions=[best.position, rear.position])
    return swap if from_afar(best) > from_afar(rear) and swap in actions else pb.FinishSetup()
