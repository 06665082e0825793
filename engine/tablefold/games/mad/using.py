"""What every use of a card must meet, and the two uses that aim at nothing."""

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.engine import EVERYONE, Context, Refused
from tablefold.games.mad.cards import Card
from tablefold.games.mad.codes import Ask, Why
from tablefold.games.mad.dealing import DISCARD, hand, move, shelter
from tablefold.games.mad.state import Nuke, State

CARDS_A_TURN = 3


def require_card(state: State, seat: int, card: Card, context: Context) -> None:
    """M6, M17"""
    context.answering(seat, Ask.TAKE_TURN)
    player = state.players[seat]
    if player.under_emp and card != pb.CARD_SHELTER:
        raise _under_emp()
    if state.turn.cards_used >= CARDS_A_TURN:
        raise Refused(Why.NO_CARDS_LEFT, "You have used three cards. End your turn.")
    if not player.holds(card):
        raise Refused(Why.NOT_IN_HAND, "You don't hold that.")


def require_rival(state: State, seat: int, other: int) -> None:
    if other not in state.rivals(seat):
        raise Refused(Why.BAD_TARGET, "Name the seat of another country that is still standing.")


def require_nuke(state: State, nuke: int, context: Context) -> Nuke:
    if nuke not in state.nukes:
        raise Refused(Why.NO_NUKE, f"There is no nuke #{nuke} in flight.")
    if context.seen < nuke:
        raise Refused(Why.NOT_SEEN, "You played before this nuke was shown to you.")
    return state.nukes[nuke]


def build_shelter(state: State, seat: int, context: Context) -> None:
    """M11"""
    require_card(state, seat, pb.CARD_SHELTER, context)
    if state.players[seat].shelter:
        raise Refused(Why.HAS_SHELTER, "You have a Shelter up already.")
    context.emit(pb.ShelterBuilt(seat=seat), to=EVERYONE)
    move([pb.CARD_SHELTER], hand(seat), shelter(seat), context)


def discard(state: State, seat: int, card: Card, context: Context) -> None:
    """M6"""
    require_card(state, seat, card, context)
    if state.players[seat].under_emp:
        raise _under_emp()
    context.emit(pb.CardDiscarded(seat=seat, card=card), to=EVERYONE)
    move([card], hand(seat), DISCARD, context)


def _under_emp() -> Refused:
    return Refused(Why.UNDER_EMP, "Under an EMP, you may only put up a Shelter.")
