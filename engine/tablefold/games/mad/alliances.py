"""M20: offers and alliances. None of it needs a turn."""

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.engine import EVERYONE, Context, Refused
from tablefold.games.mad.codes import Why
from tablefold.games.mad.state import State
from tablefold.games.mad.using import require_rival


def are_allowed(state: State) -> bool:
    return len(state.players) >= state.config.players_for_alliances


def offer(state: State, seat: int, partner: int, context: Context) -> None:
    if not are_allowed(state):
        raise Refused(Why.NO_ALLIANCES, "This match has too few players for alliances.")
    require_rival(state, seat, partner)
    player = state.players[seat]
    if partner in player.allies:
        raise Refused(Why.ALREADY_ALLIED, "You are allies already.")
    if partner in player.offered:
        raise Refused(Why.ALREADY_OFFERED, "Wait for your next turn to make them another offer.")
    context.emit(pb.AllianceOffered(seat=seat, partner=partner, seq=context.seq), to=EVERYONE)


def accept(state: State, seat: int, partner: int, context: Context) -> None:
    require_rival(state, seat, partner)
    offered_seq = state.players[partner].offers.get(seat)
    if offered_seq is None:
        raise Refused(Why.NO_OFFER, "They have no offer open to you.")
    if context.seen < offered_seq:
        raise Refused(Why.NOT_SEEN, "You answered before this offer was shown to you.")
    context.emit(pb.AllianceFormed(seat=seat, partner=partner), to=EVERYONE)


def end(state: State, seat: int, partner: int, context: Context) -> None:
    if partner not in state.players[seat].allies:
        raise Refused(Why.NOT_ALLIED, "You are not allies.")
    context.emit(pb.AllianceEnded(seat=seat, partner=partner), to=EVERYONE)


def lapse_offers(state: State, seat: int, context: Context) -> None:
    for partner in list(state.players[seat].offers):
        context.emit(pb.OfferLapsed(seat=seat, partner=partner), to=EVERYONE)


def win_together(state: State) -> bool:
    living = state.living
    few_enough = len(living) <= (len(state.players) + 1) // 2
    return few_enough and all(len(state.players[seat].allies) == len(living) - 1 for seat in living)
