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
    seen = pb.View(
        phase=state.phase,
        active_seat=state.turn.seat,
        turn=state.turns,
        cards_left=CARDS_A_TURN - state.turn.cards_used,
        waiting=waiting_for(state),
        config=state.config,
    )
    for seat, player in state.players.items():
        attack, defence, power_ups = (len(player.hand[deck]) for deck in DECKS)
        seen.seats.add(
            seat=seat,
            country=player.country,
            health=player.health,
            hand_size=attack + defence + power_ups,
            hand=player.cards if sees(viewer, seat) else None,
            attack_cards=attack,
            defence_cards=defence,
            power_up_cards=power_ups,
            has_reagan=player.has_reagan,
            has_shelter=bool(player.shelter),
            under_emp=player.under_emp,
            allies=sorted(player.allies),
            offers=sorted(player.offers),
            out=player.out,
            resigned=seat in state.resigned,
        )
    seen.nukes.extend(
        [_nuke_view(nuke, route(state, nuke.sender, nuke.target)) for nuke in state.nukes.values()]
    )
    for deck, cards in state.decks.items():
        shown = cards if viewer == ALL else None
        seen.decks.add(deck=deck, size=len(cards), cards=shown, discard=state.discards[deck])
    return seen


# Five players keep some fifty nukes in flight, and an event changes few of them.
@lru_cache(maxsize=4096)
def _nuke_view(nuke: Nuke, blips: int) -> pb.NukeView:
    return pb.NukeView(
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
