"""The same client for code without asyncio: each call runs on a background thread's loop."""

import asyncio
import os
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterator, Mapping, Sequence
from concurrent.futures import Future
from functools import cache, wraps
from threading import Lock, Thread
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar

from google.protobuf.descriptor_pool import DescriptorPool

from tablefold.api.v1.layout_pb2 import Element
from tablefold.api.v1.match_pb2 import Cursor, MatchInfo
from tablefold.api.v1.play_pb2 import Update
from tablefold.client.admin import AsyncAdmin
from tablefold.client.asynchronous import AsyncClient
from tablefold.client.players import AsyncPlayers
from tablefold.client.routes import DEFAULT_ADDRESS
from tablefold.client.subscription import AsyncSubscription

P = ParamSpec("P")
T = TypeVar("T")
InnerT = TypeVar("InnerT")
InnerT_co = TypeVar("InnerT_co", covariant=True)

_starting = Lock()


@cache
def _loop_of(process_id: int) -> asyncio.AbstractEventLoop:
    """One loop serves all of a process's clients. Its thread does not survive a fork."""
    loop = asyncio.new_event_loop()
    Thread(target=loop.run_forever, name="tablefold-client", daemon=True).start()
    return loop


def _loop() -> asyncio.AbstractEventLoop:
    with _starting:
        return _loop_of(os.getpid())


def _wait_for(work: Coroutine[Any, Any, T]) -> T:
    future = asyncio.run_coroutine_threadsafe(work, _loop())
    try:
        return future.result()
    finally:
        # After Ctrl-C, the work must not go on unseen.
        future.cancel()


def _see_through(work: Coroutine[Any, Any, T]) -> T:
    """After Ctrl-C, wait for the work to undo itself. If it was too late, give what it did."""
    loop, ended = _loop(), Future[asyncio.Task[T]]()
    tasks: list[asyncio.Task[T]] = []

    def start() -> None:
        tasks.append(loop.create_task(work))
        tasks[0].add_done_callback(ended.set_result)

    loop.call_soon_threadsafe(start)
    try:
        task = ended.result()
    except BaseException:
        loop.call_soon_threadsafe(lambda: tasks[0].cancel())
        if (task := ended.result()).cancelled():
            raise
    return task.result()


class _Wrapper(Generic[InnerT_co]):
    _inner: InnerT_co


