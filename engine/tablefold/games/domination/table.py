"""The table for a frontend that doesn't know the game. A card is played with one tap."""

from collections import Counter
from collections.abc import Iterable, Iterator

from google.protobuf.message import Message

from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.engine import Names, layout
from tablefold.engine.layout import Choice, Element, Pick
from tablefold.games.domination.codes import Ask
from tablefold.games.domination.effects import subject_of
from tablefold.games.domination.table_cards import Cards, pick_name
from tablefold.games.domination.text import card_list
from tablefold.games.domination.turn import EMPTY_PILES_TO_END

ASKS: dict[str, str] = {
    Ask.ACT: "play a Support or deploy a Unit, or go on to buy",
    Ask.BUY: "play Resources and buy a card, or end the turn",
    Ask.USE_ABILITY: "use a unit's ability, or pass",
    Ask.REACT: "use a Reaction, or pass",
    Ask.CHOOSE: "choose an effect",
    Ask.GAIN: "gain a card from the Supply",
    Ask.SCRAP: "pick a card to scrap",
    Ask.DISCARD: "pick a card to discard",
    Ask.DAMAGE: "pick a unit to damage",
    Ask.RETURN_UNIT: "pick a unit to return to the hand",
    Ask.DEPLOY: "pick a Unit to deploy",
}
_PHASES = ("Setup", "Attack", "Action", "Buy", "Clean-up")
_PILES_ACROSS = 4


def draw(view: pb.View, viewer: int, names: Names) -> Element:
    cards = Cards(view)
    # Those on the table go first, so that a card which is played keeps its number among its like.
    players = [_player(seat, viewer, cards, names) for seat in view.seats]
    return layout.table(
        layout.row("status", *_status(view, cards), role="status"),
        *players,
        layout.grid("supply", *cards.piles, columns=_PILES_ACROSS, title="Supply", role="board"),
        layout.column("records", *_records(view, viewer, names), role="board"),
        _own(view, view.seats[viewer - 1], cards) if viewer > 0 else None,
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


def _status(view: pb.View, cards: Cards) -> Iterator[Element]:
    yield layout.counter("turn", "Turn", f"{view.turn} of {view.max_turns}")
    yield layout.counter("phase", "Phase", _PHASES[view.phase])
    if view.active_seat:
        active = view.seats[view.active_seat - 1]
        yield layout.counter("actions", "Actions", active.actions)
        yield layout.counter("buys", "Buys", active.buys)
        yield layout.counter("resources", "Resources", active.resources)
    empty = sum(not pile.face.value for pile in cards.piles)
    yield layout.counter("empty", "Empty piles", f"{empty} of {EMPTY_PILES_TO_END}")
    if view.HasField("step"):
        yield layout.label("question", view.question, states=("active",))


def _player(seat: pb.SeatView, viewer: int, cards: Cards, names: Names) -> Element:
    number = seat.seat
    deployed = cards.stacks(pb.ZONE_DEPLOYED, number, seat.deployed, ready=seat.ready)
    played = cards.stacks(pb.ZONE_PLAYED, number, [*seat.played, *seat.set_aside])
    hand = None
    if number != viewer:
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
        title=names[number],
        role="player",
        seat=number,
        states=("out",) if seat.resigned else (),
    )


def _own(view: pb.View, seat: pb.SeatView, cards: Cards) -> Element:
    number = seat.seat
    held = cards.each(pb.ZONE_HAND, number, seat.hand)
    discards = None
    if view.step.effect.from_discard and number in view.waiting:
        stacks = cards.stacks(pb.ZONE_DISCARD, number, seat.discard)
        discards = layout.fan("discards", *stacks, title="Your discards")
    hand = layout.fan("hand", *held, title="Your hand")
    return layout.column("own", discards, hand, role="hand", seat=number)


def _records(view: pb.View, viewer: int, names: Names) -> Iterator[Element]:
    """What a player who counts cards needs."""
    for seat in view.seats:
        yield layout.label(f"owned {seat.seat}", f"{names[seat.seat]} owns {_counts(seat.owned)}.")
    if viewer > 0:
        discards = card_list(sorted(view.seats[viewer - 1].discard))
        yield layout.label("discarded", f"Your discards: {discards or 'nothing'}.")
    yield layout.label("scrapheap", f"Scrapheap: {_counts(view.scrapheap)}.")


def _counts(counts: Iterable[pb.CardCount]) -> str:
    return card_list(Counter({each.card: each.count for each in counts})) or "nothing"
