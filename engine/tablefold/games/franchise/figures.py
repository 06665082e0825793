"""What a playtest counts."""

from collections import Counter
from collections.abc import Iterator, Sequence

from google.protobuf.message import Message

from tablefold.api.franchise.v1 import franchise_pb2 as pb
from tablefold.engine import Figure, Outcome
from tablefold.games.franchise import market, text
from tablefold.games.franchise.pieces import holding_messages
from tablefold.games.franchise.state import State

_COUNTED = {
    "battles": pb.BattleFought,
    "cities built": pb.CityBuilt,
    "HQs built": pb.HqBuilt,
    "HQs destroyed": pb.HqDestroyed,
    "plays wasted": pb.PlayWasted,
}


def figures(state: State, facts: Sequence[Message], outcome: Outcome) -> Iterator[Figure]:
    counts = Counter(map(type, facts))
    for label, kind in _COUNTED.items():
        yield Figure("In a match", label, counts[kind])
    companies = market.valuations(state.map)
    for company, held in companies.items():
        yield Figure("Final value, $M", text.letter(company), held.value_dollars // market.MILLION)
    best = max(held.value_dollars for held in companies.values())
    for standing in outcome.standings:
        portfolio, won = state.seats[standing.seat].portfolio, standing.rank == 1
        main = max(portfolio, key=portfolio.count)
        label = text.stock_list(holding_messages(portfolio))
        if len(state.seats) > 4:
            # The second company is drawn, and 30 pairs would only be noise.
            label = f"2×{text.letter(main)} and 1 other"
        yield Figure("Wins, by starting portfolio", label, won)
        yield Figure("Score, $M, by starting portfolio", label, standing.score // market.MILLION)
        leads = companies[main].value_dollars == best
        yield Figure("Wins, by main company", "most valuable" if leads else "any other", won)
