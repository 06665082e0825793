"""What each seat is asked, and what it may do."""

from collections.abc import Iterator
from itertools import combinations

from google.protobuf.message import Message

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.engine import Legal, Prompt, Ranged
from tablefold.engine.kit import card_message, card_messages, suit_of
from tablefold.games.takeover.battle import ASSASSINS, DEPLOYABLE
from tablefold.games.takeover.codes import Ask
from tablefold.games.takeover.state import State


def prompts(state: State) -> Iterator[Prompt]:
    config, battle = state.config, len(state.battles)
    if state.phase == pb.PHASE_PEACE:
        yield from (Prompt(seat, Ask.DECLARE_WAR) for seat in state.playing)
    elif state.phase == pb.PHASE_CAPTURED:
        yield Prompt(state.captor, Ask.TURN_TRIGGER, battle, config.trigger_seconds)
    else:
        kind = Ask.SLAP if state.phase == pb.PHASE_COUP else Ask.PLAY
        yield from (Prompt(seat, kind, battle, optional=True) for seat in state.playing)
    if state.treaty:
        for seat in state.treaty.waiting:
            yield Prompt(seat, Ask.ANSWER_TREATY, state.offers, config.treaty_seconds)
    yield Prompt(0, Ask.IDLE, seconds=config.idle_seconds, restarts=True)


def default_action(prompt: Prompt) -> Message:
    if prompt.kind == Ask.DECLARE_WAR:
        return pb.DeclareWar()
    return pb.TurnTrigger() if prompt.kind == Ask.TURN_TRIGGER else pb.AnswerTreaty(accept=False)


def legal_actions(state: State, seat: int) -> Iterator[Legal]:
    if state.phase == pb.PHASE_PEACE:
        yield pb.DeclareWar()
    elif state.phase == pb.PHASE_COUP:
        yield pb.Slap()
    elif state.phase == pb.PHASE_BATTLE:
        yield from _in_battle(state, seat)
    elif seat == state.captor:
        yield pb.TurnTrigger()


def _in_battle(state: State, seat: int) -> Iterator[Legal]:
    hand, deployable = sorted(state.hands[seat]), DEPLOYABLE[suit_of(state.battlefield[0])]
    suited = [card for card in hand if card in deployable]
    for size in range(1, len(suited) + 1):
        for cards in dict.fromkeys(combinations(suited, size)):
            yield pb.Deploy(cards=card_messages(cards))
    for card in sorted(ASSASSINS.intersection(hand)):
        yield pb.Assassinate(card=card_message(card))
    if state.treaty is None:
        yield Ranged(pb.OfferTreaty(), "cut", 0, len(state.deck))
    elif seat in state.treaty.waiting:
        yield pb.AnswerTreaty(accept=False)
        yield pb.AnswerTreaty(accept=True)
