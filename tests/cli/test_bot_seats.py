"""The command line's bots: what their delays depend on, and a seat that is removed."""

import asyncio
import time

import pytest

from tablefold.api.v1 import event_pb2, match_pb2
from tablefold.api.v1.move_pb2 import Move
from tablefold.bots import RandomBot
from tablefold.cli.runtime.bot_seats import BotSeats
from tablefold.client import AsyncClient, AsyncSubscription


class Planned(Exception):
    pass


class Laborious(RandomBot):
    reaction_seconds = 10

    def __init__(self, draws=0, thinking_seconds=0):
        self.draws, self.thinking_seconds = draws, thinking_seconds

    def choose(self, seat, view, legal, asked, chance):
        for _ in range(self.draws):
            chance.die()
        time.sleep(self.thinking_seconds)
        return super().choose(seat, view, legal, asked, chance)

    def delay_seconds(self, choice, reaction_seconds, chance):
        self.delay = super().delay_seconds(choice, reaction_seconds, chance)
        return self.delay


@pytest.fixture
async def first_wait(server, monkeypatch):
    """Gives the seconds that a bot sets out to wait before the first move of one match."""
    receive = AsyncSubscription.receive

    async def stop_at_a_wait(self, timeout_seconds=None):
        if timeout_seconds is not None:
            raise Planned(timeout_seconds)
        return await receive(self)

    monkeypatch.setattr(AsyncSubscription, "receive", stop_at_a_wait)
    async with AsyncClient(server.address) as client:
        await client.load_types()
        match_id = (await client.create_match("takeover", players=2)).match.match_id
        tokens = [(await client.join_match(match_id)).token for _ in range(2)]

        async def wait_of(bot):
            with pytest.raises(Planned) as planned:
                await BotSeats(client, bot, None, seed=1).play(match_id, tokens[:1])
            return planned.value.args[0]

        yield wait_of


async def test_the_draws_of_a_choice_leave_its_delay_alone(first_wait):
    bots = [Laborious(draws) for draws in range(4)]
    for bot in bots:
        await first_wait(bot)
    assert len({bot.delay for bot in bots}) == 1


async def test_the_time_spent_choosing_is_part_of_the_delay(first_wait):
    bot = Laborious(thinking_seconds=0.05)
    assert await first_wait(bot) <= bot.delay - bot.thinking_seconds


async def seated(client, game, players):
    await client.load_types()
    created = await client.create_match(game, players=players)
    match_id = created.match.match_id
    return created, match_id, [(await client.join_match(match_id)).token for _ in range(players)]


async def test_talk_does_not_put_off_a_move(server):
    async with AsyncClient(server.address) as client:
        _, match_id, tokens = await seated(client, "franchise", 3)
        playing = asyncio.create_task(
            BotSeats(client, RandomBot(), 0.8, 1).play(match_id, tokens[1:])
        )
        for _ in range(200):
            await client.submit(match_id, tokens[0], Move(talk={"text": "well?"}))
            await asyncio.sleep(0.05)
            kinds = {event.kind async for event in client.list_events(match_id)}
            if event_pb2.EVENT_KIND_ACTION in kinds:
                break
        playing.cancel()
        assert event_pb2.EVENT_KIND_ACTION in kinds


@pytest.mark.parametrize("removed", [1, 2])
async def test_the_other_seats_play_on_when_the_host_removes_one(server, removed):
    async with AsyncClient(server.address) as client:
        created, match_id, tokens = await seated(client, "takeover", 3)
        playing = asyncio.create_task(BotSeats(client, RandomBot(), 0.02, 1).play(match_id, tokens))
        async for update in await client.subscribe(match_id, after=match_pb2.Cursor()):
            if update.event.kind == event_pb2.EVENT_KIND_ACTION:
                break
        await client.remove_player(match_id, created.host_token, removed)
        await playing
        assert (await client.get_match(match_id)).match.status == match_pb2.MATCH_STATUS_CLOSED
