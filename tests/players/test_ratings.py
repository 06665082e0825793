"""Ratings: which matches count, whether they find the order, and rebuilding them."""

import asyncio
import random
import statistics

import pytest
from sqlalchemy import create_engine, text

from tablefold.api.v1 import admin_pb2, match_pb2
from tablefold.service.archive.rating_fold import Strength, rate
from tests.archive.steps import abort, import_file, results_once
from tests.players.steps import leaderboard, leave, seated, won_by
from tests.support.login import as_guest, signed_in
from tests.support.wire import AS_OPERATOR, fails


def result(ranks):
    """A rated match, given each player's rank."""
    info = match_pb2.MatchInfo(game="g", settings={"rated": True})
    for seat, (player_id, rank) in enumerate(ranks.items(), 1):
        info.players.add(seat=seat, player_id=player_id, identity=match_pb2.IDENTITY_VERIFIED)
        info.outcome.standings.add(seat=seat, rank=rank)
    return info


@pytest.mark.parametrize("sizes", [(2,), (3, 4, 5, 6), (10,)])
def test_ratings_find_the_order_of_players_of_known_strength(sizes):
    """Each scores their strength and some luck, rounded so that there are ties."""
    rng, strengths, true = random.Random(1), {}, {f"p{n}": n for n in range(30)}
    for _ in range(6000 // max(sizes)):
        players = rng.sample(sorted(true), rng.choice(sizes))
        scores = {each: round((true[each] + rng.gauss(0, 6)) / 3) for each in players}
        ranks = {p: 1 + sum(other > own for other in scores.values()) for p, own in scores.items()}
        assert rate(strengths, result(ranks))
    found = sorted(true, key=lambda player: strengths["g", player].rating)
    assert statistics.correlation(range(30), [true[each] for each in found]) > 0.98


def test_equals_who_tie_stay_equal_in_any_seats():
    strengths = {}
    rate(strengths, result({"a": 1, "b": 1}))
    rate(strengths, result({"c": 2, "d": 1, "e": 2, "f": 4}))
    a, b, c, d, e, f = (strengths["g", name] for name in "abcdef")
    assert a == b and a.mean == pytest.approx(Strength().mean) and a.firsts == 1
    assert c.mean == pytest.approx(e.mean) and d.mean > c.mean > f.mean


async def test_only_a_fair_match_that_asked_for_it_is_rated(start_site):
    site = await start_site(grace_seconds=0)
    await won_by(site, "ann", "bo")
    await won_by(site, "ann", "bo", rated=True, seed=1)
    with_guest = await seated(site, "ann", game="domination", players=2, rated=True)
    await site.join(with_guest, await as_guest(site))
    with_bot = await seated(site, "ann", game="domination", players=2, rated=True, bots=[{}])
    for table in (with_guest, with_bot):
        await leave(site, table.id, signed_in("ann"))
    await abort(site, await seated(site, "ann", game="domination", players=2, rated=True))
    running = await seated(site, "ann", "bo", game="domination", rated=True)
    await site.admin.AbortMatch(
        admin_pb2.AbortMatchRequest(match_id=running.id), metadata=AS_OPERATOR
    )
    await results_once(site, 6)
    assert await leaderboard(site) == []

    fair = await won_by(site, "ann", "bo", rated=True, unlisted=True)
    content = await site.export(fair)
    await site.delete(fair)
    await import_file(site, content)
    assert [(each.rank, each.matches, each.firsts) for each in await leaderboard(site)] == [
        (1, 1, 1),
        (2, 1, 0),
    ]
    assert await leaderboard(site, "takeover") == []
    imported = result({"a": 1, "b": 2})
    imported.imported = True
    assert not rate({}, imported)


async def test_rebuilt_ratings_equal_the_live_ones_while_results_keep_coming(
    start_site, database_url
):
    wires = [await start_site(database_url=database_url, grace_seconds=0) for _ in range(2)]
    rng, players = random.Random(1), [f"p\0{n}é" for n in range(260)]

    async def play(count):
        games = (
            won_by(rng.choice(wires), *rng.sample(players, 2), rated=True) for _ in range(count)
        )
        await asyncio.gather(*games)

    async def rebuild():
        return await wires[0].admin.RebuildRatings(
            admin_pb2.RebuildRatingsRequest(), metadata=AS_OPERATOR
        )

    await play(210)
    await results_once(wires[0], 210)
    await asyncio.gather(play(40), rebuild())
    await results_once(wires[0], 250)
    live = await leaderboard(wires[1], page_size=7)
    assert sum(each.matches for each in live) == 500 and len(live) > 200
    assert [each.rank for each in live] == [
        1 + sum(other.rating > each.rating for other in live) for each in live
    ]
    assert len({each.rank for each in live}) < len(live), "some must share a rank"
    with fails("INVALID_REQUEST", "page_token"):
        await leaderboard(wires[0], page_token="9" * 10)
    assert await leaderboard(wires[0], player_id=live[100].player_id) == [live[100]]

    with create_engine(database_url.replace("postgresql:", "postgresql+psycopg:")).begin() as db:
        db.execute(text("UPDATE tablefold_ratings SET mean = 0, rating = 0"))
    assert await leaderboard(wires[1]) != live
    rebuilt = await rebuild()
    assert (rebuilt.rated_matches, rebuilt.ratings) == (250, len(live))
    assert await leaderboard(wires[1]) == live


async def test_without_a_database_the_flag_is_named(clocked):
    with fails("NO_DATABASE", "--database-url"):
        await leaderboard(clocked)