def _direct(
    method: Callable[Concatenate[InnerT, P], T],
) -> Callable[Concatenate[_Wrapper[InnerT], P], T]:
    @wraps(method)
    def call(self: _Wrapper[InnerT], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return method(self._inner, *args, **kwargs)

    return call


def _blocking(
    method: Callable[Concatenate[InnerT, P], Coroutine[Any, Any, T]],
    wait: Callable[[Coroutine[Any, Any, Any]], Any] = _wait_for,
) -> Callable[Concatenate[_Wrapper[InnerT], P], T]:
    @wraps(method)
    def call(self: _Wrapper[InnerT], /, *args: P.args, **kwargs: P.kwargs) -> T:
        result: T = wait(method(self._inner, *args, **kwargs))
        return result

    return call


def _iterating(
    method: Callable[Concatenate[InnerT, P], AsyncGenerator[T, None]],
) -> Callable[Concatenate[_Wrapper[InnerT], P], Iterator[T]]:
    @wraps(method)
    def call(self: _Wrapper[InnerT], /, *args: P.args, **kwargs: P.kwargs) -> Iterator[T]:
        # If it is dropped half-way, its loop closes it.
        items = method(self._inner, *args, **kwargs)

        async def step() -> T | None:
            return await anext(items, None)

        while (item := _wait_for(step())) is not None:
            yield item

    return call


class Subscription(_Wrapper[AsyncSubscription]):
    """`AsyncSubscription`, blocking. One thread may act while another waits for an update."""

    def __init__(self, inner: AsyncSubscription) -> None:
        self._inner = inner

    receive = _blocking(AsyncSubscription.receive)
    receive_presence = _blocking(AsyncSubscription.receive_presence)
    act = _blocking(AsyncSubscription.act)
    talk = _blocking(AsyncSubscription.talk)
    resign = _blocking(AsyncSubscription.resign)
    come_back = _blocking(AsyncSubscription.come_back)
    close = _blocking(AsyncSubscription.close)

    @property
    def cursor(self) -> Cursor:
        return self._inner.cursor

    @property
    def seat(self) -> int:
        return self._inner.seat

    @property
    def match(self) -> MatchInfo:
        return self._inner.match

    @property
    def view(self) -> Any:
        return self._inner.view

    @property
    def layout(self) -> Mapping[str, Element]:
        return self._inner.layout

    @property
    def backlog(self) -> int:
        return self._inner.backlog

    @property
    def caught_up(self) -> bool:
        return self._inner.caught_up

    @property
    def connected(self) -> bool:
        return self._inner.connected

    @property
    def present_seats(self) -> frozenset[int] | None:
        return self._inner.present_seats

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Update:
        if (update := self.receive()) is None:
            raise StopIteration
        return update

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _subscribing(
    method: Callable[Concatenate[AsyncClient, P], Coroutine[Any, Any, AsyncSubscription]],
) -> Callable[Concatenate[_Wrapper[AsyncClient], P], Subscription]:
    @wraps(method)
    def call(self: _Wrapper[AsyncClient], /, *args: P.args, **kwargs: P.kwargs) -> Subscription:
        return Subscription(_wait_for(method(self._inner, *args, **kwargs)))

    return call


class Admin(_Wrapper[AsyncAdmin]):
    """`AsyncAdmin`, blocking."""

    def __init__(self, inner: AsyncAdmin) -> None:
        self._inner = inner

    list_matches = _iterating(AsyncAdmin.list_matches)
    abort_match = _blocking(AsyncAdmin.abort_match)
    remove_player = _blocking(AsyncAdmin.remove_player)
    delete_match = _blocking(AsyncAdmin.delete_match)
    rebuild_ratings = _blocking(AsyncAdmin.rebuild_ratings)
    import_match = _blocking(AsyncAdmin.import_match)
    backup = _blocking(AsyncAdmin.backup)
    restore = _blocking(AsyncAdmin.restore)


class Players(_Wrapper[AsyncPlayers]):
    """`AsyncPlayers`, blocking. Ctrl-C does to `queue` what a cancel does."""

    def __init__(self, inner: AsyncPlayers) -> None:
        self._inner = inner

    sign_in_as_guest = _blocking(AsyncPlayers.sign_in_as_guest)
    who_am_i = _blocking(AsyncPlayers.who_am_i)
    list_my_matches = _iterating(AsyncPlayers.list_my_matches)
    watch_my_matches = _iterating(AsyncPlayers.watch_my_matches)
    queue = _blocking(AsyncPlayers.queue, _see_through)
    leave_queue = _blocking(AsyncPlayers.leave_queue)
    get_rematch = _blocking(AsyncPlayers.get_rematch)
    agree_to_rematch = _blocking(AsyncPlayers.agree_to_rematch)
    decline_rematch = _blocking(AsyncPlayers.decline_rematch)
    list_ratings = _iterating(AsyncPlayers.list_ratings)


class Client(_Wrapper[AsyncClient]):
    """`AsyncClient`, blocking. Threads may share one."""

    def __init__(
        self,
        address: str | Sequence[str] = DEFAULT_ADDRESS,
        *,
        api_key: str = "",
        admin_key: str = "",
        player_token: str | Callable[[], str] = "",
        root_certificates: bytes | None = None,
        connect_seconds: float = 2,
        reconnect_seconds: float = 60,
        call_seconds: float = 10,
    ) -> None:
        self._inner = AsyncClient(
            address,
            api_key=api_key,
            admin_key=admin_key,
            player_token=player_token,
            root_certificates=root_certificates,
            connect_seconds=connect_seconds,
            reconnect_seconds=reconnect_seconds,
            call_seconds=call_seconds,
        )

    close = _blocking(AsyncClient.close)

    list_games = _iterating(AsyncClient.list_games)
    load_types = _blocking(AsyncClient.load_types)
    unpack = _direct(AsyncClient.unpack)
    message_type = _direct(AsyncClient.message_type)

    create_match = _blocking(AsyncClient.create_match)
    fork_match = _blocking(AsyncClient.fork_match)
    join_match = _blocking(AsyncClient.join_match)
    leave_match = _blocking(AsyncClient.leave_match)
    get_match = _blocking(AsyncClient.get_match)
    list_matches = _iterating(AsyncClient.list_matches)

    start_match = _blocking(AsyncClient.start_match)
    pause_match = _blocking(AsyncClient.pause_match)
    resume_match = _blocking(AsyncClient.resume_match)
    abort_match = _blocking(AsyncClient.abort_match)
    remove_player = _blocking(AsyncClient.remove_player)
    replace_token = _blocking(AsyncClient.replace_token)
    mute_player = _blocking(AsyncClient.mute_player)
    unmute_player = _blocking(AsyncClient.unmute_player)
    add_bot = _blocking(AsyncClient.add_bot)
    delete_match = _blocking(AsyncClient.delete_match)

    subscribe = _subscribing(AsyncClient.subscribe)
    submit = _blocking(AsyncClient.submit)
    check_move = _blocking(AsyncClient.check_move)
    list_legal_actions = _iterating(AsyncClient.list_legal_actions)
    watch_matches = _iterating(AsyncClient.watch_matches)
    watch_results = _iterating(AsyncClient.watch_results)

    list_events = _iterating(AsyncClient.list_events)
    get_view = _blocking(AsyncClient.get_view)
    list_views = _iterating(AsyncClient.list_views)
    export_match = _blocking(AsyncClient.export_match)

    @property
    def admin(self) -> Admin:
        return Admin(self._inner.admin)

    @property
    def players(self) -> Players:
        return Players(self._inner.players)

    @property
    def descriptor_pool(self) -> DescriptorPool:
        return self._inner.descriptor_pool

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
