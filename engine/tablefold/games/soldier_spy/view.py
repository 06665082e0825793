"""What each viewer sees."""

from functools import lru_cache
from itertools import compress
from operator import attrgetter

from msgspec import msgpack

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine import ALL, sees
from tablefold.engine.kit import Card, card_message, card_messages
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
_PIECES = msgpack.Decoder(list[Piece])


def view(state: State, viewer: int) -> pb.View:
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
        deck=card_messages(state.deck) if viewer == ALL else None,
        environment_seen=card_messages(state.environment_seen) or None,
        cleared=card_messages(state.cleared) or None,
        plan=plan_message(this_round.plan) if sees(viewer, this_round.seat) else None,
        stop=pb.StopView(tie=this_round.stop.tie) if this_round.stop else None,
        stage=this_round.stage,
        quiet_turns=max(0, state.turn - 1 - state.last_death_turn),
        config=state.config,
    )
    units, ground = state.units(), reach.ground_of(state)
    for seat in state.seats:
        parts, commanders = [], 0
        for position in POSITIONS:
            cards = msgpack.encode(units.get(unit := (seat, position), ()))
            acted = position in this_round.acted if seat == this_round.seat else None
            part, commanded = _unit_part(unit, cards, viewer, acted, ground, state.environment)
            parts.append(part)
            commanders += commanded
        army = seen.seats.add(
            seat=seat,
            resigned=seat in state.resigned,
            out_of_play=seat in ground.out_of_play,
            commanders=commanders,
        )
        army.MergeFromString(b"".join(parts))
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


# An event changes few of the units.
@lru_cache(maxsize=8192)
def _unit_part(
    unit: Unit,
    cards: bytes,
    viewer: int,
    acted: bool | None,
    ground: reach.Ground,
    environment: Card,
) -> tuple[bytes, bool]:
    """A serialized `SeatView` with this unit alone, and whether it has its commander.

    `cards` is its pieces, encoded to be a key. `acted` is None unless it is the seat's round.
    """
    pieces = _PIECES.decode(cards)
    army = pb.SeatView()
    seen = army.units.add(position=unit[1])
    if not pieces:
        return army.SerializeToString(), False
    seen.held_back = reach.is_held_back(ground, unit)
    seen.commanded = any(piece.card in FACES and not piece.dead for piece in pieces)
    if acted is not None:
        seen.acted = acted
        for seat, position in reach.hand_to_hand(ground, unit):
            seen.reach.add(seat=seat, position=position)
    for piece in pieces:
        strength = strength_under(environment, ground.effect, piece)
        _fill_card(seen.cards.add(handle=piece.handle), piece, strength, viewer)
    return army.SerializeToString(), seen.commanded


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
