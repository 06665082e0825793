"""The table for a frontend that doesn't know the game. A card is played with one tap."""

from collections.abc import Sequence
from functools import cache, lru_cache

from google.protobuf.message import Message

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.api.v1.cards_pb2 import PlayingCard
from tablefold.engine import Names, layout, listed
from tablefold.engine.kit import Card, card_name, cards_from, suit_of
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
    played, seats = _cards(view.battlefield, ids), view.seats[:]
    hands = {seat.seat: _hand(seat, viewer, ids) for seat in seats}
    deck, own_hand = _cards(view.deck[-1:], ids), hands.pop(viewer, None)
    players = (
        _player(s.seat, names[s.seat], s.spoils_size, hands.get(s.seat), view.captor, s.resigned)
        for s in seats
    )
    return layout.table(
        layout.row("status", *_status(view, names), role="status"),
        *players,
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


def _held(card: Card | PlayingCard) -> str:
    return f"held {card_name(card)}"


def _deployable(view: pb.View, seat: int) -> int:
    suit, hand = view.battlefield[0].suit, cards_from(view.seats[seat - 1].hand)
    return sum(suit_of(card) == suit and not is_assassin(card) for card in hand)


def _cards(cards: Sequence[PlayingCard], ids: Ids, is_own: bool = False) -> list[Element]:
    return [_card(ids.next(card_name(each)), each, is_own) for each in cards_from(cards[:])]


@cache
def _card(id: str, card: Card, is_own: bool) -> Element:
    return layout.playing_card(id, card, pick_as=_held(card) if is_own else "")


def _hand(seat: pb.SeatView, viewer: int, ids: Ids) -> Element:
    name, is_own = f"hand {seat.seat}", seat.seat == viewer
    if not seat.hand:
        return layout.pile(name, count=seat.hand_size, title="Hand")
    cards = _cards(seat.hand, ids, is_own)
    if is_own:
        return layout.fan(name, *cards, title="Your hand", role="hand", seat=viewer)
    return layout.fan(name, *cards, title="Hand")


@lru_cache(maxsize=1024)
def _player(
    seat: int, name: str, spoils: int, hand: Element | None, captor: int, resigned: bool
) -> Element:
    return layout.row(
        f"seat {seat}",
        layout.pile(f"spoils {seat}", count=spoils, title="Spoils"),
        hand,
        title=name,
        role="player",
        seat=seat,
        badges=("captor",) if captor == seat else (),
        states=("out",) if resigned else (),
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
