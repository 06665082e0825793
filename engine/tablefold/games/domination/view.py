"""What each viewer sees, and what is kept from them."""

from functools import lru_cache
from itertools import groupby

from google.protobuf.message import Message

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.engine import ALL, Chance, sees
from tablefold.engine.kit import once_an_event, redeal
from tablefold.games.domination import choices, strength, text, turn
from tablefold.games.domination.dealing import HIDDEN_ZONES
from tablefold.games.domination.state import Player, State

# A player's piles, which its view has under the same names.
_OPEN_ZONES = ("deployed", "ready", "played", "set_aside")
_OWN_ZONES = ("hand", "discard")
_ALL_SECRET_ZONES = (*_OWN_ZONES, "deck")


def view(state: State, viewer: int) -> pb.View:
    seen = pb.View.FromString(_public_part(state))
    for at, (seat, player) in enumerate(state.players.items()):
        if sees(viewer, seat):
            _add_piles(seen.seats[at], player, _ALL_SECRET_ZONES if viewer == ALL else _OWN_ZONES)
    return seen


@once_an_event
def _public_part(state: State) -> bytes:
    seen = pb.View()
    seen.phase, seen.active_seat = state.phase, state.active_seat
    seen.turn, seen.max_turns = state.turn, state.config.max_turns
    for seat in state.players:
        _add_seat(state, seat, seen)
    if turn.ending(state) is None:
        seat, ask = choices.asked(state)
        seen.waiting.append(seat)
        if state.steps:
            seen.step.CopyFrom(state.steps[-1])
        seen.question = text.question(ask, seen.step)
    scrapheap = _counts_part(pb.View, "scrapheap", *sorted(state.scrapheap))
    return seen.SerializeToString() + _supply_part(state.piles, *state.supply.values()) + scrapheap


# A part is a serialized message with only some of its fields. An event changes few of them.
@lru_cache(maxsize=512)
def _supply_part(piles: bytes, *counts: int) -> bytes:
    part = pb.View.FromString(piles)
    for pile, count in zip(part.supply[:], counts, strict=True):
        pile.count = count
    return part.SerializeToString()


@lru_cache(maxsize=4096)
def _counts_part(kind: type[Message], field: str, *names: str) -> bytes:
    """The names come sorted, since the order in which the cards lie is secret."""
    part = kind()
    for name, copies in groupby(names):
        getattr(part, field).add(card=name, count=len(list(copies)))
    return part.SerializeToString()


def _add_seat(state: State, seat: int, seen: pb.View) -> None:
    player, added = state.players[seat], seen.seats.add()
    added.MergeFromString(_counts_part(pb.SeatView, "owned", *sorted(player.owned)))
    added.seat, added.score, added.resigned = seat, player.score, seat in state.resigned
    added.hand_size, added.deck_size = len(player.hand), len(player.deck)
    added.discard_size, added.scraps_left = len(player.discard), player.scraps_left
    added.attack, added.defence, added.lower_overrun = strength.totals(state, seat)
    added.actions = player.pool[cards.EFFECT_KIND_ACTIONS]
    added.buys = player.pool[cards.EFFECT_KIND_BUYS]
    added.resources = player.pool[cards.EFFECT_KIND_RESOURCES]
    _add_piles(added, player, _OPEN_ZONES)


def _add_piles(seen: pb.SeatView, player: Player, zones: tuple[str, ...]) -> None:
    for zone in zones:
        if names := getattr(player, zone):
            getattr(seen, zone).extend(names)


def hidden_parts(state: State, viewer: int) -> dict[str, object]:
    others = [player for seat, player in state.players.items() if seat != viewer]
    return {
        "draw decks": [player.deck for player in state.players.values()],
        "hands": [player.hand for player in others],
        "discard piles": [player.discard for player in others],
    }


def resample_hidden(state: State, viewer: int, chance: Chance) -> None:
    """What each seat owns is public, so cards stay with their owner."""
    for seat, player in state.players.items():
        private = [] if seat == viewer else [player.hand, player.discard]
        redeal([player.deck, *private], chance)


def reveals(fact: Message, viewer: int) -> bool:
    """A card is shown when it leaves, face up, a place that this viewer can't see into."""
    if not isinstance(fact, pb.CardsMoved) or not fact.cards:
        return False
    source, destination = fact.source, fact.destination
    if destination.zone in HIDDEN_ZONES:
        return source.zone == pb.ZONE_DECK and destination.seat == viewer
    return source.zone == pb.ZONE_DECK or (source.zone in HIDDEN_ZONES and source.seat != viewer)
