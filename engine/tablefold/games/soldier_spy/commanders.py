"""What Kings, Queens and Jacks can do. None of it uses an action (S16)."""

from collections.abc import Iterator
from itertools import combinations, product

from tablefold.api.soldier_spy.v1 import soldier_spy_pb2 as pb
from tablefold.engine import EVERYONE, Context, Refused
from tablefold.games.soldier_spy.cards import HEARTS, JACKS, KINGS, NUMBERS, QUEENS
from tablefold.games.soldier_spy.codes import Why
from tablefold.games.soldier_spy.combat import end_attack
from tablefold.games.soldier_spy.planning import require_no_plan
from tablefold.games.soldier_spy.showing import public, show
from tablefold.games.soldier_spy.state import Piece, State


def loans(state: State, seat: int) -> Iterator[tuple[Piece, Piece]]:
    """S23: each King and borrower."""
    army = state.army(seat)
    borrowers = [state.target] if state.round.attacks else army
    for king in (piece for piece in army if piece.card in KINGS and not piece.has_lent):
        yield from ((king, p) for p in borrowers if p.position == king.position and p is not king)


def lend(state: State, seat: int, action: pb.LendImmunity, context: Context) -> None:
    require_no_plan(state)
    king, borrower = state.own(seat, action.king), state.own(seat, action.borrower)
    if (king, borrower) not in loans(state, seat):
        raise Refused(
            Why.WRONG_CARD,
            "A King lends once a turn, to a card of its unit: in an answer, the one under attack.",
        )
    show(king, context)
    context.emit(pb.ImmunityLent(king=public(king), borrower=public(borrower)), to=EVERYONE)


def exchanges(state: State, seat: int) -> Iterator[tuple[int, list[int]]]:
    """S24, S32: each Queen's handle, or zero, and the two that would change places."""
    army = state.army(seat)
    queens = [piece for piece in army if piece.card in QUEENS and not piece.has_exchanged]
    may_manoeuvre = state.effect == pb.EFFECT_MANOEUVRES and not state.round.manoeuvred
    for one, other in combinations((piece for piece in army if piece.card in NUMBERS), 2):
        if one.position != other.position:
            by = [q.handle for q in queens if q.position in (one.position, other.position)]
            for queen in [0, *by] if may_manoeuvre else by:
                yield queen, [one.handle, other.handle]


def exchange(state: State, seat: int, action: pb.ExchangeCards, context: Context) -> None:
    require_no_plan(state)
    handles = sorted(action.cards)
    pair = [state.own(seat, handle) for handle in handles]
    if (action.queen, handles) not in exchanges(state, seat):
        raise Refused(
            Why.WRONG_CARD,
            "Once a round, a Queen exchanges a number card of her unit for one of another unit.",
        )
    if queen := state.pieces.get(action.queen):
        show(queen, context)
    exchanged = pb.CardsExchanged(queen=public(queen) if queen else None, cards=map(public, pair))
    context.emit(exchanged, to=EVERYONE)


def deflections(state: State, seat: int) -> Iterator[tuple[Piece, Piece]]:
    """S25, S26: each Jack and Heart. A Heart that shoots casts no spell."""
    attack = state.attack
    casters = attack.attackers[1:] if attack.ballista else attack.attackers
    hearts = [state.pieces[handle] for handle in casters if state.pieces[handle].suit == HEARTS]
    return product((p for p in state.army(seat) if p.card in JACKS and not p.tapped), hearts)


def deflect(state: State, seat: int, action: pb.Deflect, context: Context) -> None:
    jack, heart = state.own(seat, action.jack), state.pieces.get(action.heart)
    if heart is None or (jack, heart) not in deflections(state, seat):
        raise Refused(Why.WRONG_CARD, "An untapped Jack deflects a Heart's spell in this attack.")
    show(jack, context)
    context.emit(pb.SpellDeflected(jack=public(jack), heart=public(heart)), to=EVERYONE)
    if not state.attack.attackers:
        end_attack(state, context)
