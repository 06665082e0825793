"""A request that is too large for the server fails by itself, though many share a stream."""

import asyncio

import pytest
from google.protobuf.any_pb2 import Any

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.match_pb2 import Cursor
from tablefold.client import AsyncClient, Client, InvalidRequestError, LimitError
from tests.client.seating import events_of, log_of, sit, start, talks_in

MIB = 1 << 20
TOO_LARGE = {
    "talk": lambda client, match, seat, size: seat.talk("x" * size),
    "action": lambda client, match, seat, size: seat.act(Any(value=bytes(size))),
    "cursor": lambda client, match, seat, size: seat.act(
        Any(), seen=Cursor(seq=1, mark=bytes(size))
    ),
    "token": lambda client, match, seat, size: client.subscribe(match.id, "x" * size),
    "match id": lambda client, match, seat, size: client.subscribe("x" * size),
}


async def fail_alone(client, send, size):
    match, other = await start(client), await start(client)
    (seat, _), (bystander, first) = await sit(client, match), await sit(client, other)
    before, failure, after = await asyncio.gather(
        bystander.talk("before"),
        send(client, match, seat, size),
        bystander.talk("after"),
        return_exceptions=True,
    )
    await client.abort_match(other.id, other.host)
    log = await events_of(bystander)
    assert log == (await log_of(client, other, other.tokens[0]))[first.cursor.seq :]
    assert isinstance(failure, LimitError)
    assert "--max-message-bytes" in str(failure)
    assert before.HasField("accepted")
    assert after.HasField("accepted")
    assert sorted(await talks_in(client, other)) == ["after", "before"]
    accepted = (await seat.talk("still seated")).accepted
    assert (await seat.receive()).cursor == accepted


@pytest.mark.parametrize("part", TOO_LARGE)
async def test_a_mebibyte_fails_alone(client, part):
    await fail_alone(client, TOO_LARGE[part], MIB)


async def test_what_is_over_a_lowered_limit_fails_alone(start_server):
    server = start_server("--max-message-bytes", 1024)
    for send in TOO_LARGE.values():
        async with AsyncClient(server.address, reconnect_seconds=0) as client:
            await fail_alone(client, send, 1024)


async def test_moves_that_each_fit_get_their_own_verdicts_though_together_they_do_not(client):
    seat, _ = await sit(client, await start(client))
    talks = [seat.talk("x" * 30_000) for _ in range(100)]
    for error in await asyncio.gather(*talks, return_exceptions=True):
        assert isinstance(error, InvalidRequestError)
        assert error.reason == errors_pb2.ERROR_REASON_TOO_LARGE
    accepted = (await seat.talk("short")).accepted
    assert (await seat.receive()).cursor == accepted


@pytest.mark.parametrize("limit", [1024, 3000])
async def test_crowds_of_small_parts_pass_a_lowered_limit_once_each(start_server, limit):
    server = start_server("--max-message-bytes", limit)
    async with AsyncClient(server.address, reconnect_seconds=0) as client:
        match = await start(client)
        seat, first = await sit(client, match)
        said = [f"{number:03}" * 30 for number in range(60)]
        await asyncio.gather(*map(seat.talk, said))
        assert sorted(await talks_in(client, match)) == said

        crowd = await asyncio.gather(*(client.subscribe(match.id) for _ in range(700)))
        await asyncio.gather(*(watcher.close() for watcher in crowd))
        await client.abort_match(match.id, match.host)
        seen = await events_of(seat)
        assert seen == (await log_of(client, match, match.tokens[0]))[first.cursor.seq :]


async def test_a_raised_limit_lets_a_large_move_through(start_server):
    server = start_server("--max-message-bytes", 2 * MIB, "--max-talk-chars", MIB)
    async with AsyncClient(server.address) as client:
        seat, _ = await sit(client, await start(client))
        accepted = (await seat.talk("x" * MIB)).accepted
        assert (await seat.receive()).cursor == accepted


def test_a_mebibyte_fails_alone_in_the_sync_client(server):
    with Client(server.address) as client:
        match_id = client.create_match("takeover").match.match_id
        ann, bob = (
            client.subscribe(match_id, client.join_match(match_id, name).token) for name in "AB"
        )
        with pytest.raises(LimitError):
            ann.talk("x" * MIB)
        accepted = ann.talk("short").accepted
        assert any(update.cursor == accepted for update in bob)
