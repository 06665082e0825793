"""The loads. Each sets itself up, and gives a function that makes one round."""

import asyncio
import base64
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, closing
from functools import partial
from http.client import HTTPConnection
from time import monotonic

import redis
from google.rpc.error_details_pb2 import ErrorInfo

from tablefold.api.takeover.v1.takeover_pb2 import Slap
from tablefold.api.v1.event_pb2 import EVENT_KIND_CLAIM
from tablefold.api.v1.match_pb2 import ARBITRATION_REACTION
from tablefold.api.v1.play_pb2 import PlayRequest, SubscriptionMove
from tablefold.service.store.layout import SHARD_KEYS, log_key, shard_of
from tests.bench.isolation.client import until
from tests.bench.isolation.stored import copier
from tests.bench.isolation.streams import FullStream, Listeners, Mover
from tests.bench.lean_stream import LeanStream
from tests.support.coups import at_a_coup
from tests.support.playing import QUICK_BOT
from tests.support.wire import Wire, move, talk

COLD_EVENTS = 471
READ_EVENTS = 243
TALKS = 100
CLAIMING_SEATS = 10
MOST_CONNECTIONS = 64
# gRPC cancels calls once a thousand wait to be accepted, and then few would hear the talks.
OPENING_AT_ONCE = 10


@asynccontextmanager
async def _callers(client, number):
    """A wire for each of so many callers, who share them once there are many."""
    async with AsyncExitStack() as stack:
        wires = [
            await stack.enter_async_context(Wire(client.target.address))
            for _ in range(min(number, MOST_CONNECTIONS))
        ]
        await asyncio.gather(*(wire.channel.channel_ready() for wire in wires))
        yield [wires[n % len(wires)] for n in range(number)]


async def empty_moves(client):
    frames = [PlayRequest(moves=[SubscriptionMove()] * size) for size in client.copies(500_000)]

    async def one_round():
        with client.phase("sending"), ExitStack() as stack:
            movers = [Mover(client.target.port, client.tallies["moves"]) for _ in frames]
            for mover, frame in zip(movers, frames, strict=True):
                stack.enter_context(closing(mover)).send(frame)
            await until(lambda: all(mover.is_answered() for mover in movers))

    return one_round


async def empty_bots(client):
    requests = ({"game": "takeover", "bots": [{}] * size} for size in client.copies(340_000))
    bodies = [json.dumps(request, separators=(",", ":")) for request in requests]
    tally = client.tallies["requests"]

    def refusal_of(body):
        web = HTTPConnection("127.0.0.1", client.target.web_port, timeout=client.plan.patience)
        with closing(web):
            path = "/tablefold.api.v1.LobbyService/CreateMatch"
            web.request("POST", path, body, {"content-type": "application/json"})
            answer = json.load(web.getresponse())
        if "details" not in answer:
            return answer.get("code", "").upper()
        return ErrorInfo.FromString(base64.b64decode(answer["details"][0]["value"] + "==")).reason

    async def create(body):
        tally.asked += 1
        try:
            reason = await asyncio.to_thread(refusal_of, body)
        except ConnectionError:
            reason = "CONNECTION_LOST"
        if reason:
            tally.refused[reason] += 1
        else:
            tally.done += 1

    async def one_round():
        with client.phase("sending"):
            await asyncio.gather(*map(create, bodies))

    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(len(bodies)))
    return one_round


async def cold_matches(client):
    copies = await copier(client.target, COLD_EVENTS)

    async def ask(wire, table):
        with client.tallies["matches"].attempt():
            assert (await wire.head(table)).seq >= COLD_EVENTS

    async def one_round():
        tables = copies(client.scaled(256))
        async with _callers(client, len(tables)) as wires:
            with client.phase("loading"):
                await asyncio.gather(*map(ask, wires, tables))

    return one_round


