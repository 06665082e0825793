"""The EMP, which costs a player a turn and holds up nukes."""

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.engine import EVERYONE, Context, Refused
from tablefold.games.mad.codes import Why
from tablefold.games.mad.dealing import DISCARD, hand, move
from tablefold.games.mad.state import Nuke, State
from tablefold.games.mad.using import require_card, require_rival
from tablefold.games.mad.world import route

EMP_REACH = 5


def play(state: State, seat: int, target: int, context: Context) -> None:
    """M17, M18"""
    require_card(state, seat, pb.CARD_EMP, context)
    require_rival(state, seat, target)
    if state.players[target].under_emp:
        raise Refused(Why.HAS_EMP, "That country is under an EMP already.")
    context.emit(pb.EmpPlayed(seat=seat, target=target), to=EVERYONE)
    move([pb.CARD_EMP], hand(seat), DISCARD, context)
    for nuke in state.nukes.values():
        if jam := _jam(state, nuke, target):
            context.emit(pb.NukeJammed(nuke=nuke.id, jam=max(jam, nuke.jam)), to=EVERYONE)


def _jam(state: State, nuke: Nuke, country: int) -> pb.Jam.ValueType:
    if nuke.target == country:
        away = nuke.distance
    elif nuke.sender == country:
        away = route(state, nuke.sender, nuke.target) - nuke.distance
    else:
        return pb.JAM_SLOWED if state.config.emp_slows_all else pb.JAM_UNSPECIFIED
    return pb.JAM_STOPPED if away <= EMP_REACH else pb.JAM_SLOWED
