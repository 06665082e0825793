"""What a playtest learns from one match."""

from collections.abc import Iterator, Sequence

from google.protobuf.message import Message

from tablefold.api.domination.v1 import domination_pb2 as pb
from tablefold.engine import Figure, Outcome
from tablefold.games.domination.state import State


def figures(state: State, facts: Sequence[Message], outcome: Outcome) -> Iterator[Figure]:
    purchases = [fact for fact in facts if isinstance(fact, pb.CardBought)]
    overruns = sum(isinstance(fact, pb.AttackResolved) and fact.overrun > 0 for fact in facts)
    yield Figure("In a match", "turns", state.turn)
    yield Figure("In a match", "cards bought", len(purchases))
    yield Figure("In a match", "cards scrapped", len(state.scrapheap))
    yield Figure("In a match", "overruns", overruns)
    first_buyers = {fact.card: fact.seat for fact in reversed(purchases)}
    ranks = {standing.seat: standing.rank for standing in outcome.standings}
    for name in state.supply:
        yield Figure("Bought, when in the Supply", name, name in first_buyers)
        if seat := first_buyers.get(name):
            yield Figure("Wins, for its first buyer", name, ranks[seat] < max(ranks.values()))
