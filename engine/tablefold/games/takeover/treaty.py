"""The Peace Treaty."""

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.engine import EVERYONE, NOBODY, Context, Refused, only
from tablefold.engine.kit import going_left
from tablefold.games.takeover.battle import require_battle
from tablefold.games.takeover.codes import Ask, Why
from tablefold.games.takeover.dealing import DECK, draw, hand, move
from tablefold.games.takeover.state import HAND_SIZE, State


def offer(state: State, seat: int, cut: int, context: Context) -> None:
    """T10, T12"""
    require_battle(state, context)
    if state.treaty:
        raise Refused(Why.TREATY_OPEN, "Another offer is open.")
    if cut > len(state.deck):
        raise Refused(Why.BAD_CUT, f"Cut 1 to {len(state.deck)} cards, or 0 to leave it to chance.")
    offered = pb.TreatyOffered(seat=seat, cut=cut)
    context.emit(offered, to=only(seat), cover=pb.TreatyOffered(seat=seat))


def answer(state: State, seat: int, accept: bool, context: Context) -> None:
    context.answering(seat, Ask.ANSWER_TREATY)
    context.emit(pb.TreatyAnswered(seat=seat, accepted=accept), to=EVERYONE)
    sign_if_answered(state, context)


def sign_if_answered(state: State, context: Context) -> None:
    """T11, T12"""
    treaty = state.treaty
    if treaty is None or treaty.waiting:
        return
    cut = treaty.cut or context.chance.between(1, len(state.deck))
    signers = going_left(treaty.proposer, [treaty.proposer, *treaty.accepted])
    context.emit(pb.TreatySigned(seats=signers), to=EVERYONE)
    for seat in signers:
        move(state.hands[seat], hand(seat), DECK, context)
    context.emit(pb.DeckCut(count=cut), to=NOBODY, cover=pb.DeckCut())
    for seat in going_left(treaty.proposer + 1, signers) * HAND_SIZE:
        draw(state, seat, 1, context)
