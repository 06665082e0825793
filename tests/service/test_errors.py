"""Bad requests and limits: each has its own reason, and none appends anything."""

import asyncio

import grpc
import pytest
from google.protobuf import any_pb2

from tablefold.api.mad.v1 import mad_pb2 as mad
from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import errors_pb2, lobby_pb2, match_pb2, move_pb2, play_pb2
from tablefold.service.api.routes import SERVICES
from tablefold.service.statuses import CODES
from tests.support.playing import QUICK_BOT, finished
from tests.support.wire import (
    ADMIN_KEY,
    AS_OPERATOR,
    Table,
    Wire,
    fails,
    move,
    pack,
    reason_of,
    talk,
)

DEPLOY = pack(takeover.Deploy()).type_url


def test_each_reason_has_the_status_code_that_the_contract_gives_it(pytestconfig):
    contract = (pytestconfig.rootpath / "proto/tablefold/api/v1/errors.proto").read_text()
    names = {code.value[0]: code.name for code in grpc.StatusCode}
    for name, reason in errors_pb2.ErrorReason.items()[1:]:
        comment = contract.partition(f"  {name} =")[0].rpartition(";")[2]
        assert comment.strip().startswith(f"// {names[CODES[reason]]}:"), name


@pytest.mark.parametrize(
    ("fields", "reason", "saying"),
    [
        ({"game": "takover"}, "UNKNOWN_GAME", "Did you mean takeover?"),
        ({"players": 11}, "INVALID_OPTION", "players must be from 2 to 10, not 11"),
        ({"config": takeover.Config(decks=33)}, "INVALID_OPTION", "decks must be from 1 to 32"),
        ({"config": takeover.Config(decks=1), "players": 10}, "INVALID_OPTION", "from 2 to 32"),
        ({"turn_seconds": float("nan")}, "INVALID_OPTION", "turn_seconds"),
        ({"arbitration": 9}, "INVALID_OPTION", "arbitration must be one of"),
        ({"config": mad.Config()}, "WRONG_GAME", "not the config of takeover"),
        ({"bots": [QUICK_BOT] * 3}, "INVALID_OPTION", "3 bots for 2 seats"),
        ({"bots": [match_pb2.BotSeat(seat=5)]}, "INVALID_REQUEST", "from 1 to 2"),
        ({"labels": {"k": "v" * 65}}, "TOO_LARGE", "label has 65 characters"),
        ({"labels": {str(n): "" for n in range(17)}}, "TOO_LARGE", "17 labels"),
    ],
)
async def test_a_wrong_create_stores_nothing(shared_redis, wire, fields, reason, saying):
    with shared_redis.client() as redis:
        logs = set(redis.keys("*:log:*"))
        with fails(reason, saying):
            await wire.create(**fields)
        assert set(redis.keys("*:log:*")) == logs


@pytest.mark.parametrize(
    ("make", "reason", "saying"),
    [
        (lambda at: move(mad.EndTurn(), at), "WRONG_GAME", "not an action of takeover"),
        (lambda at: move(takeover.View(), at), "WRONG_GAME", "not an action of takeover"),
        (
            lambda at: move(any_pb2.Any(type_url=DEPLOY, value=b"\xff"), at),
            "MALFORMED_MESSAGE",
            "parsed",
        ),
        (
            lambda at: move(any_pb2.Any(type_url=DEPLOY, value=b"x\x01"), at),
            "MALFORMED_MESSAGE",
            "fields",
        ),
        (
            lambda at: move(any_pb2.Any(type_url=DEPLOY, value=bytes(5000)), at),
            "TOO_LARGE",
            "4,096",
        ),
        (lambda at: move(takeover.DeclareWar(), None), "INVALID_REQUEST", "seen"),
        (
            lambda at: move(takeover.DeclareWar(), at, request_id=""),
            "INVALID_REQUEST",
            "request_id",
        ),
        (lambda at: talk(request_id="x" * 65), "INVALID_REQUEST", "64 bytes"),
        (lambda at: talk("é" * 501), "TOO_LARGE", "501 characters"),
        (lambda at: move_pb2.Move(request_id="a"), "INVALID_REQUEST", "empty"),
    ],
)
async def test_a_wrong_move_appends_nothing(wire, make, reason, saying):
    table = await wire.started()
    head = await wire.head(table)
    with fails(reason, saying):
        await wire.submit(table, 1, make(head))
    assert await wire.head(table) == head


