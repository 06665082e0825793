"""Players queue through three servers while things are killed, and some give up."""

import asyncio
import random
from collections import Counter, defaultdict
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from itertools import count

import grpc

from tablefold.api.v1 import match_pb2, players_pb2
from tests.archive.steps import pages_of
from tests.players.steps import last_word
from tests.support.login import LOGIN_FLAGS, signed_in
from tests.support.processes import RedisProcess, ServerProcess
from tests.support.redis_setups import retried
from tests.support.wire import ADMIN_KEY, Wire, reason_of

TABLES = [("domination", 2), ("takeover", 2), ("takeover", 5), ("mad", 3), ("franchise", 4)]
PASSING = ("UNAVAILABLE", "STORE_UNAVAILABLE", "DEADLINE_EXCEEDED", "RATE_LIMITED")


@dataclass
class Verdict:
    seated: int
    withdrawn: int
    matches: int
    kills: Counter
    problems: list


async def insist(wires, first, call):
    """Through one server after another, as a client would."""
    attempts = count(first)
    while True:
        try:
            return await call(wires[next(attempts) % len(wires)])
        except grpc.aio.AioRpcError as error:
            if reason_of(error) not in PASSING:
                raise
        await asyncio.sleep(0.2)


async def one_player(wires, name, rng, patience_seconds):
    """Gives the match and the seat that they were told of, which are empty if they withdrew."""
    (game, seats), caller, first = rng.choice(TABLES), signed_in(name), rng.randrange(len(wires))
    ticket = players_pb2.QueueRequest(game=game, players=seats, request_id="1")
    if rng.random() < 0.2:
        ticket.bots_after_seconds = rng.random()
    patience = rng.uniform(0, 0.6) if rng.random() < 0.3 else patience_seconds

    async def wait(wire):
        call = wire.players.Queue(ticket, metadata=caller)
        try:
            return await last_word(call)
        finally:
            call.cancel()

    def withdraw(wire):
        request = players_pb2.LeaveQueueRequest(request_id="1")
        return wire.players.LeaveQueue(request, metadata=caller, timeout=10)

    word = None
    with suppress(TimeoutError):
        word = await asyncio.wait_for(insist(wires, first, wait), patience)
    if word is None:
        word = await insist(wires, first + 1, withdraw)
    return word.match.match_id, word.seat


def problems_in(told, matches):
    seats, problems = defaultdict(list), []
    for info in matches:
        if (
            len(info.players) != info.settings.players
            or info.status == match_pb2.MATCH_STATUS_LOBBY
        ):
            problems.append(f"match {info.match_id} has an empty seat")
        for player in info.players:
            seats[player.player_id].append((info.match_id, player.seat))
    for name, (match_id, seat) in told.items():
        if seats[name] != ([(match_id, seat)] if match_id else []):
            problems.append(f"{name} was told {match_id or 'none'}, and is in {seats[name]}")
    return problems


async def ticket_trial(folder, *, tickets, kills, seed, patience_seconds=15):
    """The tickets come in equal shares, one share around each kill."""
    rng, killed, players = random.Random(seed), Counter(), {}
    flags = *LOGIN_FLAGS, "--admin-key", ADMIN_KEY, "--queue-turn-seconds", 3600
    async with AsyncExitStack() as stack:
        redis = stack.enter_context(RedisProcess(folder, "--appendfsync", "always"))
        servers = [ServerProcess(folder, redis.url, *flags) for _ in range(3)]
        for server in servers:
            stack.callback(server.stop)
        await asyncio.gather(*(asyncio.to_thread(server.start) for server in servers))
        wires = [await stack.enter_async_context(Wire(server.address)) for server in servers]

        async def arrive(name, own):
            await asyncio.sleep(own.uniform(0, 2))
            return await one_player(wires, name, own, patience_seconds)

        for turn in range(kills):
            for number in range(turn, tickets, kills):
                own = random.Random(rng.random())
                players[f"p{number}"] = asyncio.create_task(arrive(f"p{number}", own))
            await asyncio.sleep(rng.uniform(0.5, 1.5))
            victim = redis if turn % 3 == 2 else rng.choice(servers)
            victim.kill()
            killed["Redis" if victim is redis else "a server"] += 1
            await asyncio.to_thread(victim.start)
        told = {name: await task for name, task in players.items()}
        pages = await retried(lambda: pages_of(wires[0], as_operator=True))
    matches = [info for page in pages for info in page]
    seated = sum(bool(match_id) for match_id, _ in told.values())
    return Verdict(seated, len(told) - seated, len(matches), killed, problems_in(told, matches))
