"""Companies' values, and the stock that players hold in them."""

from collections.abc import Iterable
from functools import lru_cache

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.engine import EVERYONE, Chance, Context, only
from tablefold.games.franchise.pieces import RESOURCES, Company, Resource, Square, holding_messages
from tablefold.games.franchise.state import Map, State, controller_of

MILLION = 1_000_000

A, B, C, D, E, F = COMPANIES = [pb.Company.ValueType(number) for number in range(1, 7)]
_PORTFOLIOS = {
    3: ([A, A, A, B, D], [B, B, B, C, E], [C, C, C, A, F]),
    4: ([A, A, B, C], [B, B, C, D], [C, C, D, A], [D, D, A, B]),
}


def companies_for(players: int) -> list[Company]:
    """F3"""
    return COMPANIES[: 6 if players == 3 else players]


def draw_portfolios(players: int, chance: Chance) -> list[list[Company]]:
    """F3: one for each seat, in order."""
    if players in _PORTFOLIOS:
        return chance.shuffled(map(sorted, _PORTFOLIOS[players]))
    firsts = chance.shuffled(companies_for(players))
    while True:
        pairs = list(zip(firsts, chance.shuffled(firsts), strict=True))
        if all(first != second for first, second in pairs):
            return [sorted([first, first, second]) for first, second in pairs]


def deal_portfolios(state: State, context: Context) -> None:
    for seat, stocks in enumerate(draw_portfolios(len(state.seats), context.chance), start=1):
        dealt = pb.PortfolioDealt(seat=seat, holdings=holding_messages(stocks))
        context.emit(dealt, to=only(seat), cover=pb.PortfolioDealt(seat=seat))


def invest(seat: int, company: Company, context: Context) -> None:
    """F15. A pass is an investment in no company, so that the two look alike."""
    chosen = pb.InvestmentChosen(seat=seat, company=company)
    context.emit(chosen, to=only(seat), cover=pb.InvestmentChosen(seat=seat))


def valuations(on: Map) -> dict[Company, pb.Valuation]:
    """F16, F17"""
    held: dict[Company, list[Square]] = {company: [] for company in on.companies}
    for square, cubes in on.cubes:
        if controller := controller_of(cubes):
            held[controller].append(square)
    resources, companies = dict(on.resources), {}
    for company, squares in held.items():
        cities = len(set(squares).intersection(on.cities))
        tiles = sorted([resources[square] for square in squares if square in resources])
        companies[company] = _valuation(
            company, len(squares), cities, tuple(tiles), on.city_squares
        )
    return companies


@lru_cache(maxsize=4096)
def _valuation(
    company: Company, squares: int, cities: int, tiles: tuple[Resource, ...], city_squares: int
) -> pb.Valuation:
    land = squares + cities * (city_squares - 1)
    value = MILLION * (land + sum(tiles.count(kind) ** 2 for kind in RESOURCES))
    return pb.Valuation(
        company=company, squares=squares, cities=cities, resources=tiles, value_dollars=value
    )


def in_dollars(companies: dict[Company, pb.Valuation]) -> dict[Company, int]:
    return {company: held.value_dollars for company, held in companies.items()}


def worth(stocks: Iterable[Company], values: dict[Company, int]) -> int:
    """F18"""
    return sum([values[company] for company in stocks])


def scores(state: State) -> dict[int, int]:
    values = in_dollars(valuations(state.map))
    return {number: worth(seat.stocks, values) for number, seat in state.seats.items()}


def close(state: State, context: Context) -> None:
    """F18"""
    context.emit(pb.MarketClosed(), to=EVERYONE)
    for seat, dollars in scores(state).items():
        holdings = holding_messages(state.seats[seat].stocks)
        shown = pb.PortfolioRevealed(seat=seat, holdings=holdings, worth_dollars=dollars)
        context.emit(shown, to=EVERYONE)
