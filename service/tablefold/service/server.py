"""Puts a server together, and takes it apart without dropping a move."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from prometheus_client import start_http_server

from tablefold.engine import installed_games
from tablefold.service.api.admin import AdminService
from tablefold.service.api.backups import Backups
from tablefold.service.api.gate import Gate
from tablefold.service.api.lobby import LobbyService
from tablefold.service.api.open_streams import OpenStreams
from tablefold.service.api.play import PlayService
from tablefold.service.api.players import PlayerService
from tablefold.service.api.replay import ReplayService
from tablefold.service.api.routes import Route, routes
from tablefold.service.clock import Clock
from tablefold.service.metrics import Metrics
from tablefold.service.players.identities import Identities
from tablefold.service.players.queue import Queue
from tablefold.service.rates import Rates
from tablefold.service.runtime.adoption import adopt_all, find_abandoned
from tablefold.service.runtime.archiver import Archiver
from tablefold.service.runtime.follower import FeedFollower
from tablefold.service.runtime.hub import Hub
from tablefold.service.runtime.surroundings import Surroundings
from tablefold.service.runtime.sweeper import Sweeper
from tablefold.service.scheduler import Scheduler
from tablefold.service.settings import Settings, StartError, data_folder
from tablefold.service.store.closed import ClosedMatches
from tablefold.service.store.connection import Connection
from tablefold.service.store.deadlines import Deadlines
from tablefold.service.store.endpoint import Endpoint, open_endpoint
from tablefold.service.store.feeds import Feeds
from tablefold.service.store.listings import Listings
from tablefold.service.store.logs import Logs
from tablefold.service.store.presence import PresenceBoard
from tablefold.service.store.private import private_redis
from tablefold.service.store.pulses import Pulses
from tablefold.service.store.site_secret import SiteSecret
from tablefold.service.store.tickets import Tickets
from tablefold.service.transport.certificates import check_certificate
from tablefold.service.transport.grpc_adapter import GrpcAdapter
from tablefold.service.transport.listening import address_of, require_free_port
from tablefold.service.workers import Workers

if TYPE_CHECKING:
    from tablefold.service.archive.archive import Archive

log = logging.getLogger(__name__)

Chore = Callable[[], Coroutine[Any, Any, None]]

_FIRST_ANSWER_SECONDS = 60
_FIRST_PROBE_SECONDS = 10
_LASTING_REFUSALS = ("NOPERM", "CROSSSLOT")


@dataclass(frozen=True)
class Server:
    """Where a running server listens, each as HOST:PORT."""

    address: str
    web_address: str | None = None
    metrics_address: str | None = None


@asynccontextmanager
async def running_server(settings: Settings) -> AsyncIterator[Server]:
    """Serve in this event loop until the block ends, then drain. Raises `StartError`."""
    async with serving(settings, Clock()) as server:
        yield server


@asynccontextmanager
async def serving(
    settings: Settings, clock: Clock, make_hub: Callable[..., Hub] = Hub
) -> AsyncIterator[Server]:
    """All of the server's time, for matches and rates alike, is that of `clock`."""
    check_certificate(settings)
    require_free_port(settings.host, settings.port, "--port")
    # Loaded now, so that reflection knows their messages.
    installed_games()
    async with AsyncExitStack() as stack:
        url = settings.redis_url
        url = url or await stack.enter_async_context(private_redis(data_folder(settings)))
        endpoint = await stack.enter_async_context(
            open_endpoint(url, settings.redis_timeout_seconds)
        )
        connection = Connection(endpoint, settings.redis_replicas)
        stack.push_async_callback(connection.close)
        for_reads = Connection(endpoint, settings.redis_replicas)
        stack.push_async_callback(for_reads.close)

        logs = Logs(connection, for_reads, settings.feed_length)
        workers = Workers(settings.worker_processes)
        stack.push_async_callback(workers.close)
        searchers = Workers(settings.worker_processes, niceness=5)
        stack.push_async_callback(searchers.close)
        archive, rates = _open_archive(settings, for_reads, stack), Rates(settings, clock)
        pulses = Pulses(connection)
        around = Surroundings(
            settings, clock, logs, pulses, Scheduler(), workers, searchers, rates, archive
        )
        hub = make_hub(around, Metrics(), is_cluster=endpoint.is_cluster)
        stack.callback(hub.stop)
        follower = FeedFollower(hub, Feeds(connection))
        streams, scans = OpenStreams(hub), Deadlines(for_reads)
        calls, chores = _make_calls(hub, streams, follower, for_reads)
        grpc_adapter = GrpcAdapter(settings, calls, hub.metrics)

        chores += streams.send_heartbeats, hub.tidy
        board = PresenceBoard(for_reads) if settings.redis_url else None
        chores.append(partial(hub.presence.run, board, clock))
        chores.append(partial(_report_health, hub, grpc_adapter))
        for batcher in hub.batchers:
            sweeper = Sweeper(hub, batcher, Deadlines(connection), endpoint)
            chores += batcher.run, partial(follower.run, batcher), sweeper.run
        if settings.abandon_seconds:
            chores.append(partial(find_abandoned, scans, settings.abandon_seconds))
        if archive is not None:
            chores += archive.watch, hub.archive_batcher.run, Archiver(hub).run
        if archive is not None or settings.admin_key:
            chores.append(partial(adopt_all, hub, scans, Listings(for_reads)))
        if endpoint.url.sentinels:
            chores.append(endpoint.follow_sentinels)
        stack.push_async_callback(_cancel, [asyncio.create_task(_keep_up(c)) for c in chores])
        await _first_answer(hub, endpoint)
        if archive is not None:
            # Whatever it finds, play can start.
            with suppress(TimeoutError):
                await asyncio.wait_for(archive.was_probed.wait(), _FIRST_PROBE_SECONDS)

        await _first_pulse(hub)
        await grpc_adapter.start()
        stack.push_async_callback(grpc_adapter.stop, settings.drain_seconds)
        web_address = _serve_web(hub, calls, stack)
        metrics_address = _serve_metrics(settings, hub.metrics, stack)
        stack.push_async_callback(_drain, hub, streams, grpc_adapter)
        yield Server(address_of(settings.host, grpc_adapter.port), web_address, metrics_address)


