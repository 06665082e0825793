"""Finding matches, whether Redis has them, or the archive, or both."""

import random
import sqlite3
from contextlib import closing

from tablefold.api.v1.match_pb2 import MATCH_STATUS_CLOSED, MATCH_STATUS_LOBBY
from tablefold.service.api import finding
from tablefold.service.archive import terms
from tests.archive.steps import abort, closed_lobbies, left_redis, listed, pages_of, results_once
from tests.support.wire import fails

ODD_TEXT = "a'b\"%_\0é"


def is_wanted(info, query, as_operator):
    return (
        (as_operator or not info.settings.unlisted)
        and query.get("game", info.game) == info.game
        and query.get("status", info.status) == info.status
        and query.get("labels", {}).items() <= dict(info.settings.labels).items()
        and query.get("player_id", "") in ("", *(player.player_id for player in info.players))
        and query.get("created_from_micros", 0) <= info.created_micros
        and info.created_micros < query.get("created_before_micros", 1 << 62)
    )


async def test_any_search_gives_full_pages_of_exactly_the_matches_that_pass(
    start_archiving, database_url, clock, clocked_redis, monkeypatch
):
    monkeypatch.setattr(terms, "_AT_A_TIME", 5)
    wire, rng = await start_archiving(database_url=database_url), random.Random(1)
    games, players, infos, closed = ("takeover", "mad"), ("ann", "bo", ODD_TEXT), [], []
    for _ in range(120):
        clock.advance(rng.choice((0, 20)))
        labels = {"league": rng.choice(("winter", ODD_TEXT)), "round": rng.choice("123")}
        table = await wire.create(
            rng.choice(games), players=3, labels=labels, unlisted=rng.random() < 0.3
        )
        for player_id in rng.sample(players, rng.randint(0, 2)):
            await wire.join(table, player_id=player_id)
        if rng.random() < 0.7:
            closed.append(await abort(wire, table))
        infos.append((await wire.get(table)).match)
        infos[-1].ClearField("config")
    await results_once(wire, len(closed))
    await left_redis(clocked_redis, *closed[:20])
    infos.sort(key=lambda info: (info.created_micros, info.match_id), reverse=True)
    for _ in range(80):
        choices = {
            "game": rng.choice(games),
            "status": rng.choice((MATCH_STATUS_CLOSED, MATCH_STATUS_LOBBY)),
            "labels": dict(
                rng.sample(sorted(rng.choice(infos).settings.labels.items()), rng.randint(1, 2))
            ),
            "player_id": rng.choice(players),
            "created_from_micros": rng.choice(infos).created_micros,
            "created_before_micros": rng.choice(infos).created_micros,
        }
        query = dict(rng.sample(sorted(choices.items()), rng.randint(0, 3)))
        size, as_operator = rng.choice((3, 7, 100)), rng.random() < 0.5
        wanted = [info for info in infos if is_wanted(info, query, as_operator)]
        pages = await pages_of(wire, page_size=size, as_operator=as_operator, **query)
        assert pages == ([wanted[at : at + size] for at in range(0, len(wanted), size)] or [[]])


async def test_labels_behind_many_newer_matches_are_on_the_first_page(
    start_archiving, clock, clocked_redis, monkeypatch
):
    wire = await start_archiving(archive_after_seconds=0)
    [oldest] = await closed_lobbies(wire, 1, labels={"a": "1", "b": "1"})
    clock.advance(1)
    newer = await closed_lobbies(wire, 1050, labels={"a": "1"})
    newer += await closed_lobbies(wire, 1050, labels={"b": "1"})
    await left_redis(clocked_redis, oldest, *newer)
    [[found]] = await pages_of(wire, labels={"a": "1", "b": "1"})
    assert found.match_id == oldest.id
    assert [len(page) for page in await pages_of(wire, labels={"b": "1"}, page_size=500)] == [
        500,
        500,
        51,
    ]

    monkeypatch.setattr(finding, "_STEPS_IN_THE_ARCHIVE", 1)
    assert len(await pages_of(wire, labels={"a": "1", "b": "1"})) == 2
    assert await listed(wire, labels={"a": "1", "b": "1"}) == [oldest.id]


async def test_a_result_that_the_database_has_lost_hides_no_other_match(
    start_archiving, clocked_redis, tmp_path
):
    wire = await start_archiving(archive_after_seconds=0)
    await left_redis(clocked_redis, *await closed_lobbies(wire, 6))
    newest, lost, *older = await listed(wire)
    with closing(sqlite3.connect(tmp_path / "archive.sqlite")) as database, database:
        database.execute("DELETE FROM tablefold_results WHERE instr(listing, ?)", [lost.encode()])
    assert await listed(wire, page_size=2) == [newest, *older]


async def test_a_negative_time_is_refused(clocked):
    with fails("INVALID_REQUEST", "negative"):
        await listed(clocked, created_from_micros=-1)
