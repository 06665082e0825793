"""How long a page of matches takes, from a large archive and from a tenth of it."""

import asyncio
import random
import statistics
from collections import defaultdict
from contextlib import AsyncExitStack
from itertools import product
from time import perf_counter

from tablefold.api.v1.lobby_pb2 import ListMatchesRequest
from tablefold.api.v1.players_pb2 import ListMyMatchesRequest
from tablefold.service.summaries import passes
from tests.bench.archive.databases import KINDS, databases
from tests.bench.archive.filling import MODES, REGULAR, fill, listing_at, rare_ones
from tests.bench.served import quantile_ms, running
from tests.support.login import LOGIN_FLAGS, signed_in
from tests.support.wire import Wire

PAGE = 100
IN_REDIS = 1000


def queries(size, rng):
    """Each round asks for other rare ones, and other deep pages, than the last."""

    def deep(least, most):
        return listing_at(int(size * rng.uniform(least, most))).decode()

    def rare():
        return rng.randrange(rare_ones(size))

    return {
        "own_history": {"signed_in_as": f"north-{rare()}"},
        "rare_player": {"player_id": f"north-{rare()}"},
        "rare_player_deep": {"player_id": f"south-{rare()}", "page_token": deep(0.51, 0.6)},
        "common_player": {"player_id": REGULAR},
        "common_player_deep": {"player_id": REGULAR, "page_token": deep(0.05, 0.2)},
        "rare_label": {"labels": {"club": str(rare())}},
        "rare_label_deep": {"labels": {"club": str(rare())}, "page_token": deep(0.51, 0.6)},
        "common_label": {"labels": {"mode": rng.choice(MODES)}},
        "common_label_deep": {"labels": {"mode": rng.choice(MODES)}, "page_token": deep(0.05, 0.2)},
        "player_and_label": {"player_id": REGULAR, "labels": {"mode": rng.choice(MODES)}},
    }


async def _timed_own(wire, signed_in_as):
    request, caller = ListMyMatchesRequest(closed=True, page_size=PAGE), signed_in(signed_in_as)
    start = perf_counter()
    page = await wire.players.ListMyMatches(request, metadata=caller)
    seconds = perf_counter() - start
    assert [m.match.players[m.seat - 1].player_id for m in page.matches] == [signed_in_as] * PAGE
    return seconds


async def _timed(wire, fields):
    if "signed_in_as" in fields:
        return await _timed_own(wire, **fields)
    query = ListMatchesRequest(page_size=PAGE, **fields)
    start = perf_counter()
    page = await wire.lobby.ListMatches(query)
    seconds = perf_counter() - start
    assert len(page.matches) == PAGE and all(passes(info, query) for info in page.matches), fields
    return seconds


async def _in_turns(wires, names, rounds, rng):
    """The times of each query, by its name and the archive's size."""
    times = defaultdict(list)
    for _, name in product(range(rounds), names):
        for size in rng.sample(list(wires), len(wires)):
            times[name, size].append(await _timed(wires[size], queries(size, rng)[name]))
    return times


async def _compare(small, large, by_size, rounds):
    rng, figures = random.Random(0), {}
    async with AsyncExitStack() as stack:
        wires = {}
        for size, database in by_size.items():
            flags = "--database-url", database.url, *LOGIN_FLAGS
            [server] = stack.enter_context(running(*flags)).servers
            wires[size] = await stack.enter_async_context(Wire(server.address))
        for database in by_size.values():
            database.read_into_cache()
        names = list(queries(small, rng))
        await _in_turns(wires, names, 3, rng)
        times = await _in_turns(wires, names, rounds, rng)
        for name in names:
            before, after = (statistics.median(times[name, size]) * 1000 for size in (small, large))
            figures |= {f"{name}_small_ms": before, f"{name}_ms": after}
            figures[f"{name}_p95_ms"] = quantile_ms(times[name, large], 0.95)
            figures[f"{name}_growth"] = after / before
        by_size[large].drop_from_cache()
        times = await _in_turns({large: wires[large]}, ["rare_player"], 10, rng)
        figures["from_disk_ms"] = quantile_ms(times["rare_player", large], 0.5)
        by_size[large].read_into_cache()
        for _ in range(IN_REDIS // 100):
            await asyncio.gather(*(wires[large].started() for _ in range(100)))
        times = await _in_turns({large: wires[large]}, ["rare_player"], rounds, rng)
        figures["behind_live_matches_ms"] = quantile_ms(times["rare_player", large], 0.5)
    return figures


async def pages(small=100_000, large=1_000_000, rounds=60, kept_in=None):
    figures = {}
    with databases(kept_in) as new:
        sizes = small, large
        made = {kind: {size: new(kind, f"of_{size}") for size in sizes} for kind in KINDS}
        for size in sizes:
            both = [by_size[size] for by_size in made.values()]
            if any(each.count_results() != size for each in both):
                assert not any(each.count_results() for each in both), f"{kept_in} is half filled"
                fill(both, size)
        for kind, by_size in made.items():
            compared = await _compare(small, large, by_size, rounds)
            compared["mib"] = by_size[large].size() / 2**20
            figures |= {f"{kind}_{name}": value for name, value in compared.items()}
    return figures
