"""Seeded matches of Takeover that reach a coup, for tests of races."""

import asyncio
from functools import cache

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import match_pb2
from tablefold.bots import any_of
from tablefold.engine import Chance, find_game
from tablefold.engine.present.position import legal_for
from tablefold.search.headless import send, start_match
from tests.support.wire import move

CONFIG = takeover.Config(jokers_per_deck=4, trigger_seconds=60, treaty_seconds=60)
BY_REACTION = {"arbitration": match_pb2.ARBITRATION_REACTION, "max_lag_seconds": 1}


@cache
def way_to_a_coup(players, *, decisive):
    """A seed, and the moves that lead to a Joker whose slap does or doesn't end the match."""
    for seed in range(1000):
        match = start_match(find_game("takeover"), players, seed, CONFIG)
        chance, moves = Chance.from_seed(seed), []
        while match.table.outcome is None and (decisive or len(moves) <= 1):
            state = match.table.state
            if state.phase == takeover.PHASE_COUP and decisive == (len(state.deck) <= 5 * players):
                return seed, moves
            seat = chance.between(1, players)
            if legal := [a for a in legal_for(match, seat) if hasattr(a, "DESCRIPTOR")]:
                moves.append((seat, any_of(legal, chance)))
                send(match, *moves[-1], match.last.time_micros)
            elif not any(
                hasattr(a, "DESCRIPTOR") for s in state.hands for a in legal_for(match, s)
            ):
                break
    raise AssertionError("no seed leads to such a coup")


async def at_a_coup(wire, players, *, decisive=False, **settings):
    """A served match whose last event turned a Joker, and that event's cursor."""
    seed, moves = way_to_a_coup(players, decisive=decisive)
    table = await wire.started(players=players, seed=seed, config=CONFIG, **settings)
    for seat, action in moves:
        cursor = await wire.act(table, seat, action)
    return table, cursor


async def slap_at_once(wires, table, seen):
    """Seat N slaps by wire N. One must win, and each of the others be told so."""
    results = await asyncio.gather(
        *(w.submit(table, seat, move(takeover.Slap(), seen)) for seat, w in enumerate(wires, 1))
    )
    [winner] = [seat for seat, result in enumerate(results, 1) if result.HasField("accepted")]
    told = [(r.race_lost.winning_seq, r.race_lost.winning_seat) for r in results]
    assert told.count((results[winner - 1].accepted.seq, winner)) == len(wires) - 1
    return winner
