"""The table for a frontend that doesn't know the game. Pick a card, and then what it is used on."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache

from google.protobuf.message import Message

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.engine import Names, counted, layout, listed
from tablefold.engine.layout import Choice, Color, Element, ElementState, Ids, Pick
from tablefold.games.mad import table_map
from tablefold.games.mad.cards import BOOSTS, DECK_OF, Card
from tablefold.games.mad.codes import Ask
from tablefold.games.mad.dealing import HAND_PLACES
from tablefold.games.mad.nukes import POWER_UP_DISTANCE
from tablefold.games.mad.table_map import COUNTRIES, Sky, country_id, nuke_id
from tablefold.games.mad.text import CARD_NAMES, DECK_NAMES, mix

ASKS: dict[str, str] = {
    Ask.CHOOSE_COUNTRY: "choose a country",
    Ask.FILL_HAND: "choose the mix of a first hand",
    Ask.TAKE_TURN: "use a card, or end the turn",
    Ask.AIM_MULTI_AIR: "aim the Multi-Air at another nuke, or fire it",
    Ask.LAST_CHANCE: "stop a nuke with the Reagan card, or pass",
    Ask.ANSWER_OFFER: "accept an alliance, or let the offer lapse",
}
_CARD_TEXTS = {
    pb.CARD_NUKE_1: "Fire at a country for 1 damage.",
    pb.CARD_NUKE_2: "Fire at a country for 2 damage.",
    pb.CARD_SHELTER: "Halves the next hit on you.",
    pb.CARD_ANTI_AIR: "Roll to destroy a nuke in range.",
    pb.CARD_INTERCEPTOR: "Roll to turn back a nuke in range.",
    pb.CARD_MULTI_AIR: "Roll to destroy each nuke in range.",
    **dict.fromkeys(BOOSTS, f"For your nuke, {POWER_UP_DISTANCE} or more blips out."),
    pb.CARD_EMP: "A country loses a turn. Nukes near it stop, and others slow.",
}
_DECK_COLORS: dict[int, Color] = {
    pb.DECK_ATTACK: "red",
    pb.DECK_DEFENCE: "blue",
    pb.DECK_POWER_UP: "yellow",
}
_LAST_CHANCE = layout.label("news", "Last chance before a hit!", states=("threatened",))
_UNDER_EMP = layout.label("news", "Under an EMP, only a Shelter can be used.", states=("active",))
_REAGAN = layout.card("reagan", "Reagan", "Destroy any nuke, at any time.", color="white")


def draw(view: pb.View, viewer: int, names: Names) -> Element:
    ids, sky = Ids(), Sky(view)
    seats, health = view.seats[:], view.config.health
    hands = {
        seat.seat: [_card(ids.next(CARD_NAMES[card]), card, viewer > 0) for card in seat.hand[:]]
        for seat in seats
    }
    own_hand = hands.pop(viewer, [])
    if viewer > 0 and seats[viewer - 1].has_reagan:
        own_hand.append(_REAGAN)
    players = (
        _player(
            seat.SerializeToString(),
            names[seat.seat],
            health,
            sky.countries,
            tuple(hands.get(seat.seat, ())),
            sky.threats_to(seat.seat),
        )
        for seat in seats
    )
    return layout.table(
        _status(view),
        *players,
        table_map.draw(view, viewer, sky, names),
        _decks(*[deck.SerializeToString() for deck in view.decks[:]]),
        _own_hand(viewer, *own_hand) if own_hand else None,
    )


def picks(action: Message, view: pb.View, seat: int) -> list[Pick]:
    def country(of: int) -> str:
        """An alliance can be offered to one who has yet to choose."""
        chosen = view.seats[of - 1].country
        return country_id(chosen) if chosen else f"seat {of}"

    match action:
        case pb.PlayReagan():
            return [_REAGAN.face.id, nuke_id(action.nuke)]
        case pb.ChooseCountry():
            return [country_id(action.country)]
        case pb.Launch():
            return [_held(action.card), country(action.target)]
        case pb.NameFaces():
            faces = layout.any_order(Choice(str(face)) for face in action.faces)
            return [Choice("Name two die faces"), faces]
        case pb.PowerUp():
            return [_held(action.card), nuke_id(action.nuke)]
        case pb.BuildShelter():
            return [_held(pb.CARD_SHELTER), Choice("Put it up")]
        case pb.FireAntiAir():
            return [_held(pb.CARD_ANTI_AIR), nuke_id(action.nuke)]
        case pb.Intercept():
            return [_held(pb.CARD_INTERCEPTOR), nuke_id(action.nuke)]
        case pb.AimMultiAir() if view.phase == pb.PHASE_AIMING:
            return [nuke_id(action.nuke)]
        case pb.AimMultiAir():
            return [_held(pb.CARD_MULTI_AIR), nuke_id(action.nuke)]
        case pb.PlayEmp():
            return [_held(pb.CARD_EMP), country(action.target)]
        case pb.Discard():
            return [_held(action.card), Choice("Discard it")]
        case pb.EndTurn():
            own = view.seats[seat - 1]
            if places := HAND_PLACES - own.attack_cards - own.defence_cards:
                return [Choice("End turn"), Choice(f"Draw {mix(action.attack_cards, places)}")]
        case pb.OfferAlliance():
            return [Choice("Offer an alliance"), country(action.partner)]
        case pb.EndAlliance():
            return [Choice("End an alliance"), country(action.partner)]
    return []


def _held(card: Card) -> str:
    return f"held {CARD_NAMES[card]}"


@cache
def _card(id: str, card: Card, is_own: bool) -> Element:
    color, pick_as = _DECK_COLORS[DECK_OF[card]], _held(card) if is_own else ""
    return layout.card(id, CARD_NAMES[card], _CARD_TEXTS[card], color=color, pick_as=pick_as)


@lru_cache(maxsize=1024)
def _own_hand(seat: int, *cards: Element) -> Element:
    return layout.fan("hand", *cards, title="Your hand", role="hand", seat=seat)


@lru_cache(maxsize=1024)
def _decks(*packed: bytes) -> Element:
    return layout.row("decks", *map(_deck, packed), table_map.KEY, role="board")


@lru_cache(maxsize=1024)
def _deck(packed: bytes) -> Element:
    deck = pb.DeckView.FromString(packed)
    name = DECK_NAMES[deck.deck]
    discards = listed(f"{n} {CARD_NAMES[card]}" for card, n in Counter(deck.discard).items())
    return layout.pile(
        f"{name} deck",
        count=deck.size,
        title=name.capitalize(),
        color=_DECK_COLORS[deck.deck],
        label=f"The {name} deck: {counted(deck.size, 'card')}. Discarded: {discards or 'none'}",
    )


def _status(view: pb.View) -> Element:
    config, phase, news = view.config, view.phase, None
    if phase == pb.PHASE_LAST_CHANCE:
        news = _LAST_CHANCE
    elif phase == pb.PHASE_TURN and view.seats[view.active_seat - 1].under_emp:
        news = _UNDER_EMP
    turn = f"{view.turn} of {config.max_turns}" if view.turn else "setup"
    odds = f"{config.defence_hits} of {config.defence_rolls} dice"
    return _status_row(turn, view.cards_left, odds, news)


@lru_cache(maxsize=1024)
def _status_row(turn: str, cards_left: int, odds: str, news: Element | None) -> Element:
    return layout.row(
        "status",
        layout.counter("turn", "Turn", turn),
        layout.counter("cards left", "Cards to use", cards_left),
        layout.counter("odds", "Defence needs", odds),
        news,
        role="status",
    )


@lru_cache(maxsize=1024)
def _player(
    packed: bytes,
    name: str,
    most_health: int,
    countries: tuple[int, ...],
    hand: tuple[Element, ...],
    threats: tuple[Element, ...],
) -> Element:
    seat = pb.SeatView.FromString(packed)
    number = seat.seat
    counts = seat.attack_cards, seat.defence_cards, seat.power_up_cards
    states: tuple[ElementState, ...] = ("out",) if seat.out else ()
    return layout.row(
        f"seat {number}",
        layout.bar(f"health {number}", "Health", seat.health, most_health),
        layout.fan(f"hand {number}", *hand) if hand else None,
        None if hand or seat.out else _backs(number, counts),
        *threats,
        title=name,
        role="player",
        seat=number,
        color=COUNTRIES[seat.country].color,
        badges=tuple(_marks(seat, countries)),
        states=states,
    )


@lru_cache(maxsize=1024)
def _backs(seat: int, counts: tuple[int, int, int]) -> Element:
    attack, defence, power_ups = counts
    words = f"{attack} attack, {defence} defence, {counted(power_ups, 'power-up')}"
    return layout.label(f"backs {seat}", f"Holds {words}")


def _marks(seat: pb.SeatView, countries: tuple[int, ...]) -> Iterator[str]:
    def name_of(seat: int) -> str:
        return COUNTRIES[countries[seat]].name if countries[seat] else f"seat {seat}"

    if seat.country:
        yield name_of(seat.seat)
    if seat.out:
        yield "resigned" if seat.resigned else "destroyed"
    if seat.has_reagan:
        yield "Reagan card"
    yield from table_map.conditions(seat)
    yield from (f"ally: {name_of(other)}" for other in seat.allies[:])
    yield from (f"offer to {name_of(other)}" for other in seat.offers[:])
