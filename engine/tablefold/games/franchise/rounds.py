"""The course of a round: everyone seals a play, and the last to do so sets the rest going."""

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.engine import EVERYONE, Context, Refused, only
from tablefold.games.franchise import board, dealing, market
from tablefold.games.franchise.codes import Ask, Why
from tablefold.games.franchise.pieces import Cards, Play, play_message
from tablefold.games.franchise.state import State


def seal(state: State, seat: int, play: Play, context: Context) -> None:
    """F5"""
    if state.seats[seat].sealed:
        raise Refused(Why.ALREADY_SEALED, "You have sealed this round's play, and it is final.")
    context.answering(seat, Ask.SEAL_PLAY)
    (card, square), hand = play, state.seats[seat].hand
    if card not in hand.actions or square not in hand.locations:
        raise Refused(Why.NOT_IN_HAND, "Play one action card and one location card that you hold.")
    sealed = pb.PlaySealed(seat=seat, play=play_message(play))
    context.emit(sealed, to=only(seat), cover=pb.PlaySealed(seat=seat))


def carry_on(state: State, context: Context) -> None:
    """F15, F18: once nobody is awaited, go on to the next wait or to the end."""
    if state.waiting:
        return
    if state.phase == pb.PHASE_SEALING:
        _resolve(state, context)
        if state.round % state.config.invest_every == 0:
            context.emit(pb.InvestingOpened(), to=EVERYONE)
            return
    if state.round < state.config.rounds:
        context.emit(pb.RoundStarted(round=state.round + 1), to=EVERYONE)
    else:
        market.close(state, context)


def _resolve(state: State, context: Context) -> None:
    """F5: in seat order, so that the order of sealing changes nothing."""
    plays = {number: seat.sealed for number, seat in state.seats.items() if seat.sealed}
    for seat, (card, square) in plays.items():
        context.emit(pb.PlayRevealed(seat=seat, play=play_message((card, square))), to=EVERYONE)
        dealing.move(Cards([card], [square]), dealing.hand(seat), dealing.TABLE, EVERYONE, context)
    board.place(state, plays, context)
    board.fight_battles(state, context)
    dealing.clear_table(state, context)
    dealing.draw_and_pass(state, context)
    companies = market.valuations(state.map).values()
    context.emit(pb.RoundEnded(round=state.round, companies=companies), to=EVERYONE)
