"""What each viewer sees, and what is kept from them."""

from functools import lru_cache

from google.protobuf.message import Message

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.engine import ALL, Chance, sees
from tablefold.engine.kit import redeal
from tablefold.games.franchise import market
from tablefold.games.franchise.pieces import (
    NO_COMPANY,
    Company,
    Play,
    Resource,
    Square,
    cards_message,
    faces_part,
    holding_messages,
    play_message,
    square_message,
)
from tablefold.games.franchise.state import Map, Seat, State, controller_of


def view(state: State, viewer: int) -> pb.View:
    config, deck, is_over = state.config, state.deck, state.phase == pb.PHASE_OVER
    map_part, values = _on_map(state.map)
    parts = [map_part]
    for number, seat in state.seats.items():
        sizes = len(seat.hand.actions), len(seat.hand.locations)
        parts.append(_seat_part(number, *sizes, seat.last_play, number in state.resigned))
    seen = pb.View.FromString(b"".join(parts))
    seen.phase, seen.round, seen.discard_size = state.phase, state.round, len(state.discard.actions)
    seen.waiting.extend(sorted(state.waiting))
    investment = state.round + -state.round % config.invest_every
    seen.next_investment_round = 0 if is_over or investment > config.rounds else investment
    seen.config.CopyFrom(config)
    seen.deck.CopyFrom(cards_message(deck, face_up=viewer == ALL))
    if state.last_battles:
        seen.last_battles.extend(state.last_battles)
    for at, (number, seat) in enumerate(state.seats.items()):
        if (is_own := sees(viewer, number)) or is_over:
            _add_secrets(seen.seats[at], seat, is_own, values)
    return seen


def _add_secrets(seen: pb.SeatView, seat: Seat, is_own: bool, values: dict[Company, int]) -> None:
    stocks = tuple(seat.stocks)
    seen.MergeFromString(_stocks_part(stocks))
    seen.worth_dollars = market.worth(stocks, values)
    if is_own:
        seen.hand.MergeFromString(faces_part(seat.hand.in_order()))
        if seat.sealed:
            seen.sealed_play.CopyFrom(play_message(seat.sealed))


# A part is a serialized message with only some of its fields. The map changes once a round, so
# every seat's view of every event in the round has the same one.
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


@lru_cache(maxsize=10_000)
def _seat_part(
    number: int, actions: int, locations: int, last_play: Play | None, resigned: bool
) -> bytes:
    seen = pb.SeatView(
        seat=number,
        hand=pb.Cards(action_count=actions, location_count=locations),
        last_play=play_message(last_play) if last_play else None,
        resigned=resigned,
    )
    return pb.View(seats=[seen]).SerializeToString()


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
