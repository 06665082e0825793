"""What each viewer sees."""

from functools import lru_cache
from itertools import compress, starmap
from operator import attrgetter
from typing import Any, TypeAlias

from msgspec import Struct
from msgspec.structs import astuple

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine import ALL, sees
from tablefold.engine.kit import Card, card_message, card_messages, once_an_event
from tablefold.games.soldier_spy import reach
from tablefold.games.soldier_spy.cards import FACES
from tablefold.games.soldier_spy.combat import immunities
from tablefold.games.soldier_spy.environment import strength_under
from tablefold.games.soldier_spy.knowledge import knows
from tablefold.games.soldier_spy.planning import plan_message
from tablefold.games.soldier_spy.state import POSITIONS, Piece, State, Unit

# The public marks of a piece, which its view has under the same names.
_MARKS = (
    "exchanged",
    "not_diamond",
    "dead",
    "acted",
    "tapped",
    "attacked_by_diamond",
    "attacked",
    "attacked_by_facing_heart",
)
_marks_of = attrgetter(*_MARKS)

_PieceKey: TypeAlias = tuple[Any, ...]
"""A piece's fields, which a cache can go by."""


class _UnitKey(Struct, frozen=True, cache_hash=True):
    """All that a unit's views are made from."""

    unit: Unit
    pieces: tuple[_PieceKey, ...]
    acted: bool | None
    """None unless it is the seat's round."""
    ground: reach.Ground
    environment: Card


def view(state: State, viewer: int) -> pb.View:
    public_part, armies = _in_common(state)
    seen, this_round = pb.View.FromString(public_part), state.round
    for army, units in zip(seen.seats[:], armies, strict=True):
        army.MergeFromString(b"".join([_unit_part(unit, viewer) for unit in units]))
    if viewer == ALL:
        seen.deck.extend(card_messages(state.deck))
    if this_round.plan and sees(viewer, this_round.seat):
        seen.plan.CopyFrom(plan_message(this_round.plan))
    for attack in this_round.attacks:
        is_defender = sees(viewer, state.pieces[attack.target].seat)
        seen.attacks.add(
            attackers=attack.attackers,
            target=attack.target,
            ballista=attack.ballista,
            share=attack.share,
            hidden_card=attack.hidden_card,
            wagers=attack.wagers,
            is_sealed=attack.sealed_wager is not None,
            sealed_wager=attack.sealed_wager if is_defender else None,
        )
    return seen


@once_an_event
def _in_common(state: State) -> tuple[bytes, list[list[_UnitKey]]]:
    """A serialized `View` with no units, attacks or secrets, and each seat's units."""
    this_round = state.round
    seen = pb.View(
        phase=state.phase,
        waiting=state.waiting,
        active_seat=this_round.seat,
        turn=state.turn,
        order=state.order or None,
        environment=card_message(state.environment) if state.environment else None,
        effect=state.effect,
        deck_size=len(state.deck),
        environment_seen=card_messages(state.environment_seen) or None,
        cleared=card_messages(state.cleared) or None,
        stop=pb.StopView(tie=this_round.stop.tie) if this_round.stop else None,
        stage=this_round.stage,
        quiet_turns=max(0, state.turn - 1 - state.last_death_turn),
        config=state.config,
    )
    units, ground, armies = state.units(), reach.ground_of(state), []
    commanded = [p.seat for p in state.pieces.values() if p.card in FACES and not p.dead]
    for seat in state.seats:
        army = seen.seats.add()
        army.seat, army.commanders = seat, commanded.count(seat)
        army.resigned, army.out_of_play = seat in state.resigned, seat in ground.out_of_play
        keys = []
        for position in POSITIONS:
            pieces = tuple(map(astuple, units.get(unit := (seat, position), ())))
            acted = position in this_round.acted if seat == this_round.seat else None
            keys.append(_UnitKey(unit, pieces, acted, ground, state.environment))
        armies.append(keys)
    return seen.SerializeToString(), armies


# An event changes few of the units, and few of their cards.
@lru_cache(maxsize=8192)
def _unit_part(key: _UnitKey, viewer: int) -> bytes:
    """A serialized `SeatView` with this unit alone."""
    army, ground = pb.SeatView(), key.ground
    seen = army.units.add(position=key.unit[1])
    if key.pieces:
        seen.held_back = reach.is_held_back(ground, key.unit)
        seen.commanded = any(p.card in FACES and not p.dead for p in starmap(Piece, key.pieces))
        if key.acted is not None:
            seen.acted = key.acted
            for seat, position in reach.hand_to_hand(ground, key.unit):
                seen.reach.add(seat=seat, position=position)
        cards = [_card_part(each, viewer, key.environment, ground.effect) for each in key.pieces]
        seen.MergeFromString(b"".join(cards))
    return army.SerializeToString()


@lru_cache(maxsize=8192)
def _card_part(
    key: _PieceKey, viewer: int, environment: Card, effect: pb.Effect.ValueType
) -> bytes:
    """A serialized `UnitView` with this card alone."""
    piece, unit = Piece(*key), pb.UnitView()
    strength = strength_under(environment, effect, piece)
    _fill_card(unit.cards.add(handle=piece.handle), piece, strength, viewer)
    return unit.SerializeToString()


def _fill_card(seen: pb.CardView, piece: Piece, strength: int, viewer: int) -> None:
    immune_to = piece.borrowed
    if knows(viewer, piece):
        seen.card.CopyFrom(card_message(piece.card))
        seen.suit, seen.strength = piece.suit, strength
        immune_to = immunities(piece)
    if piece.suit_shown:
        seen.suit, seen.suit_shown = piece.suit, True
        seen.shown, seen.face_up = piece.shown, not piece.face_down
    if immune_to:
        seen.immune_to.extend(immune_to)
    if piece.seen_by:
        seen.seen_by.extend(piece.seen_by)
    for mark in compress(_MARKS, _marks_of(piece)):
        setattr(seen, mark, True)
