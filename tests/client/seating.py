"""Matches of Takeover for the client's tests."""

import asyncio
from types import SimpleNamespace

from tablefold.api.takeover.v1 import takeover_pb2
from tablefold.api.v1.event_pb2 import EVENT_KIND_TALK
from tablefold.bots import sensible_bot
from tablefold.cli.runtime.bot_seats import BotSeats

# Nothing times out unless a test waits a minute.
PATIENT = takeover_pb2.Config(trigger_seconds=60, treaty_seconds=60)


async def start(client, names=("Ann", "Bob"), seed=1, **options):
    created = await client.create_match(
        "takeover", players=len(names), config=PATIENT, seed=seed, **options
    )
    match_id = created.match.match_id
    tokens = [(await client.join_match(match_id, name)).token for name in names]
    return SimpleNamespace(id=match_id, host=created.host_token, tokens=tokens)


async def play_out(client, match, reaction_seconds=0):
    await BotSeats(client, sensible_bot("takeover"), reaction_seconds, 1).play(
        match.id, match.tokens
    )


async def sit(client, match, seat=1, **options):
    """A seat's subscription, and the first update that it was given."""
    subscription = await client.subscribe(match.id, match.tokens[seat - 1], **options)
    return subscription, await subscription.receive()


async def log_of(client, match, token=""):
    return [event async for event in client.list_events(match.id, token)]


async def events_of(subscription):
    return [update.event async for update in subscription]


async def talks_in(client, match):
    log = await log_of(client, match)
    return [client.unpack(event.facts[0]).text for event in log if event.kind == EVENT_KIND_TALK]


async def until(condition):
    async with asyncio.timeout(60):
        while not await condition():
            await asyncio.sleep(0.01)