def _make_calls(
    hub: Hub, streams: OpenStreams, follower: FeedFollower, redis: Connection
) -> tuple[list[Route], list[Chore]]:
    """Every call, and what must run in the background for them."""
    listings, secret, queue = Listings(redis), SiteSecret(redis), Queue(hub, Tickets(redis))
    identities = Identities(hub.settings, secret)
    services = (
        LobbyService(hub, listings),
        PlayService(hub, Feeds(redis), follower, streams),
        ReplayService(hub),
        AdminService(hub, listings, Backups(hub, Deadlines(redis), secret)),
        PlayerService(
            hub,
            streams,
            identities=identities,
            queue=queue,
            listings=listings,
            interests=follower.interests,
            secret=secret,
        ),
    )
    gate = Gate(hub.settings, identities, hub.allowances)
    chores: list[Chore] = [queue.run, identities.keys.run] if identities.keys else [queue.run]
    return list(routes(gate, hub.settings, hub.scheduler, *services)), chores


def _open_archive(settings: Settings, redis: Connection, stack: AsyncExitStack) -> "Archive | None":
    if settings.redis_url and not settings.database_url:
        return None
    from tablefold.service.archive.archive import Archive
    from tablefold.service.archive.database import Database
    from tablefold.service.archive.drivers import driver_for

    database = Database(driver_for(settings))
    stack.push_async_callback(database.close)
    return Archive(database, ClosedMatches(redis))


async def _first_answer(hub: Hub, endpoint: Endpoint) -> None:
    """Wait for a Redis that is loading or has no replicas yet, but not for one that denies us."""
    health = hub.batchers[0].health
    with suppress(TimeoutError):
        async with asyncio.timeout(_FIRST_ANSWER_SECONDS):
            while not (hub.is_on_time.is_set() or health.failure.startswith(_LASTING_REFUSALS)):
                await asyncio.sleep(0.005)
    if not hub.is_on_time.is_set():
        raise StartError(f"Can't use Redis at {endpoint.url.shown}: {health.failure}")


async def _first_pulse(hub: Hub) -> None:
    """End any outage before the first call, but start all the same if Redis is slow to answer."""
    hub.set_serving(True)
    with suppress(TimeoutError):
        async with asyncio.timeout(hub.settings.redis_timeout_seconds):
            while any(batcher.outages.awaits_pulse for batcher in hub.batchers):
                await asyncio.sleep(0.005)


async def _keep_up(chore: Chore) -> None:
    while True:
        try:
            return await chore()
        except Exception:
            log.exception("A background task failed, and starts again.")
            await asyncio.sleep(1)


async def _cancel(tasks: list[asyncio.Task[None]]) -> None:
    # A cancellation can be swallowed by a timeout that ends at the same moment, so insist.
    while pending := [task for task in tasks if task.cancel()]:
        await asyncio.wait(pending, timeout=0.1)


async def _report_health(hub: Hub, grpc_adapter: GrpcAdapter) -> None:
    was_serving = True
    while True:
        await asyncio.sleep(0.1)
        if (is_serving := hub.is_store_up and not hub.is_stopping) != was_serving:
            await grpc_adapter.set_health(is_serving=is_serving)
            was_serving = is_serving


def _serve_web(hub: Hub, calls: list[Route], stack: AsyncExitStack) -> str | None:
    settings = hub.settings
    if settings.web_port is None:
        return None
    from tablefold.service.transport.json_forms import JsonForms
    from tablefold.service.transport.web_adapter import WebAdapter

    web_adapter = WebAdapter(
        settings, calls, hub.metrics, JsonForms(hub.scheduler, hub.around.workers)
    )
    web_adapter.start()
    stack.push_async_callback(web_adapter.stop, settings.drain_seconds)
    return address_of(settings.host, web_adapter.port)


def _serve_metrics(settings: Settings, metrics: Metrics, stack: AsyncExitStack) -> str | None:
    if settings.metrics_port is None:
        return None
    require_free_port(settings.host, settings.metrics_port, "--metrics-port")
    server, _ = start_http_server(settings.metrics_port, settings.host, metrics.registry)
    stack.callback(server.server_close)
    stack.callback(server.shutdown)
    return address_of(settings.host, server.server_port)


async def _drain(hub: Hub, streams: OpenStreams, grpc_adapter: GrpcAdapter) -> None:
    """Take no more work, answer what was taken, then send the streams elsewhere."""
    hub.is_stopping = True
    await grpc_adapter.set_health(is_serving=False)
    with suppress(TimeoutError):
        async with asyncio.timeout(hub.settings.drain_seconds):
            while any(live.has_callers for live in hub.matches.values()):
                await asyncio.sleep(0.01)
    hub.set_serving(False)
    streams.end_all()
