"""What each viewer sees."""

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine import ALL, sees
from tablefold.engine.kit import card_message, card_messages
from tablefold.games.soldier_spy import reach
from tablefold.games.soldier_spy.cards import FACES
from tablefold.games.soldier_spy.combat import immunities
from tablefold.games.soldier_spy.environment import strength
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


def view(state: State, viewer: int) -> pb.View:
    this_round = state.round
    seen = pb.View(
        phase=state.phase,
        waiting=state.waiting,
        active_seat=this_round.seat,
        turn=state.turn,
        order=state.order,
        environment=card_message(state.environment) if state.environment else None,
        effect=state.effect,
        deck_size=len(state.deck),
        deck=card_messages(state.deck) if viewer == ALL else (),
        environment_seen=card_messages(state.environment_seen),
        cleared=card_messages(state.cleared),
        plan=plan_message(this_round.plan) if sees(viewer, this_round.seat) else None,
        stop=pb.StopView(tie=this_round.stop.tie) if this_round.stop else None,
        stage=this_round.stage,
        quiet_turns=max(0, state.turn - 1 - state.last_death_turn),
        config=state.config,
    )
    units = state.units()
    for seat in state.seats:
        army = seen.seats.add(
            seat=seat, resigned=seat in state.resigned, out_of_play=seat in state.out_of_play
        )
        for position in POSITIONS:
            unit = army.units.add(position=position)
            if pieces := units.get((seat, position)):
                _fill_unit(unit, state, (seat, position), pieces, viewer)
                army.commanders += unit.commanded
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


def _fill_unit(
    seen: pb.UnitView, state: State, unit: Unit, pieces: list[Piece], viewer: int
) -> None:
    seen.commanded = any(piece.card in FACES and not piece.dead for piece in pieces)
    seen.held_back = reach.is_held_back(state, unit)
    if unit[0] == state.round.seat:
        seen.acted = unit[1] in state.round.acted
        for seat, position in reach.hand_to_hand(state, unit):
            seen.reach.add(seat=seat, position=position)
    for piece in pieces:
        _fill_card(seen.cards.add(handle=piece.handle), state, piece, viewer)


def _fill_card(seen: pb.CardView, state: State, piece: Piece, viewer: int) -> None:
    immune_to = piece.borrowed
    if knows(viewer, piece):
        seen.card.CopyFrom(card_message(piece.card))
        seen.suit, seen.strength = piece.suit, strength(state, piece)
        immune_to = immunities(piece)
    if piece.suit_shown:
        seen.suit, seen.suit_shown = piece.suit, True
        seen.shown, seen.face_up = piece.shown, not piece.face_down
    if immune_to:
        seen.immune_to.extend(immune_to)
    if piece.seen_by:
        seen.seen_by.extend(piece.seen_by)
    for mark in _MARKS:
        if getattr(piece, mark):
            setattr(seen, mark, True)
