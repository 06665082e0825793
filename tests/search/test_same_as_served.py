"""With one seed, the server's bots and a simulation's play the same match."""

from types import SimpleNamespace

import pytest

from tablefold.api.v1 import event_pb2, match_pb2
from tablefold.api.v1.log_pb2 import Record
from tablefold.bots import RandomBot, sensible_bot
from tablefold.client import AsyncClient
from tablefold.engine import find_game, read_archive
from tablefold.engine.match import Match
from tablefold.search import find_bot
from tablefold.search.headless import play, start_match, step
from tablefold.service import Settings, running_server
from tablefold.service.runtime.bot_choices import choose, has_search
from tablefold.service.runtime.bots import Bots
from tablefold.service.workers import Workers
from tests.conftest import PATIENT

# Seats that act at once differ by their delays, so there must be some. No deadline is this short.
REACTION_SECONDS = 0.001


def moves(log):
    records = (Record.FromString(entry.data) for entry in log)
    actions = (record for record in records if record.kind == event_pb2.EVENT_KIND_ACTION)
    return [(record.seat, [fact.body for fact in record.facts]) for record in actions]


@pytest.mark.parametrize(
    ("game_id", "players", "at_random"),
    [
        ("domination", 2, False),
        ("franchise", 3, False),
        ("mad", 2, False),
        ("soldier-spy", 3, False),
        ("takeover", 4, False),
        ("takeover", 3, True),
    ],
)
async def test_the_servers_bots_make_a_simulations_moves(server, game_id, players, at_random):
    level = match_pb2.BOT_LEVEL_RANDOM if at_random else match_pb2.BOT_LEVEL_SENSIBLE
    seats = [match_pb2.BotSeat(level=level, reaction_seconds=REACTION_SECONDS)] * players
    async with AsyncClient(server.address) as client:
        created = await client.create_match(game_id, players=players, seed=7, bots=seats)
        match_id = created.match.match_id
        async for _ in await client.subscribe(match_id, created.host_token):
            pass
        served = moves(read_archive(await client.export_match(match_id, created.host_token)))
    bots = [RandomBot() if at_random else sensible_bot(game_id)] * players
    simulated = play(find_game(game_id), bots, seed=7, reaction_seconds=REACTION_SECONDS)
    assert len(served) > 10
    assert served == moves(simulated.entries_after(0))


@pytest.fixture
async def eager_server(start_redis, monkeypatch):
    """Its searches don't give way to other tests, or they could run out of time and be dropped."""
    monkeypatch.setattr("tablefold.service.server.Workers", lambda count, **_: Workers(count))
    async with running_server(Settings(port=0, redis_url=start_redis().url, **PATIENT)) as server:
        yield server


async def test_the_servers_search_makes_a_simulations_moves(eager_server):
    seats = [match_pb2.BotSeat(level=match_pb2.BOT_LEVEL_SEARCH, reaction_seconds=REACTION_SECONDS)]
    simulated = start_match(find_game("takeover"), 2, 7)
    for _ in range(2):
        step(simulated, [find_bot("search", "takeover")] * 2, REACTION_SECONDS)
    async with AsyncClient(eager_server.address) as client:
        created = await client.create_match("takeover", players=2, seed=7, bots=seats * 2)
        match_id, token = created.match.match_id, created.host_token
        async with await client.subscribe(match_id, token) as updates:
            async for update in updates:
                if update.cursor.seq >= simulated.seq:
                    break
        await client.abort_match(match_id, token)
        served = moves(read_archive(await client.export_match(match_id, token)))
    assert served[:2] == moves(simulated.entries_after(0))


async def test_a_search_that_runs_out_of_time_plays_its_guides_move():
    async def run(function, table, at_random):
        if has_search(table):
            raise TimeoutError
        return function(table, at_random)

    folded = start_match(find_game("franchise"), 3, 7)
    for seat in folded.table.seats.values():
        seat.bot = match_pb2.BOT_LEVEL_SEARCH
    table, bots = Match(folded).bots_table(), Bots()
    await bots._think("id", table, b"moment", SimpleNamespace(run=run), lambda: None)
    guides = [each._replace(level=match_pb2.BOT_LEVEL_SENSIBLE) for each in table.players]
    assert bots._choices == choose(table._replace(players=guides), False) != choose(table, True)
