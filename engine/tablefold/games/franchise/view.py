"""What each viewer sees, and what is kept from them."""

from google.protobuf.message import Message

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.engine import ALL, Chance, sees
from tablefold.engine.kit import redeal
from tablefold.games.franchise import market
from tablefold.games.franchise.pieces import (
    NO_COMPANY,
    cards_message,
    holding_messages,
    play_message,
    square_message,
)
from tablefold.games.franchise.state import Seat, State


def view(state: State, viewer: int) -> pb.View:
    config, companies = state.config, market.valuations(state)
    is_over = state.phase == pb.PHASE_OVER
    investment = state.round + -state.round % config.invest_every
    seen = pb.View(
        phase=state.phase,
        round=state.round,
        waiting=sorted(state.waiting),
        next_investment_round=0 if is_over or investment > config.rounds else investment,
        config=config,
        companies=companies.values(),
        deck=cards_message(state.deck, face_up=viewer == ALL),
        discard_size=len(state.discard.actions),
        last_battles=state.last_battles,
    )
    for square in sorted({*state.resources, *state.cubes, *state.cities, *state.hqs}):
        seen.squares.add(
            square=square_message(square),
            resource=state.resources.get(square),
            city=square in state.cities,
            hq=state.hqs.get(square),
            cubes=state.cubes.get(square),
            controller=state.controller(square),
        )
    for number, seat in state.seats.items():
        is_own = sees(viewer, number)
        stocks = seat.stocks if is_own or is_over else []
        seen.seats.add(
            seat=number,
            hand=cards_message(seat.hand.in_order(), face_up=is_own),
            sealed_play=play_message(seat.sealed) if seat.sealed and is_own else None,
            last_play=play_message(seat.last_play) if seat.last_play else None,
            holdings=holding_messages(stocks),
            worth_dollars=market.worth(stocks, companies),
            resigned=number in state.resigned,
        )
    return seen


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