async def bot_matches(client):
    """They would play for minutes, so a round ends when the plan's seconds are up."""
    store = redis.Redis.from_url(client.target.redis_url)
    ids = []

    async def create():
        with client.tallies["matches"].attempt():
            table = await client.wire.create("soldier-spy", players=6, bots=[QUICK_BOT] * 6)
            ids.append(table.id)

    def is_playing(match_id):
        return store.zscore(SHARD_KEYS[shard_of(match_id)].deadlines, match_id) is not None

    async def one_round():
        try:
            with client.phase("playing"):
                end = monotonic() + client.plan.seconds
                await asyncio.gather(*(create() for _ in range(client.scaled(100))))
                await until(lambda: monotonic() > end or not any(map(is_playing, ids)))
        finally:
            client.counts["events"] = sum(store.xlen(log_key(match_id)) for match_id in ids)
            client.counts["closed"] = len(ids) - sum(map(is_playing, ids))

    return one_round


async def _talk_to(client, kind, sizes, *, seated):
    """Streams of these many subscriptions open on a new match, and then a player talks."""
    table = await client.wire.started("toy")
    token, talks = table.tokens[1] if seated else "", client.tallies["talks"]
    before, heard, crowd = talks.done, TALKS, []
    talker = Mover(client.target.port, talks)
    await talker.sit_at(table, [2])
    said = PlayRequest(
        moves=[SubscriptionMove(subscription_id=2, move=talk()) for _ in range(TALKS)]
    )

    async def until_heard(number):
        for listeners in crowd:
            await until(partial(listeners.have_heard, number))

    try:
        with client.phase("subscribing"):
            for size in sizes:
                listeners = Listeners(client.tallies["subscriptions"])
                await listeners.open(kind, client.target.port, table, token, size)
                crowd.append(listeners)
                if len(crowd) > OPENING_AT_ONCE:
                    await until(partial(crowd[-OPENING_AT_ONCE].have_heard, 0))
            await until_heard(0)
        with client.phase("talking"):
            talker.send(said)
            await until(talker.is_answered)
            await until_heard(heard := talks.done - before)
    finally:
        with client.phase("leaving"):
            talker.close()
            for listeners in crowd:
                listeners.close(heard)


async def seat_subscriptions(client):
    return partial(_talk_to, client, FullStream, client.copies(10_000), seated=True)


async def spectators(client):
    return partial(_talk_to, client, LeanStream, [10] * client.scaled(1000), seated=False)


async def readers(client):
    copies = await copier(client.target, READ_EVENTS)

    async def read(wire, table):
        with client.tallies["readers"].attempt():
            events = await wire.events(table, page_size=1000)
            assert [event.seq for event in events[:READ_EVENTS]] == list(range(1, READ_EVENTS + 1))

    async def one_round():
        # A new match each time, so that nothing kept from the last round makes this one lighter.
        [table] = copies(1)
        await client.wire.get(table)
        async with _callers(client, client.scaled(64)) as wires:
            with client.phase("reading"):
                await asyncio.gather(*(read(wire, table) for wire in wires))

    return one_round


async def claims(client):
    async def one_round():
        table, seen = await at_a_coup(client.wire, CLAIMING_SEATS, arbitration=ARBITRATION_REACTION)
        slaps = PlayRequest()
        for number in range(client.scaled(200)):
            slaps.moves.add(subscription_id=1 + number % CLAIMING_SEATS, move=move(Slap(), seen))

        def note(delivery):
            if delivery.subscription_id == 1 and delivery.update.event.kind == EVENT_KIND_CLAIM:
                client.counts["queued"] += 1

        with closing(Mover(client.target.port, client.tallies["claims"], note)) as mover:
            await mover.sit_at(table, table.tokens)
            with client.phase("claiming"):
                mover.send(slaps)
                await until(mover.is_answered)

    return one_round


LOADS = {
    load.__name__: load
    for load in (
        empty_moves,
        empty_bots,
        cold_matches,
        bot_matches,
        seat_subscriptions,
        readers,
        spectators,
        claims,
    )
}
MUST_FINISH = ("cold_matches", "readers")