async def test_a_request_id_applies_once_and_only_to_its_own_move(wire):
    table = await wire.started()
    sent = move(takeover.DeclareWar(), await wire.head(table), request_id="1")
    first, again = [await wire.submit(table, 1, sent) for _ in range(2)]
    assert (again.accepted, first.duplicate, again.duplicate) == (first.accepted, False, True)
    with fails("REQUEST_ID_REUSED"):
        await wire.submit(table, 1, talk(request_id="1"))
    assert (
        await wire.submit(table, 2, talk(request_id="1"))
    ).accepted.seq == first.accepted.seq + 1


@pytest.mark.parametrize("match_id", ["", "a" * 16, "{0}:feed", "\x1b[31m" * 5000])
async def test_an_unknown_match(wire, match_id):
    with fails("UNKNOWN_MATCH", "There is no match"):
        await wire.join(Table(match_id, "", {}, None))


async def test_a_closed_match_takes_nothing_more(wire):
    table = await wire.started()
    await wire.order(table, abort=move_pb2.HostOrder.Abort())
    await wire.closed(table)
    head = await wire.head(table)
    for sent in (move(takeover.DeclareWar(), head), talk()):
        with fails("MATCH_CLOSED"):
            await wire.submit(table, 1, sent)
    with fails("MATCH_CLOSED"):
        await wire.join(table)
    assert await wire.head(table) == head


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"name": "n" * 65}, "TOO_LARGE"),
        ({"entropy": bytes(65)}, "TOO_LARGE"),
        ({"token": "short"}, "INVALID_REQUEST"),
        ({"seat": 3}, "INVALID_REQUEST"),
    ],
)
async def test_a_wrong_join(wire, fields, reason):
    table = await wire.create()
    with fails(reason):
        await wire.join(table, **fields)
    assert (await wire.head(table)).seq == 1


async def test_malformed_bytes_get_their_own_reason_from_every_rpc(start_server):
    server = start_server("--admin-key", ADMIN_KEY, redis_url="")
    async with Wire(server.address) as wire:
        for method in (each for service in SERVICES.values() for each in service.methods):
            call = wire.channel.stream_stream(
                f"/{method.containing_service.full_name}/{method.name}"
            )
            with fails("MALFORMED_MESSAGE", method.input_type.name):
                async for _ in call(iter([b"\xff\xff\xff"]), metadata=AS_OPERATOR):
                    pass
    assert "Traceback" not in server.log()


async def test_a_page_token_or_feed_cursor_that_we_did_not_give(wire):
    table = await wire.started()
    for token in ("x", "²", "9" * 30):
        with fails("INVALID_REQUEST", "page_token"):
            await wire.lobby.ListMatches(lobby_pb2.ListMatchesRequest(page_token=token))
        with fails("INVALID_REQUEST", "page_token"):
            await wire.events(table, page_token=token)
        with fails("INVALID_REQUEST", "feed_cursor"):
            await wire.play.WatchMatches(play_pb2.WatchMatchesRequest(feed_cursor=token)).read()


async def test_each_limit_is_adjustable_and_refused_by_name(start_server):
    flags = ["--max-message-bytes", 2000, "--max-config-bytes", 4, "--max-actions-per-second", 2]
    flags += ["--max-streams", 2, "--max-subscriptions", 1, "--max-live-matches", 2]
    async with Wire(start_server(*flags).address) as wire:
        table = await wire.started()
        with fails("RESOURCE_EXHAUSTED", "larger than max"):
            await wire.submit(table, 1, talk("x" * 3000))
        with fails("TOO_LARGE", "The config"):
            await wire.create(config=takeover.Config(idle_seconds=5))

        flood = (wire.submit(table, 1, talk()) for _ in range(30))
        results = await asyncio.gather(*flood, return_exceptions=True)
        assert {reason_of(r) for r in results if isinstance(r, Exception)} == {"RATE_LIMITED"}
        assert (await wire.submit(table, 2, talk())).HasField("accepted")

        two = [play_pb2.Subscription(id=n, match_id=table.id) for n in (1, 2)]
        with fails("SERVER_FULL", "1 subscriptions"):
            async for _ in wire.play.Watch(play_pb2.WatchRequest(subscriptions=two)):
                pass
        # Only matches that are in use count: an idle one would give way.
        streams = [wire.watch(each) for each in (table, await wire.create())]
        await asyncio.gather(*map(anext, streams))
        with fails("SERVER_FULL", "2 open streams"):
            await anext(wire.watch(table))
        with fails("SERVER_FULL", "2 live matches"):
            await wire.create()


async def test_a_match_ends_at_its_event_limit(start_server):
    async with Wire(start_server("--max-events", 20).address) as wire:
        table = await finished(wire, "mad")
        assert (await wire.get(table)).match.outcome.reason == "EVENT_LIMIT"
        assert (await wire.head(table)).seq == 22
