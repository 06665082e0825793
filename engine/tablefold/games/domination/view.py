"""What each viewer sees, and what is kept from them."""

from collections import Counter
from functools import lru_cache

from google.protobuf.message import Message

from tablefold.api.domination.v1 import card_set_pb2 as cards
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.engine import ALL, Chance, sees
from tablefold.engine.kit import redeal
from tablefold.games.domination import choices, strength, text, turn
from tablefold.games.domination.dealing import HIDDEN_ZONES
from tablefold.games.domination.state import State


def view(state: State, viewer: int) -> pb.View:
    seen = pb.View(
        phase=state.phase,
        active_seat=state.active_seat,
        turn=state.turn,
        max_turns=state.config.max_turns,
    )
    seen.MergeFromString(_counts_part(pb.View, "scrapheap", *sorted(state.scrapheap)))
    for seat in state.players:
        _add_seat(state, seat, viewer, seen)
    piles = [
        _pile_part(state.cards[name].SerializeToString(), state.texts[name], count)
        for name, count in state.supply.items()
    ]
    seen.MergeFromString(b"".join(piles))
    if turn.ending(state) is None:
        seat, ask = choices.asked(state)
        seen.waiting.append(seat)
        if state.steps:
            seen.step.CopyFrom(state.steps[-1])
        seen.question = text.question(ask, seen.step)
    return seen


# A part is a serialized message with only some of its fields. An event changes few of them.
@lru_cache(maxsize=4096)
def _pile_part(card: bytes, card_text: str, count: int) -> bytes:
    pile = pb.Pile(card=cards.Card.FromString(card), text=card_text, count=count)
    return pb.View(supply=[pile]).SerializeToString()


@lru_cache(maxsize=4096)
def _counts_part(kind: type[Message], field: str, *names: str) -> bytes:
    """The names come sorted, since the order in which the cards lie is secret."""
    counts = [pb.CardCount(card=name, count=count) for name, count in Counter(names).items()]
    return kind(**{field: counts}).SerializeToString()


def _add_seat(state: State, seat: int, viewer: int, seen: pb.View) -> None:
    player, is_own = state.players[seat], sees(viewer, seat)
    attack, defence, lower_overrun = strength.totals(state, seat)
    added = seen.seats.add(
        seat=seat,
        hand_size=len(player.hand),
        hand=player.hand if is_own else (),
        deck_size=len(player.deck),
        deck=player.deck if viewer == ALL else (),
        discard_size=len(player.discard),
        discard=player.discard if is_own else (),
        deployed=player.deployed,
        ready=player.ready,
        played=player.played,
        set_aside=player.set_aside,
        score=player.score,
        attack=attack,
        defence=defence,
        lower_overrun=lower_overrun,
        actions=player.pool[cards.EFFECT_KIND_ACTIONS],
        buys=player.pool[cards.EFFECT_KIND_BUYS],
        resources=player.pool[cards.EFFECT_KIND_RESOURCES],
        scraps_left=player.scraps_left,
        resigned=seat in state.resigned,
    )
    added.MergeFromString(_counts_part(pb.SeatView, "owned", *sorted(player.owned)))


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
