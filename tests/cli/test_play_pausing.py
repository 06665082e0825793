"""A match against only bots waits for its one person."""

import asyncio
from subprocess import DEVNULL

import pytest

from tablefold.api.v1 import event_pb2
from tablefold.api.v1.match_pb2 import MATCH_STATUS_PAUSED, MATCH_STATUS_PLAYING, BotSeat
from tablefold.cli.commands.play.joining import take_seat
from tablefold.cli.commands.play.table import Table
from tablefold.cli.config import tokens
from tablefold.cli.config.own_seats import Player
from tablefold.client import AsyncClient
from tests.cli.piloting import shown, until
from tests.cli.shell import spawned


@pytest.fixture
async def client(server):
    async with AsyncClient(server.address) as client:
        yield client


async def hosted(client, people=1):
    created = await client.create_match(
        "franchise", players=3, bots=[BotSeat(reaction_seconds=60)] * (3 - people), seed=1
    )
    match_id = created.match.match_id
    tokens.remember(match_id, "host", created.host_token)
    for _ in range(people - 1):
        await client.join_match(match_id, "Bob")
    return await take_seat(client, match_id, Player())


async def status_of(client, seat):
    return (await client.get_match(seat.match_id)).match.status


async def test_it_waits_for_enter_and_for_reading_and_keeps_the_step(client):
    seat = await hosted(client)
    await seat.pause.take_charge()
    table = Table(seat)
    async with table.run_test() as pilot:
        await shown(table, "The bots wait for you. Press Enter to play.")
        await pilot.press("question_mark")
        await shown(table, "(paused)")
        await pilot.press("escape", "1")
        assert await status_of(client, seat) == MATCH_STATUS_PAUSED
        await pilot.press("enter")
        await shown(table, "Your move")
        await pilot.press("1", "question_mark")
        await until(lambda: seat.now.is_paused)
        await pilot.press("escape")
        await until(lambda: not seat.now.is_paused)
        assert table.choices.path
        kinds = [event.kind for event in seat.events[-4:]]
        assert kinds == [event_pb2.EVENT_KIND_PAUSED, event_pb2.EVENT_KIND_RESUMED] * 2


async def test_a_match_with_another_person_is_never_paused(client):
    seat = await hosted(client, people=2)
    await seat.pause.take_charge()
    await seat.pause.leave()
    assert await status_of(client, seat) == MATCH_STATUS_PLAYING


async def test_line_mode_lifts_a_pause_that_the_table_left_but_not_the_hosts(client, server):
    seat = await hosted(client)
    await seat.pause.take_charge()
    await seat.pause.set(paused=False)
    await seat.pause.leave()
    assert await status_of(client, seat) == MATCH_STATUS_PAUSED
    with spawned("play", seat.match_id, "--server", server.address, stdin=DEVNULL) as run:
        out, _ = await asyncio.to_thread(run.communicate, timeout=60)
    assert "Choose:" in out
    await client.pause_match(seat.match_id, seat.host_token)
    await seat.pause.lift()
    assert await status_of(client, seat) == MATCH_STATUS_PAUSED
