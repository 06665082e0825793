"""The table, and how each fact changes it."""

from bisect import insort
from collections.abc import Sequence

from google.protobuf.message import Message
from msgspec import Struct, field

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.engine import UnknownFact
from tablefold.games.franchise.pieces import (
    NO_COMPANY,
    Cards,
    Company,
    Play,
    Resource,
    Square,
    cards_from,
    play_from,
    square_from,
)


class Seat(Struct):
    hand: Cards = field(default_factory=Cards)
    sealed: Play | None = None
    """Its cards stay in the hand until they are revealed."""
    last_play: Play | None = None
    portfolio: list[Company] = field(default_factory=list)
    """One entry for each stock that it was dealt, sorted."""
    investments: list[Company] = field(default_factory=list)
    """Each choice so far, with `NO_COMPANY` for a pass."""

    @property
    def stocks(self) -> list[Company]:
        return self.portfolio + [company for company in self.investments if company]


class Map(Struct, frozen=True):
    """The companies and all that is on the map, as a value that a cache can go by."""

    companies: tuple[Company, ...]
    city_squares: int
    resources: tuple[tuple[Square, Resource], ...]
    cubes: tuple[tuple[Square, tuple[Company, ...]], ...]
    cities: tuple[Square, ...]
    hqs: tuple[tuple[Square, Company], ...]


def controller_of(cubes: Sequence[Company]) -> Company:
    """F7"""
    return cubes[0] if cubes and cubes[0] == cubes[-1] else NO_COMPANY


class State(Struct):
    config: pb.Config
    companies: list[Company]
    seats: dict[int, Seat]
    deck: Cards = field(default_factory=Cards)
    table: Cards = field(default_factory=Cards)
    discard: Cards = field(default_factory=Cards)
    resources: dict[Square, Resource] = field(default_factory=dict)
    cubes: dict[Square, list[Company]] = field(default_factory=dict)
    """The owner of each cube on a square, sorted. A battle's winner stays, so none is empty."""
    cities: list[Square] = field(default_factory=list)
    hqs: dict[Square, Company] = field(default_factory=dict)
    phase: pb.Phase.ValueType = pb.PHASE_SEALING
    round: int = 0
    waiting: list[int] = field(default_factory=list)
    resigned: list[int] = field(default_factory=list)
    last_battles: list[pb.BattleFought] = field(default_factory=list)

    @property
    def playing(self) -> list[int]:
        return [seat for seat in self.seats if seat not in self.resigned]

    @property
    def map(self) -> Map:
        return Map(
            tuple(self.companies),
            self.config.city_squares,
            tuple(self.resources.items()),
            tuple(zip(self.cubes, map(tuple, self.cubes.values()), strict=True)),
            tuple(self.cities),
            tuple(self.hqs.items()),
        )

    def controller(self, square: Square) -> Company:
        return controller_of(self.cubes.get(square, ()))

    def cards_at(self, place: pb.Place) -> Cards:
        if place.zone == pb.ZONE_HAND:
            return self.seats[place.seat].hand
        if place.zone == pb.ZONE_DECK:
            return self.deck
        return self.table if place.zone == pb.ZONE_TABLE else self.discard


def evolve(state: State, fact: Message) -> None:
    match fact:
        case pb.CardsMoved():
            _move(state, fact)
        case pb.PlaySealed():
            state.seats[fact.seat].sealed = play_from(fact.play)
            state.waiting.remove(fact.seat)
        case pb.PlayRevealed():
            seat = state.seats[fact.seat]
            seat.sealed, seat.last_play = None, play_from(fact.play)
            state.last_battles = []
        case pb.BattleFought():
            state.last_battles.append(fact)
        case pb.CubePlaced():
            insort(state.cubes.setdefault(square_from(fact.square), []), fact.company)
        case pb.CubeRemoved():
            state.cubes[square_from(fact.square)].remove(fact.company)
        case pb.CityBuilt():
            state.cities.append(square_from(fact.square))
        case pb.HqBuilt():
            state.hqs[square_from(fact.square)] = fact.company
        case pb.HqDestroyed():
            del state.hqs[square_from(fact.square)]
        case pb.DeckShuffled():
            shuffled = cards_from(fact.cards)
            state.deck.actions = shuffled.actions or state.deck.actions
            state.deck.locations = shuffled.locations or state.deck.locations
        case pb.RoundStarted():
            state.phase, state.round, state.waiting = pb.PHASE_SEALING, fact.round, state.playing
        case pb.InvestingOpened():
            state.phase, state.waiting = pb.PHASE_INVESTING, state.playing
        case pb.InvestmentChosen():
            state.seats[fact.seat].investments.append(fact.company)
            state.waiting.remove(fact.seat)
        case pb.ResourceScattered():
            state.resources.update(dict.fromkeys(map(square_from, fact.squares), fact.resource))
        case pb.PortfolioDealt():
            stocks = [held.company for held in fact.holdings for _ in range(held.stocks)]
            state.seats[fact.seat].portfolio = stocks
        case pb.SeatWithdrawn():
            state.resigned.append(fact.seat)
            state.seats[fact.seat].sealed = None
            state.waiting = [seat for seat in state.waiting if seat != fact.seat]
        case pb.MarketClosed():
            state.phase, state.waiting = pb.PHASE_OVER, []
        case pb.PlayWasted() | pb.RoundEnded() | pb.PortfolioRevealed():
            pass  # These only tell the viewers.
        case _:
            raise UnknownFact(fact)


def _move(state: State, fact: pb.CardsMoved) -> None:
    cards = cards_from(fact.cards)
    source, destination = state.cards_at(fact.source), state.cards_at(fact.destination)
    if source is state.deck:
        del source.actions[len(source.actions) - len(cards.actions) :]
        del source.locations[len(source.locations) - len(cards.locations) :]
    else:
        for card in cards.actions:
            source.actions.remove(card)
        for square in cards.locations:
            source.locations.remove(square)
    destination.actions += cards.actions
    destination.locations += cards.locations
