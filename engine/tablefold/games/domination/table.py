"""The table for a frontend that doesn't know the game. A card is played with one tap."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from google.protobuf.message import Message

from tablefold.api.domination.v1 import card_set_pb2
from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.engine import Names, counted, layout, listed
from tablefold.engine.layout import Choice, Element, Pick
from tablefold.games.domination.cards.vocabulary import may_stop
from tablefold.games.domination.codes import Ask
from tablefold.games.domination.effects import subject_of
from tablefold.games.domination.state import EACH_TURN
from tablefold.games.domination.table_cards import Cards, Print, pick_name, supply_of
from tablefold.games.domination.text import card_list, copies
from tablefold.games.domination.turn import EMPTY_PILES_TO_END

_ASKS: dict[str, str] = {
    Ask.ACT: "play a Support or deploy a Unit, or go on to buy",
    Ask.BUY: "play Resources and buy a card, or end the turn",
    Ask.USE_ABILITY: "use a unit's ability, or pass",
    Ask.REACT: "use a Reaction, or pass",
    Ask.CHOOSE: "choose an effect",
    Ask.GAIN: "gain a card from the Supply",
    Ask.SCRAP: "pick a card to scrap",
    Ask.DISCARD: "pick a card to discard",
    Ask.DAMAGE: "pick a unit to damage",
    Ask.RETURN_UNIT: "pick a unit to return to its owner's hand",
    Ask.DEPLOY: "pick a Unit to deploy",
}
_PHASES = ("Setup", "Attack", "Action", "Buy", "Clean-up")


class _Side(NamedTuple):
    """What is drawn of one seat."""

    area: Element
    own_cards: Element | None
    records: list[Element]


def ask(kind: str, view: pb.View) -> str:
    words, effect = _ASKS[kind], view.step.effect
    if kind == Ask.SCRAP and effect.opponent:
        words = "scrap a card from the hand, a deployed unit, or the top of the draw deck"
    return f"{words}, or pass" if may_stop(effect) else words


def draw(view: pb.View, viewer: int, names: Names) -> Element:
    supply = supply_of(view)
    from_discard = view.step.effect.from_discard and viewer in view.waiting
    sides = [
        _side(
            seat.SerializeToString(),
            names[seat.seat],
            supply.prints,
            is_own=seat.seat == viewer,
            is_active=seat.seat == view.active_seat,
            from_discard=from_discard,
        )
        for seat in view.seats[:]
    ]
    records = [record for side in sides for record in side.records]
    scrapheap = layout.label("scrapheap", f"Scrapheap: {_counts(view.scrapheap)}.")
    return layout.table(
        layout.row("status", *_status(view, supply.empty_piles), role="status"),
        *(side.area for side in sides),
        supply.grid,
        layout.column("records", *records, scrapheap, role="board"),
        *(side.own_cards for side in sides),
    )


def picks(action: Message, view: pb.View, seat: int) -> list[Pick]:
    match action:
        case pb.Buy():
            # A purchase can end the turn, so a tap on the Supply to read a card doesn't make one.
            return [pick_name(pb.ZONE_SUPPLY, 0, action.card), Choice(f"Buy {action.card}")]
        case pb.Gain():
            return [pick_name(pb.ZONE_SUPPLY, 0, action.card), Choice(f"Gain {action.card}")]
        case pb.Deploy() if view.step.effect.from_discard:
            return [pick_name(pb.ZONE_DISCARD, seat, action.card)]
        case pb.PlayCard() | pb.React() | pb.Discard() | pb.Deploy():
            return [pick_name(pb.ZONE_HAND, seat, action.card)]
        case pb.UseAbility():
            return [pick_name(pb.ZONE_DEPLOYED, seat, action.card)]
        case pb.Damage() | pb.ReturnUnit():
            return [pick_name(pb.ZONE_DEPLOYED, subject_of(view.step), action.card)]
        case pb.Scrap(zone=pb.ZONE_DECK):
            return [_deck_id(seat)]
        case pb.Scrap():
            return [pick_name(action.zone, seat, action.card)]
    return []


def _deck_id(seat: int) -> str:
    return f"deck {seat}"


def _status(view: pb.View, empty: int) -> Iterator[Element]:
    yield layout.counter("turn", "Turn", f"{view.turn} of {view.max_turns}")
    yield layout.counter("phase", "Phase", _PHASES[view.phase])
    if view.active_seat:
        active = view.seats[view.active_seat - 1]
        yield layout.counter("actions", "Actions", active.actions)
        yield layout.counter("buys", "Buys", active.buys)
        yield layout.counter("resources", "Resources", active.resources)
    yield layout.counter("empty", "Empty piles", f"{empty} of {EMPTY_PILES_TO_END}")
    if view.HasField("step"):
        yield layout.label("question", view.question, states=("active",))


# Most events change one seat.
@lru_cache(maxsize=1024)
def _side(
    packed: bytes,
    name: str,
    prints: frozenset[Print],
    *,
    is_own: bool,
    is_active: bool,
    from_discard: bool,
) -> _Side:
    seat, cards = pb.SeatView.FromString(packed), Cards(prints)
    # Those on the table go first, so that a card which is played keeps its number among its like.
    area = _area(seat, name, cards, is_own, () if is_active else tuple(_to_come(seat)))
    records = [layout.label(f"owned {seat.seat}", f"{name} owns {_counts(seat.owned)}.")]
    if not is_own:
        return _Side(area, None, records)
    discards = card_list(sorted(seat.discard[:])) or "nothing"
    records.append(layout.label("discarded", f"Your discards: {discards}."))
    return _Side(area, _own_cards(seat, cards, from_discard), records)


def _to_come(seat: pb.SeatView) -> Iterator[str]:
    """What a seat has gained for its next turn, as by a Reaction."""
    for kind, noun, count in (
        (card_set_pb2.EFFECT_KIND_ACTIONS, "action", seat.actions),
        (card_set_pb2.EFFECT_KIND_BUYS, "buy", seat.buys),
        (card_set_pb2.EFFECT_KIND_RESOURCES, "resource", seat.resources),
    ):
        if (gained := count - EACH_TURN[kind]) > 0:
            yield f"+{counted(gained, noun)} next turn"


def _area(
    seat: pb.SeatView, name: str, cards: Cards, is_own: bool, badges: tuple[str, ...]
) -> Element:
    number = seat.seat
    deployed = cards.stacks(pb.ZONE_DEPLOYED, number, seat.deployed, ready=seat.ready)
    played = cards.stacks(pb.ZONE_PLAYED, number, seat.played[:] + seat.set_aside[:])
    hand = None
    if not is_own:
        held = cards.each(pb.ZONE_HAND, number, seat.hand)
        hand = layout.pile(f"hand {number}", count=seat.hand_size, title="Hand")
        hand = layout.fan(f"hand {number}", *held, title="Hand") if held else hand
    shield = (f"-{seat.lower_overrun} overrun",) if seat.lower_overrun else ()
    return layout.row(
        f"seat {number}",
        layout.counter(f"score {number}", "Score", seat.score),
        layout.counter(f"attack {number}", "Attack", seat.attack),
        layout.counter(f"defence {number}", "Defence", seat.defence, badges=shield),
        layout.pile(_deck_id(number), count=seat.deck_size, title="Draw deck"),
        layout.pile(f"discard {number}", count=seat.discard_size, title="Discards"),
        hand,
        layout.fan(f"deployed {number}", *deployed, title="Deployed"),
        layout.fan(f"played {number}", *played, title="Played") if played else None,
        title=name,
        role="player",
        seat=number,
        badges=badges,
        states=("out",) if seat.resigned else (),
    )


def _own_cards(seat: pb.SeatView, cards: Cards, from_discard: bool) -> Element:
    number = seat.seat
    held = cards.each(pb.ZONE_HAND, number, seat.hand)
    discards = None
    if from_discard:
        stacks = cards.stacks(pb.ZONE_DISCARD, number, seat.discard)
        discards = layout.fan("discards", *stacks, title="Your discards")
    hand = layout.fan("hand", *held, title="Your hand")
    return layout.column("own", discards, hand, role="hand", seat=number)


def _counts(counts: Sequence[pb.CardCount]) -> str:
    return _in_words(*[(each.card, each.count) for each in counts[:]])


@lru_cache(maxsize=1024)
def _in_words(*counts: tuple[str, int]) -> str:
    return listed(copies(card, count) for card, count in counts) or "nothing"
