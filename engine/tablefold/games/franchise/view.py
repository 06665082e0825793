"""What each viewer sees, and what is kept from them."""

from functools import lru_cache

from google.protobuf.message import Message

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.engine import ALL, Chance, sees
from tablefold.engine.kit import once_an_event, redeal
from tablefold.games.franchise import market
from tablefold.games.franchise.pieces import (
    NO_COMPANY,
    Cards,
    Company,
    Resource,
    Square,
    faces_part,
    holding_messages,
    play_message,
    square_message,
)
from tablefold.games.franchise.state import Map, Seat, State, controller_of


def view(state: State, viewer: int) -> pb.View:
    public_part, values = _in_public(state)
    seen = pb.View.FromString(public_part)
    if viewer == ALL:
        seen.deck.MergeFromString(faces_part(state.deck))
    for at, (number, seat) in enumerate(state.seats.items()):
        if (is_own := sees(viewer, number)) or state.phase == pb.PHASE_OVER:
            _add_secrets(seen.seats[at], seat, is_own, values)
    return seen


@once_an_event
def _in_public(state: State) -> tuple[bytes, dict[Company, int]]:
    """The part that everyone sees, and the companies' values."""
    config, is_over, seen = state.config, state.phase == pb.PHASE_OVER, pb.View()
    seen.phase, seen.round, seen.discard_size = state.phase, state.round, len(state.discard.actions)
    seen.waiting.extend(sorted(state.waiting))
    investment = state.round + -state.round % config.invest_every
    seen.next_investment_round = 0 if is_over or investment > config.rounds else investment
    seen.config.CopyFrom(config)
    _count(seen.deck, state.deck)
    if state.last_battles:
        seen.last_battles.extend(state.last_battles)
    for number, seat in state.seats.items():
        added = seen.seats.add()
        added.seat, added.resigned = number, number in state.resigned
        _count(added.hand, seat.hand)
        if seat.last_play:
            added.last_play.CopyFrom(play_message(seat.last_play))
    map_part, values = _on_map(state.map)
    return seen.SerializeToString() + map_part, values


def _count(seen: pb.Cards, cards: Cards) -> None:
    seen.action_count, seen.location_count = len(cards.actions), len(cards.locations)


def _add_secrets(seen: pb.SeatView, seat: Seat, is_own: bool, values: dict[Company, int]) -> None:
    stocks = tuple(seat.stocks)
    seen.MergeFromString(_stocks_part(stocks))
    seen.worth_dollars = market.worth(stocks, values)
    if is_own:
        seen.hand.MergeFromString(faces_part(seat.hand.in_order()))
        if seat.sealed:
            seen.sealed_play.CopyFrom(play_message(seat.sealed))


# A part is a serialized message with only some of its fields. The map changes once a round, so
# every event in the round has the same one.
@lru_cache(maxsize=1024)
def _on_map(on: Map) -> tuple[bytes, dict[Company, int]]:
    resources, cubes, hqs = dict(on.resources), dict(on.cubes), dict(on.hqs)
    companies = market.valuations(on)
    parts = [
        _square_part(at, resources.get(at), at in on.cities, hqs.get(at), cubes.get(at, ()))
        for at in sorted({*resources, *cubes, *on.cities, *hqs})
    ]
    parts.append(pb.View(companies=companies.values()).SerializeToString())
    return b"".join(parts), market.in_dollars(companies)


@lru_cache(maxsize=10_000)
def _square_part(
    square: Square,
    resource: Resource | None,
    city: bool,
    hq: Company | None,
    cubes: tuple[Company, ...],
) -> bytes:
    part, where, controller = pb.View(), square_message(square), controller_of(cubes)
    part.squares.add(
        square=where, resource=resource, city=city, hq=hq, cubes=cubes, controller=controller
    )
    return part.SerializeToString()


@lru_cache(maxsize=4096)
def _stocks_part(stocks: tuple[Company, ...]) -> bytes:
    return pb.SeatView(holdings=holding_messages(stocks)).SerializeToString()


def _others(state: State, viewer: int) -> list[Seat]:
    return [seat for number, seat in state.seats.items() if number != viewer]


def hidden_parts(state: State, viewer: int) -> dict[str, object]:
    others = _others(state, viewer)
    parts: dict[str, object] = {
        "action deck": state.deck.actions,
        "location deck": state.deck.locations,
        "hands": [seat.hand for seat in others],
        "sealed plays": [seat.sealed for seat in others],
    }
    if state.phase != pb.PHASE_OVER:
        parts["portfolios"] = [seat.portfolio for seat in others]
        parts["investments"] = [seat.investments for seat in others]
    return parts


def resample_hidden(state: State, viewer: int, chance: Chance) -> None:
    """It forgets the hands that the viewer has passed on, as the view does."""
    others = _others(state, viewer)
    redeal([state.deck.actions, *(seat.hand.actions for seat in others)], chance)
    redeal([state.deck.locations, *(seat.hand.locations for seat in others)], chance)
    for seat in others:
        if seat.sealed:
            seat.sealed = chance.choice(seat.hand.actions), chance.choice(seat.hand.locations)
    if state.phase != pb.PHASE_OVER:
        _resample_stock(state, viewer, chance)


def _resample_stock(state: State, viewer: int, chance: Chance) -> None:
    for seat in _others(state, viewer):
        seat.investments = [chance.choice([NO_COMPANY, *state.companies]) for _ in seat.investments]
    own = state.seats.get(viewer)
    portfolios = market.draw_portfolios(len(state.seats), chance)
    while own and own.portfolio not in portfolios:
        portfolios = market.draw_portfolios(len(state.seats), chance)
    if own:
        portfolios.remove(own.portfolio)
    for seat, portfolio in zip(_others(state, viewer), portfolios, strict=True):
        seat.portfolio = portfolio


def reveals(fact: Message, viewer: int) -> bool:
    """One's own portfolio and hands are shown when received, and others' secrets when turned up."""
    if isinstance(fact, pb.PortfolioDealt):
        return fact.seat == viewer
    if isinstance(fact, pb.CardsMoved):
        place = fact.destination
        return place.zone == pb.ZONE_HAND and place.seat == viewer and bool(fact.cards.actions)
    return isinstance(fact, pb.PlayRevealed | pb.PortfolioRevealed) and fact.seat != viewer
