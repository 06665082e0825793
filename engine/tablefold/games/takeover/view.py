"""What each viewer sees, and what is kept from them."""

from google.protobuf.message import Message

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.engine import ALL, Chance, sees
from tablefold.engine.kit import card_messages, redeal
from tablefold.games.takeover.state import State


def view(state: State, viewer: int) -> pb.View:
    seen = pb.View(
        phase=state.phase,
        battlefield=card_messages(state.battlefield),
        deck_size=len(state.deck),
        deck=card_messages(state.deck) if viewer == ALL else (),
        captor=state.captor,
        treaties_in_a_row=state.treaties_in_a_row,
    )
    for seat, hand in state.hands.items():
        seen.seats.add(
            seat=seat,
            hand_size=len(hand),
            hand=card_messages(hand) if sees(viewer, seat) else (),
            spoils_size=len(state.spoils[seat]),
            resigned=seat in state.resigned,
        )
    if treaty := state.treaty:
        seen.treaty.proposer = treaty.proposer
        seen.treaty.cut = treaty.cut if sees(viewer, treaty.proposer) else 0
        seen.treaty.accepted.extend(treaty.accepted)
        seen.treaty.waiting.extend(treaty.waiting)
    return seen


def hidden_parts(state: State, viewer: int) -> dict[str, object]:
    parts: dict[str, object] = {
        "deck": state.deck,
        "hands": [hand for seat, hand in state.hands.items() if seat != viewer],
        "spoils": state.spoils,
    }
    if state.treaty and state.treaty.proposer != viewer:
        parts["cut"] = state.treaty.cut
    return parts


def resample_hidden(state: State, viewer: int, chance: Chance) -> None:
    hands = [hand for seat, hand in state.hands.items() if seat != viewer]
    redeal([state.deck, state.out, *hands, *state.spoils.values()], chance)
    if state.treaty and state.treaty.proposer != viewer:
        state.treaty.cut = chance.between(0, len(state.deck))


def reveals(fact: Message, viewer: int) -> bool:
    """A card is shown when it lands on the Battlefield, or in one's own hand."""
    if not isinstance(fact, pb.CardsMoved):
        # T17 ends the match by what is left in the deck and the hands, and says so.
        return isinstance(fact, pb.ForcesSpent)
    place = fact.destination
    return place.zone == pb.ZONE_BATTLEFIELD or (
        place.zone == pb.ZONE_HAND and place.seat == viewer
    )
