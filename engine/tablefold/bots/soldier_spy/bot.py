"""The bot, and its choices outside its own round."""

from collections.abc import Sequence

from google.protobuf.message import Message

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.api.v1.cards_pb2 import RANK_ACE, SUIT_HEARTS
from tablefold.bots.base import Bot, Choice, action_of
from tablefold.bots.soldier_spy.attacking import Commander
from tablefold.bots.soldier_spy.beliefs import Beliefs, is_face
from tablefold.bots.soldier_spy.fights import best_wager, is_duel
from tablefold.engine import Chance, Legal

_CHEAPER_THAN_A_BALLISTA = 4
_DEARER_THAN_A_BALLISTA = 8
# By the phase alone, which is public. A quick forced Pass would show that it holds no defence.
_PATIENCE = {pb.PHASE_SETUP: 0.5, pb.PHASE_ROUND: 0.7}


class SoldierSpyBot(Bot[pb.View]):
    """Counts the cards that it has seen, hunts face cards, and shields its own."""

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
            return _answer(Beliefs(view), actions)
        case pb.PHASE_DUEL:
            allowed = [each.difference for each in actions if isinstance(each, pb.Wager)]
            return pb.Wager(difference=best_wager(Beliefs(view), allowed))
        case pb.PHASE_SACRIFICE:
            return _save_ballista(seat, Beliefs(view), actions)
        case pb.PHASE_STOP:
            return pb.AnswerStop(accept=not view.seats[seat - 1].commanders)
    return chance.choice(actions)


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


def _answer(beliefs: Beliefs, actions: list[Message]) -> Message:
    """A Jack or a King is shown only for a card that is worth it."""
    attack, spots = beliefs.view.attacks[0], beliefs.spots
    lead, target = spots[attack.attackers[0]], spots[attack.target]
    is_precious = is_face(target.clues.card)
    if is_duel(lead.view.suit, target.view.suit):
        is_safe = lead.clues.card != 0
    else:
        attackers = (spots[handle] for handle in attack.attackers)
        harmful = [each for each in attackers if each.view.suit not in target.view.immune_to]
        total = attack.share or sum(each.view.strength + bool(attack.ballista) for each in harmful)
        is_safe = all(each.clues.card for each in harmful) and total < target.view.strength
    if is_safe:
        return pb.Pass()
    for action in actions:
        if isinstance(action, pb.Deflect) and (is_precious or spots[action.jack].view.shown):
            return action
    for action in actions:
        if isinstance(action, pb.Hide) and target.view.strength >= _DEARER_THAN_A_BALLISTA:
            return action
        if isinstance(action, pb.LendImmunity):
            king = spots[action.king].view
            if king.shown and king.card.suit == lead.view.suit:
                return action
    return pb.Pass()


def _save_ballista(seat: int, beliefs: Beliefs, actions: list[Message]) -> Message:
    spots = beliefs.spots
    diamonds = [spots[each.diamond].view for each in actions if isinstance(each, pb.Sacrifice)]
    cheapest = min(diamonds, key=lambda diamond: diamond.card.rank)
    is_ours = spots[beliefs.view.attacks[0].target].seat == seat
    if is_ours and cheapest.card.rank <= _CHEAPER_THAN_A_BALLISTA:
        return pb.Sacrifice(diamond=cheapest.handle)
    return pb.Pass()
