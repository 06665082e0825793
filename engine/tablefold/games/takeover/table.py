"""The table for a frontend that doesn't know the game. A card is played with one tap."""

from google.protobuf.message import Message

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.api.v1.cards_pb2 import PlayingCard
from tablefold.engine import Names, layout, listed
from tablefold.engine.kit import card_name, cards_from, suit_of
from tablefold.engine.layout import Choice, Element, Ids, Pick
from tablefold.games.takeover.battle import is_assassin
from tablefold.games.takeover.codes import Ask

ASKS: dict[str, str] = {
    Ask.DECLARE_WAR: "declare war",
    Ask.PLAY: "play a card",
    Ask.SLAP: "slap the Joker",
    Ask.TURN_TRIGGER: "turn the next Trigger",
    Ask.ANSWER_TREATY: "answer the treaty",
    Ask.IDLE: "The match ends if nobody plays",
}
_PHASES = {
    pb.PHASE_PEACE: "Peace",
    pb.PHASE_BATTLE: "Battle",
    pb.PHASE_COUP: "Coup",
    pb.PHASE_CAPTURED: "Captured",
}


def draw(view: pb.View, viewer: int, names: Names) -> Element:
    ids = Ids()
    # The Battlefield goes first, so that a card which is played keeps its number among its like.
    played = [layout.playing_card(ids.next(card_name(each)), each) for each in view.battlefield]
    hands = {seat.seat: _hand(seat, viewer, ids) for seat in view.seats}
    deck = [layout.playing_card(ids.next(card_name(each)), each) for each in view.deck[-1:]]
    own_hand = hands.pop(viewer, None)
    return layout.table(
        layout.row("status", *_status(view, names), role="status"),
        *(_player(seat, hands.get(seat.seat), view, names) for seat in view.seats),
        layout.row(
            "middle",
            layout.pile("deck", *deck, count=view.deck_size, title="Resource deck"),
            layout.fan("battlefield", *played, title="Battlefield"),
            role="board",
        ),
        own_hand,
    )


def picks(action: Message, view: pb.View, seat: int) -> list[Pick]:
    match action:
        case pb.Assassinate(card=card) | pb.Deploy(cards=[card]):
            return [_held(card)]
        case pb.Deploy(cards=cards) if len(cards) < _deployable(view, seat):
            return [Choice(f"Deploy {len(cards)} cards"), layout.any_order(map(_held, cards))]
        case pb.TurnTrigger():
            return ["deck"]
    return []


def _held(card: PlayingCard) -> str:
    return f"held {card_name(card)}"


def _deployable(view: pb.View, seat: int) -> int:
    suit, hand = view.battlefield[0].suit, cards_from(view.seats[seat - 1].hand)
    return sum(suit_of(card) == suit and not is_assassin(card) for card in hand)


def _hand(seat: pb.SeatView, viewer: int, ids: Ids) -> Element:
    name = f"hand {seat.seat}"
    if not seat.hand:
        return layout.pile(name, count=seat.hand_size, title="Hand")
    is_own = seat.seat == viewer
    cards = (
        layout.playing_card(ids.next(card_name(card)), card, pick_as=_held(card) if is_own else "")
        for card in seat.hand
    )
    if is_own:
        return layout.fan(name, *cards, title="Your hand", role="hand", seat=viewer)
    return layout.fan(name, *cards, title="Hand")


def _player(seat: pb.SeatView, hand: Element | None, view: pb.View, names: Names) -> Element:
    return layout.row(
        f"seat {seat.seat}",
        layout.pile(f"spoils {seat.seat}", count=seat.spoils_size, title="Spoils"),
        hand,
        title=names[seat.seat],
        role="player",
        seat=seat.seat,
        badges=("captor",) if view.captor == seat.seat else (),
        states=("out",) if seat.resigned else (),
    )


def _status(view: pb.View, names: Names) -> list[Element]:
    status = [layout.label("phase", _PHASES.get(view.phase, ""))]
    if view.treaties_in_a_row:
        status.append(layout.counter("treaties", "Treaties in a row", view.treaties_in_a_row))
    if view.HasField("treaty"):
        waiting = listed(names[seat] for seat in view.treaty.waiting)
        offer = f"{names[view.treaty.proposer]} offers a treaty. It waits for {waiting}."
        status.append(layout.label("treaty", offer, states=("active",)))
    return status
