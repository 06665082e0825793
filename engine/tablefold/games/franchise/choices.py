"""What each seat is asked, and what it may do."""

from collections.abc import Iterator
from functools import cache
from itertools import product

from google.protobuf.message import Message

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.engine import Prompt
from tablefold.games.franchise.codes import Ask
from tablefold.games.franchise.pieces import Play, card_message, square_message
from tablefold.games.franchise.state import State


def prompts(state: State) -> Iterator[Prompt]:
    kind = Ask.INVEST if state.phase == pb.PHASE_INVESTING else Ask.SEAL_PLAY
    return (Prompt(seat, kind, state.round) for seat in state.waiting)


def default_action(state: State, seat: int) -> Message:
    """C3"""
    return pb.Pass() if state.phase == pb.PHASE_INVESTING else next(legal_actions(state, seat))


def legal_key(state: State, seat: int) -> object:
    """The hands and the map change only as a round is resolved."""
    return (state.round, state.phase) if seat in state.waiting else None


def legal_actions(state: State, seat: int) -> Iterator[Message]:
    if seat not in state.waiting:
        return
    if state.phase == pb.PHASE_INVESTING:
        yield from (pb.Invest(company=company) for company in state.companies)
        yield pb.Pass()
        return
    hand = state.seats[seat].hand.in_order()
    plays = product(dict.fromkeys(hand.actions), dict.fromkeys(hand.locations))
    yield from map(pb.SealPlay.FromString, map(_sealing, plays))


@cache
def _sealing(play: Play) -> bytes:
    """Serialized, since the caller may change an action that it is given."""
    card, square = play
    return pb.SealPlay(card=card_message(card), square=square_message(square)).SerializeToString()
