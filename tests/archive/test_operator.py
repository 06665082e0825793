"""What the operator can do to a match: end it, remove a player, delete it and bring it back."""

import json
from pathlib import Path

import pytest

from tablefold.api.v1 import admin_pb2, match_pb2
from tablefold.api.v1.log_pb2 import MatchKeyed
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.engine import audit, find_game, read_archive, write_archive
from tablefold.engine.match import Match, abandonment
from tablefold.service.api import importing
from tablefold.service.logging_setup import JsonFormatter
from tablefold.service.store.layout import log_key
from tests.archive.steps import (
    closed_match,
    import_file,
    left_redis,
    listed,
    pages_of,
    purge,
    results_once,
)
from tests.support.wire import ADMIN_KEY, AS_OPERATOR, Table, fails, talk

RELEASED = sorted((Path(__file__).parents[1] / "release/format-1").glob("*.tfm"))


def aborted_file(match_id, time_micros=1, secret=b"s", **settings):
    keyed = MatchKeyed(secret=secret * 32)
    settings = match_pb2.MatchSettings(**settings)
    match = Match.create(find_game("takeover"), match_id, settings, None, keyed, time_micros)
    match.decide(0, abandonment("1"), time_micros)
    return write_archive(match.unstored().entries)


async def test_the_log_shows_the_operators_orders_and_still_verifies(start_clocked, caplog):
    caplog.set_level("INFO", "tablefold")
    wire = await start_clocked(admin_key=ADMIN_KEY, max_actions_per_second=1)
    table = await wire.create(players=4, unlisted=True)

    async def remove(seat, request_id):
        request = admin_pb2.RemovePlayerRequest(match_id=table.id, seat=seat, request_id=request_id)
        await wire.admin.RemovePlayer(request, metadata=AS_OPERATOR)

    await wire.join(table, name="Ann")
    await remove(1, "a")
    for name in ("Bo", "Cy", "Di", "Ed"):
        await wire.join(table, name=name)
    await remove(1, "a")
    await wire.order(table, remove=HostOrder.Remove(seat=2))
    await remove(3, "b" * 1000)
    with fails("TOKEN_INVALID", "removed"):
        await wire.submit(table, 3, talk())
    assert await listed(wire, as_operator=True) == [table.id] and await listed(wire) == []
    request = admin_pb2.AbortMatchRequest(match_id=table.id, request_id="c")
    for _ in range(2):
        aborted = await wire.admin.AbortMatch(request, metadata=AS_OPERATOR)
        assert aborted.match.outcome.reason == "ABORTED"
    events = await wire.events(table)
    assert [event.text.partition(".")[0] for event in events if event.by_operator] == [
        "The operator removes Ann",
        "The operator removes Di",
        "The operator aborted the match",
    ]
    assert any(event.text.startswith("The host removes Cy") for event in events)
    lines = [json.loads(JsonFormatter().format(record)) for record in caplog.records]
    assert [line["seat"] for line in lines if "removed a player" in line["message"]] == [1, 1, 3]
    assert audit(read_archive(await wire.export(table))).passed


@pytest.mark.parametrize("whose", ["operator", "abandoned"])
async def test_a_host_cant_pass_for_the_server(clocked, whose):
    table = await clocked.started()
    with fails("INVALID_REQUEST", "is the server's"):
        await clocked.order(table, f"tablefold-server/{whose}/1", abort=HostOrder.Abort())


@pytest.mark.parametrize("unlisted", [False, True])
async def test_a_listing_whose_log_is_gone_can_be_cleared(start_clocked, clocked_redis, unlisted):
    wire = await start_clocked(admin_key=ADMIN_KEY)
    table = await wire.started(unlisted=unlisted)
    with fails("MATCH_NOT_CLOSED"):
        await purge(wire, table.id)
    with clocked_redis.client() as client:
        client.delete(log_key(table.id))
    assert await listed(wire, as_operator=True) == [table.id]
    await purge(wire, table.id)
    assert await listed(wire, as_operator=True) == []
    for match_id in (table.id, "nonsense"):
        with fails("UNKNOWN_MATCH"):
            await purge(wire, match_id)


async def test_a_deleted_match_can_be_brought_back_with_its_tokens_and_one_result(
    start_archiving, database_url, clock, clocked_redis
):
    wire = await start_archiving(database_url=database_url, retention_seconds=1000)
    table = await closed_match(wire, 250, spectators=match_pb2.SPECTATORS_NOBODY)
    content = await wire.export(table, table.host)
    assert (await import_file(wire, content)).duplicate
    await purge(wire, table.id)
    clock.advance(5000)
    brought = await import_file(wire, content, size=1000)
    assert brought.match.imported and not brought.duplicate
    assert (await import_file(wire, content)).duplicate

    await left_redis(clocked_redis, table)
    assert await wire.export(table, table.tokens[1]) == content
    with fails("NOT_ALLOWED"):
        await wire.export(table)
    assert (await wire.update_at(table, table.host, seq=3)).match.imported
    [[info]] = await pages_of(wire)
    assert info.imported and not info.HasField("outcome")
    assert [result.match.imported for result in await wire.results()] == [False]


async def test_a_match_from_elsewhere_gets_a_result_that_says_so(start_archiving):
    wire, content = await start_archiving(), aborted_file("a" * 16)
    await import_file(wire, content)
    [result] = await results_once(wire, 1)
    assert result.match.imported and await wire.export(Table("a" * 16, "", {}, None)) == content
    for _ in range(2):
        with fails("REQUEST_ID_REUSED", "another match"):
            await import_file(wire, aborted_file("a" * 16, secret=b"t"))
        if await listed(wire):
            await purge(wire, "a" * 16)


async def test_a_file_that_is_not_a_sound_match_is_refused(start_archiving, monkeypatch, caplog):
    wire, whole = await start_archiving(), RELEASED[0].read_bytes()
    changed = whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:]
    for content, reason, saying in (
        (b"", "MALFORMED_MESSAGE", "empty"),
        (b"hello", "MALFORMED_MESSAGE", "not a Tablefold match"),
        (whole[:-5], "INVALID_REQUEST", "cut off"),
        (changed, "INVALID_REQUEST", "does not verify"),
        (write_archive(read_archive(whole)[:-1]), "INVALID_REQUEST", "before the match closes"),
        (whole[:11] + b"\x63" + whole[12:], "NEWER_FORMAT", "Upgrade"),
        (aborted_file("not an id"), "INVALID_REQUEST", "its id"),
        (aborted_file("a" * 16, time_micros=1 << 62), "INVALID_REQUEST", "times"),
        (aborted_file("a" * 16, labels={"a": "b" * 300_000}), "TOO_LARGE", "result"),
    ):
        with fails(reason, saying):
            await import_file(wire, content)
    monkeypatch.setattr(importing, "MOST_BYTES", len(whole) - 1)
    with fails("TOO_LARGE"):
        await import_file(wire, whole)
    assert await wire.results() == [] and "ERROR" not in caplog.text


async def test_every_released_export_can_be_imported(start_archiving):
    wire = await start_archiving()
    for path in RELEASED:
        match = (await import_file(wire, path.read_bytes())).match
        assert await wire.export(Table(match.match_id, "", {}, None)) == path.read_bytes()
