"""Moving cards, who sees them move, and the setup."""

from collections.abc import Sequence

from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.engine import EVERYONE, NOBODY, Context, only
from tablefold.engine.kit import top
from tablefold.games.domination.cards.vocabulary import (
    CHOSEN_PILE_SIZE,
    CHOSEN_PILES,
    FIXED_PILES,
    PILES_OF_A_FAMILY,
)
from tablefold.games.domination.state import HAND_SIZE, State, opponent_of

HIDDEN_ZONES = (pb.ZONE_DECK, pb.ZONE_HAND, pb.ZONE_DISCARD)
_SHARED_ZONES = (pb.ZONE_SUPPLY, pb.ZONE_SCRAPHEAP)

STARTING_FACTORIES = 7
STARTING_PLATOONS = 3


def move(
    seat: int,
    names: Sequence[str],
    source: pb.Zone.ValueType,
    destination: pb.Zone.ValueType,
    context: Context,
    *,
    forced: bool = False,
) -> None:
    """Move a seat's cards. Between two hidden zones only it sees them."""
    if not names:
        return
    moved, audience, face_down = pb.CardsMoved(count=len(names), forced=forced), EVERYONE, None
    for place, zone in ((moved.source, source), (moved.destination, destination)):
        place.zone, place.seat = zone, 0 if zone in _SHARED_ZONES else seat
    if source in HIDDEN_ZONES and destination in HIDDEN_ZONES:
        audience, face_down = only(seat), pb.CardsMoved()
        face_down.CopyFrom(moved)
    moved.cards.extend(names)
    context.emit(moved, to=audience, cover=face_down)


def refill(state: State, seat: int, context: Context) -> None:
    """D17"""
    player = state.players[seat]
    if player.discard and not player.deck:
        deck = context.chance.shuffled(player.discard)
        face_down = pb.DeckShuffled(seat=seat, count=len(deck))
        shuffled = pb.DeckShuffled(seat=seat, count=len(deck), cards=deck)
        context.emit(shuffled, to=NOBODY, cover=face_down)


def draw(state: State, seat: int, count: int, context: Context) -> None:
    """D17"""
    player = state.players[seat]
    while count and (player.deck or player.discard):
        refill(state, seat, context)
        drawn = top(player.deck, count)
        move(seat, drawn, pb.ZONE_DECK, pb.ZONE_HAND, context)
        count -= len(drawn)


def set_up(state: State, first_seat: int, context: Context) -> None:
    """D6, D7"""
    _lay_supply(state.config, context)
    card_set = state.config.card_set
    factory, platoon = card_set.basic_factory.name, card_set.infantry_platoon.name
    for seat in state.players:
        taken = [factory] * STARTING_FACTORIES + [platoon] * STARTING_PLATOONS
        move(seat, taken, pb.ZONE_SUPPLY, pb.ZONE_DISCARD, context)
        draw(state, seat, HAND_SIZE, context)
    move(opponent_of(first_seat), [platoon], pb.ZONE_SUPPLY, pb.ZONE_DEPLOYED, context)


def _lay_supply(config: pb.Config, context: Context) -> None:
    """D2"""
    laid = pb.SupplyLaid(tells_of_kept_bonuses=context.rules_version >= 2)
    for pile, size in FIXED_PILES.items():
        laid.piles.add(card=getattr(config.card_set, pile).name, count=size)
    for option, kinds in CHOSEN_PILES.items():
        named = getattr(config, option)
        family = [card for card in config.card_set.cards if card.kind in kinds]
        piles = [card for card in family if card.name in named]
        piles += context.chance.shuffled(card for card in family if card.name not in named)
        for card in sorted(piles[:PILES_OF_A_FAMILY], key=lambda card: (card.cost, card.name)):
            laid.piles.add(card=card.name, count=CHOSEN_PILE_SIZE)
    context.emit(laid, to=EVERYONE)
