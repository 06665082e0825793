"""Anti-Air, Multi-Air, Interceptors and the Reagan card."""

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.engine import EVERYONE, Context, Refused
from tablefold.games.mad.cards import Card
from tablefold.games.mad.codes import Ask, Why
from tablefold.games.mad.dealing import DISCARD, hand, move, on_nuke
from tablefold.games.mad.nukes import FACE_PAIRS, flight, remove
from tablefold.games.mad.state import Nuke, State
from tablefold.games.mad.using import require_card, require_nuke

DEFENCE_RANGE = 2


def in_range(nuke: Nuke) -> bool:
    """M12"""
    return nuke.distance <= DEFENCE_RANGE


def open_to_fire(state: State, seat: int) -> list[Nuke]:
    """M12, M13: the nukes that a seat's defence may be aimed at, and isn't yet."""
    nukes = state.nukes.values()
    return [nuke for nuke in nukes if nuke.sender != seat and in_range(nuke) and not nuke.aimed_at]


def fire_anti_air(state: State, seat: int, nuke_id: int, context: Context) -> None:
    """M12"""
    nuke = _use(state, seat, pb.CARD_ANTI_AIR, nuke_id, context)
    if _roll(state, seat, pb.CARD_ANTI_AIR, nuke, context):
        remove(nuke, pb.FATE_SHOT_DOWN, context)


def aim_multi_air(state: State, seat: int, nuke_id: int, context: Context) -> None:
    """M13. The nukes are picked one by one, since there may be too many sets of them to list."""
    if state.phase == pb.PHASE_AIMING:
        context.answering(seat, Ask.AIM_MULTI_AIR)
        nuke = _require_open_to_fire(state, seat, nuke_id, context)
    else:
        nuke = _use(state, seat, pb.CARD_MULTI_AIR, nuke_id, context)
    aimed = pb.MultiAirAimed(seat=seat, nuke=nuke_id, flight=flight(nuke, context))
    context.emit(aimed, to=EVERYONE)
    if not open_to_fire(state, seat):
        fire_multi_air(state, seat, context)


def fire_multi_air(state: State, seat: int, context: Context) -> None:
    """M13"""
    aimed_at = [nuke for nuke in state.nukes.values() if nuke.aimed_at]
    context.emit(pb.MultiAirFired(seat=seat), to=EVERYONE)
    for nuke in aimed_at:
        if _roll(state, seat, pb.CARD_MULTI_AIR, nuke, context):
            remove(nuke, pb.FATE_SHOT_DOWN, context)


def intercept(state: State, seat: int, nuke_id: int, context: Context) -> None:
    """M14"""
    nuke = _use(state, seat, pb.CARD_INTERCEPTOR, nuke_id, context)
    if not _roll(state, seat, pb.CARD_INTERCEPTOR, nuke, context):
        return
    if state.players[nuke.sender].out:
        remove(nuke, pb.FATE_NO_TARGET, context)
    else:
        move(nuke.cards[1:], on_nuke(nuke.id), DISCARD, context)
        context.emit(pb.NukeIntercepted(seat=seat, nuke=nuke.id, target=nuke.sender), to=EVERYONE)


def play_reagan(state: State, seat: int, nuke_id: int, context: Context) -> None:
    """M15"""
    if not state.players[seat].has_reagan:
        raise Refused(Why.NOT_IN_HAND, "You have spent your Reagan card.")
    nuke = require_nuke(state, nuke_id, context)
    played = pb.ReaganPlayed(seat=seat, nuke=nuke_id, flight=flight(nuke, context))
    context.emit(played, to=EVERYONE)
    remove(nuke, pb.FATE_REAGAN, context)


def _require_open_to_fire(state: State, seat: int, nuke_id: int, context: Context) -> Nuke:
    nuke = require_nuke(state, nuke_id, context)
    if nuke.sender == seat:
        raise Refused(Why.OWN_NUKE, "That nuke is your own.")
    if not in_range(nuke):
        raise Refused(Why.OUT_OF_RANGE, "That nuke is more than 2 blips from its target.")
    if nuke.aimed_at:
        raise Refused(Why.ALREADY_AIMED, "The Multi-Air is aimed at that nuke already.")
    return nuke


def _use(state: State, seat: int, card: Card, nuke_id: int, context: Context) -> Nuke:
    require_card(state, seat, card, context)
    nuke = _require_open_to_fire(state, seat, nuke_id, context)
    context.emit(pb.DefenceUsed(seat=seat, card=card), to=EVERYONE)
    move([card], hand(seat), DISCARD, context)
    return nuke


def _roll(state: State, seat: int, card: Card, nuke: Nuke, context: Context) -> bool:
    """M12"""
    faces = nuke.faces or context.chance.choice(FACE_PAIRS)
    rolls = [context.chance.die() for _ in range(state.config.defence_rolls)]
    success = sum(roll in faces for roll in rolls) >= state.config.defence_hits
    rolled = pb.DefenceRolled(
        seat=seat,
        nuke=nuke.id,
        card=card,
        faces=faces,
        rolls=rolls,
        success=success,
        flight=flight(nuke, context),
    )
    context.emit(rolled, to=EVERYONE)
    return success
