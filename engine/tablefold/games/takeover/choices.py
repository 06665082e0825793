"""What each seat is asked, and what it may do."""

from functools import cache, lru_cache
from itertools import combinations

from google.protobuf.message import Message

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.engine import Legal, Prompt, Ranged
from tablefold.engine.kit import Card, card_message, card_messages, suit_of
from tablefold.games.takeover.battle import ASSASSINS, DEPLOYABLE
from tablefold.games.takeover.codes import Ask
from tablefold.games.takeover.state import State


def prompts(state: State) -> list[Prompt]:
    config, battle = state.config, len(state.battles)
    if state.phase == pb.PHASE_PEACE:
        waits = [Prompt(seat, Ask.DECLARE_WAR) for seat in state.playing]
    elif state.phase == pb.PHASE_CAPTURED:
        waits = [Prompt(state.captor, Ask.TURN_TRIGGER, battle, config.trigger_seconds)]
    else:
        kind = Ask.SLAP if state.phase == pb.PHASE_COUP else Ask.PLAY
        waits = [Prompt(seat, kind, battle, optional=True) for seat in state.playing]
    for seat in state.treaty.waiting if state.treaty else ():
        waits.append(Prompt(seat, Ask.ANSWER_TREATY, state.offers, config.treaty_seconds))
    waits.append(Prompt(0, Ask.IDLE, seconds=config.idle_seconds, restarts=True))
    return waits


def default_action(prompt: Prompt) -> Message:
    if prompt.kind == Ask.DECLARE_WAR:
        return pb.DeclareWar()
    return pb.TurnTrigger() if prompt.kind == Ask.TURN_TRIGGER else pb.AnswerTreaty(accept=False)


def legal_actions(state: State, seat: int) -> list[Legal]:
    if state.phase == pb.PHASE_BATTLE:
        return _in_battle(state, seat)
    if state.phase == pb.PHASE_PEACE:
        return [pb.DeclareWar()]
    if state.phase == pb.PHASE_COUP:
        return [pb.Slap()]
    return [pb.TurnTrigger()] if seat == state.captor else []


def _in_battle(state: State, seat: int) -> list[Legal]:
    hand, deployable = sorted(state.hands[seat]), DEPLOYABLE[suit_of(state.battlefield[0])]
    legal: list[Legal] = []
    legal += map(pb.Deploy.FromString, _deploys(*[c for c in hand if c in deployable]))
    for card in sorted(ASSASSINS.intersection(hand)):
        legal.append(pb.Assassinate.FromString(_assassination(card)))
    if state.treaty is None:
        legal.append(Ranged(pb.OfferTreaty(), "cut", 0, len(state.deck)))
    elif seat in state.treaty.waiting:
        legal += pb.AnswerTreaty(accept=False), pb.AnswerTreaty(accept=True)
    return legal


# These are serialized, since the caller may change an action that it is given.
@lru_cache(maxsize=4096)
def _deploys(*suited: Card) -> list[bytes]:
    sets = (cards for size in range(len(suited)) for cards in combinations(suited, size + 1))
    return [
        pb.Deploy(cards=card_messages(each)).SerializeToString() for each in dict.fromkeys(sets)
    ]


@cache
def _assassination(card: Card) -> bytes:
    return pb.Assassinate(card=card_message(card)).SerializeToString()
