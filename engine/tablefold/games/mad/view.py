"""What each viewer sees, and what is kept from them."""

from functools import lru_cache

from google.protobuf.message import Message

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.engine import ALL, Chance, sees
from tablefold.engine.kit import redeal
from tablefold.games.mad import nukes
from tablefold.games.mad.cards import DECKS, Card, Deck
from tablefold.games.mad.defence import in_range
from tablefold.games.mad.state import Nuke, State
from tablefold.games.mad.turns import waiting_for
from tablefold.games.mad.using import CARDS_A_TURN
from tablefold.games.mad.world import route


def view(state: State, viewer: int) -> pb.View:
    parts = [
        _nuke_part(nuke, route(state, nuke.sender, nuke.target)) for nuke in state.nukes.values()
    ]
    for deck, cards in state.decks.items():
        shown = tuple(cards) if viewer == ALL else ()
        parts.append(_deck_part(deck, len(cards), shown, tuple(state.discards[deck])))
    seen = pb.View.FromString(b"".join(parts))
    seen.phase, seen.active_seat, seen.turn = state.phase, state.turn.seat, state.turns
    seen.cards_left = CARDS_A_TURN - state.turn.cards_used
    seen.waiting.extend(waiting_for(state))
    seen.config.CopyFrom(state.config)
    for seat in state.players:
        _fill_seat(seen.seats.add(), state, seat, viewer)
    return seen


def _fill_seat(seen: pb.SeatView, state: State, seat: int, viewer: int) -> None:
    player = state.players[seat]
    sizes = [len(player.hand[deck]) for deck in DECKS]
    seen.seat, seen.country, seen.health = seat, player.country, player.health
    seen.hand_size = sum(sizes)
    seen.attack_cards, seen.defence_cards, seen.power_up_cards = sizes
    seen.has_reagan, seen.has_shelter = player.has_reagan, bool(player.shelter)
    seen.under_emp, seen.out, seen.resigned = player.under_emp, player.out, seat in state.resigned
    if sees(viewer, seat):
        seen.hand.extend(player.cards)
    if player.allies or player.offers:
        seen.allies.extend(sorted(player.allies))
        seen.offers.extend(sorted(player.offers))


# A part is a serialized `View` with only some of its fields.
@lru_cache(maxsize=4096)
def _deck_part(deck: Deck, size: int, shown: tuple[Card, ...], discard: tuple[Card, ...]) -> bytes:
    part = pb.View()
    part.decks.add(deck=deck, size=size, cards=shown, discard=discard)
    return part.SerializeToString()


# Five players keep some fifty nukes in flight, and an event changes few of them.
@lru_cache(maxsize=4096)
def _nuke_part(nuke: Nuke, blips: int) -> bytes:
    part = pb.View()
    part.nukes.add(
        nuke=nuke.id,
        sender=nuke.sender,
        target=nuke.target,
        route=blips,
        distance=nuke.distance,
        cards=nuke.cards,
        damage=nukes.damage(nuke),
        speed=nukes.speed(nuke),
        moves_left=nukes.moves_left(nuke),
        jam=nuke.jam,
        faces=nuke.faces,
        in_range=in_range(nuke),
        aimed_at=nuke.aimed_at,
    )
    return part.SerializeToString()


def _others_cards(state: State, viewer: int, deck: Deck) -> list[list[Card]]:
    return [player.hand[deck] for seat, player in state.players.items() if seat != viewer]


def hidden_parts(state: State, viewer: int) -> dict[str, object]:
    parts: dict[str, object] = {}
    for deck in DECKS:
        name = pb.Deck.Name(deck).removeprefix("DECK_").lower()
        parts[f"{name} deck"] = state.decks[deck]
        parts[f"{name} cards in hands"] = _others_cards(state, viewer, deck)
    return parts


def resample_hidden(state: State, viewer: int, chance: Chance) -> None:
    for deck in DECKS:
        redeal([state.decks[deck], *_others_cards(state, viewer, deck)], chance)


def reveals(fact: Message, viewer: int) -> bool:
    """A card is shown when it leaves another's hand, or lands in one's own."""
    if not isinstance(fact, pb.CardsMoved):
        return False
    if fact.source.zone == pb.ZONE_HAND:
        return fact.source.seat != viewer
    return fact.destination.zone == pb.ZONE_HAND and fact.destination.seat == viewer
