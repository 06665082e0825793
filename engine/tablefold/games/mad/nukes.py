"""Launching nukes, powering them up, and their flight."""

from collections.abc import Sequence
from itertools import combinations
from typing import Final

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.engine import EVERYONE, Context, Refused
from tablefold.games.mad.cards import BOOSTS, DAMAGE, NUKES, SPEED, Card
from tablefold.games.mad.codes import Ask, Why
from tablefold.games.mad.dealing import DISCARD, hand, move, on_nuke
from tablefold.games.mad.state import Nuke, State
from tablefold.games.mad.using import require_card, require_nuke, require_rival
from tablefold.games.mad.world import route

BASE_SPEED = 2
APPROACH_DISTANCE = 5
POWER_UP_DISTANCE = 5
POWER_UPS_ON_A_NUKE = 2

FACE_PAIRS: Final = tuple(combinations(range(1, 7), 2))


def launch(state: State, seat: int, card: Card, target: int, context: Context) -> None:
    """M7, M20"""
    require_card(state, seat, card, context)
    if card not in NUKES:
        raise Refused(Why.WRONG_CARD, "Only a Nuke card can be launched.")
    require_rival(state, seat, target)
    if target in state.turn.fired_at:
        raise Refused(Why.ALREADY_FIRED, "You have fired at that country this turn.")
    if target in state.players[seat].allies:
        context.emit(pb.AllianceEnded(seat=seat, partner=target), to=EVERYONE)
    nuke, distance = context.seq, route(state, seat, target) - 1
    launched = pb.NukeLaunched(seat=seat, nuke=nuke, target=target, card=card, distance=distance)
    context.emit(launched, to=EVERYONE)
    move([card], hand(seat), on_nuke(nuke), context)


def name_faces(state: State, seat: int, nuke: int, faces: Sequence[int], context: Context) -> None:
    """M12"""
    context.answering(seat, Ask.TAKE_TURN)
    require_nuke(state, nuke, context)
    if nuke != state.turn.just_launched:
        raise Refused(Why.NOT_AT_LAUNCH, "Faces are named once, straight after the launch.")
    if (pair := tuple(sorted(faces))) not in FACE_PAIRS:
        raise Refused(Why.BAD_FACES, "Name two different faces, from 1 to 6.")
    context.emit(pb.FacesNamed(seat=seat, nuke=nuke, faces=pair), to=EVERYONE)


def bar_to_power_up(seat: int, card: Card, nuke: Nuke) -> tuple[Why, str] | None:
    """M9"""
    if nuke.sender != seat:
        return Why.NOT_YOUR_NUKE, "A power-up goes on a nuke of your own."
    if nuke.distance < POWER_UP_DISTANCE:
        return Why.TOO_CLOSE, "A power-up needs a distance of 5 or more."
    power_ups = nuke.cards[1:]
    is_second_plus_2 = card in power_ups and card in (pb.CARD_DAMAGE_2, pb.CARD_SPEED_2)
    if len(power_ups) >= POWER_UPS_ON_A_NUKE or is_second_plus_2:
        return Why.POWER_UP_LIMIT, "A nuke takes two power-ups, and no +2 card twice."
    return None


def power_up(state: State, seat: int, card: Card, nuke: int, context: Context) -> None:
    """M9"""
    require_card(state, seat, card, context)
    if card not in BOOSTS:
        raise Refused(Why.WRONG_CARD, "Only a Damage or Speed card goes on a nuke.")
    flying = require_nuke(state, nuke, context)
    if bar := bar_to_power_up(seat, card, flying):
        raise Refused(*bar)
    powered = pb.NukePoweredUp(seat=seat, nuke=nuke, card=card, flight=flight(flying, context))
    context.emit(powered, to=EVERYONE)
    move([card], hand(seat), on_nuke(nuke), context)


def flight(nuke: Nuke, context: Context) -> pb.Flight | None:
    """What lets a fact's sentence say which nuke it means. Version 1 didn't record it."""
    if context.rules_version < 2:
        return None
    return pb.Flight(sender=nuke.sender, target=nuke.target, damage=damage(nuke))


def damage(nuke: Nuke) -> int:
    """M10"""
    return sum([DAMAGE.get(card, 0) for card in nuke.cards])


def speed(nuke: Nuke) -> int:
    """M8"""
    return BASE_SPEED + sum([SPEED.get(card, 0) for card in nuke.cards])


def _steps(speed: int, distance: int, jam: int) -> int:
    """M8, M18"""
    if jam:
        return 0 if jam == pb.JAM_STOPPED else 1
    return speed if distance > APPROACH_DISTANCE else (speed + 1) // 2


def moves_left(nuke: Nuke) -> int:
    moves, pace, distance, jam = 0, speed(nuke), nuke.distance, nuke.jam
    while distance > 0:
        distance -= _steps(pace, distance, jam)
        moves, jam = moves + 1, pb.JAM_UNSPECIFIED
    return moves


def fly(state: State, seat: int, context: Context) -> None:
    """M8"""
    for nuke in state.nukes.values():
        if nuke.sender == seat:
            steps = _steps(speed(nuke), nuke.distance, nuke.jam)
            moved = pb.NukeMoved(
                nuke=nuke.id, target=nuke.target, steps=steps, distance=nuke.distance - steps
            )
            context.emit(moved, to=EVERYONE)


def remove(nuke: Nuke, fate: pb.Fate.ValueType, context: Context) -> None:
    """M5"""
    move(nuke.cards, on_nuke(nuke.id), DISCARD, context)
    context.emit(pb.NukeRemoved(nuke=nuke.id, fate=fate, seq=context.seq), to=EVERYONE)


def removal_since(state: State, nuke: int, seen: int) -> int | None:
    """M15: the event that removed a nuke which was in flight at event `seen`."""
    removed = state.removed.get(nuke, 0)
    return removed if nuke <= seen < removed else None
