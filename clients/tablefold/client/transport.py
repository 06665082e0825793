"""Which server to call, and how long to keep trying."""

import asyncio
import random
import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Container, Sequence
from contextlib import aclosing
from typing import Any, TypeVar

import grpc

from tablefold.api.v1 import errors_pb2
from tablefold.client.errors import (
    AccessError,
    TablefoldError,
    UnavailableError,
    from_status,
    is_passing,
    no_answer,
)
from tablefold.client.routes import Route

RequestT = TypeVar("RequestT")
ResponseT = TypeVar("ResponseT")

ADMIN_HEADER = "tablefold-admin-key"
PLAYER_HEADER = "tablefold-player-token"
FIRST_BACKOFF_SECONDS = 0.02
MAX_BACKOFF_SECONDS = 0.5
# Two of the heartbeats that a server sends on a stream with nothing else to say.
QUIET_SECONDS = 20


class Transport:
    """Every call goes to one server until that fails, and then to the next."""

    def __init__(
        self,
        routes: Sequence[Route],
        api_key: str,
        admin_key: str,
        player_token: str | Callable[[], str],
        connect_seconds: float,
        reconnect_seconds: float,
        call_seconds: float,
    ) -> None:
        if not routes:
            raise ValueError("Give at least one address.")
        _check_header("An API key", api_key)
        _check_header("An admin key", admin_key)
        if not callable(player_token):
            _check_header("A player's token", player_token)
        self.player_token = player_token
        self.routes = routes
        headers = ("authorization", api_key and f"Bearer {api_key}"), (ADMIN_HEADER, admin_key)
        self._keys = tuple((name, value) for name, value in headers if value)
        self.call_seconds = call_seconds
        self.has_succeeded = False
        self.is_closed = False
        self._connect_seconds = connect_seconds
        self._reconnect_seconds = reconnect_seconds
        self._current = 0

    @property
    def route(self) -> Route:
        if self.is_closed:
            raise TablefoldError("The client is closed.", code=grpc.StatusCode.CANCELLED)
        return self.routes[self._current]

    @property
    def metadata(self) -> tuple[tuple[str, str], ...]:
        """The headers of one try."""
        token = _fresh(self.player_token) if callable(self.player_token) else self.player_token
        return (*self._keys, (PLAYER_HEADER, token)) if token else self._keys

    @property
    def patience_seconds(self) -> float:
        """A wrong address should show at once, but a server that restarts is worth waiting for."""
        return self._reconnect_seconds if self.has_succeeded else self._connect_seconds

    @property
    def heartbeat_patience_seconds(self) -> float:
        """A stream with heartbeats that brings nothing for this long is lost."""
        return QUIET_SECONDS + self.call_seconds

    def blame(self, route: Route, error: TablefoldError) -> None:
        """Move on from a server that failed. Many calls may report the same failure."""
        if isinstance(error, UnavailableError) and route is self.routes[self._current]:
            self._current = (self._current + 1) % len(self.routes)

    def failure(self, route: Route, status: grpc.aio.AioRpcError) -> TablefoldError:
        error = from_status(status, route.address)
        self.blame(route, error)
        return error

    async def call(
        self,
        method: "Callable[[Route], grpc.aio.UnaryUnaryMultiCallable[RequestT, ResponseT]]",
        request: RequestT,
        outage: "Outage | None" = None,
        *,
        slow_seconds: float = 0,
    ) -> ResponseT:
        """Send the same request until a server answers it. A try may take `slow_seconds`."""
        outage = outage or Outage(self)
        while True:
            route = self.route
            try:
                response = await method(route)(
                    request, timeout=max(self.call_seconds, slow_seconds), metadata=self.metadata
                )
            except grpc.aio.AioRpcError as status:
                await outage.wait(self.failure(route, status))
            else:
                self.has_succeeded = True
                return response

    async def retrying(self, one_try: Callable[[], Awaitable[ResponseT]]) -> ResponseT:
        """For a transfer that has no cursor, and so starts again after a failure."""
        outage = Outage(self)
        while True:
            try:
                return await one_try()
            except TablefoldError as error:
                await outage.wait(error)

    async def pages(
        self, method: Callable[[Route], Any], request: Any
    ) -> AsyncGenerator[Any, None]:
        while True:
            page: Any = await self.call(method, request)
            yield page
            request.page_token = page.next_page_token
            if not request.page_token:
                return

    async def call_once(
        self,
        method: "Callable[[Route], grpc.aio.UnaryUnaryMultiCallable[RequestT, Any]]",
        request: RequestT,
        signs_of_success: Container[int],
    ) -> None:
        """For a call with no request id, whose retry fails because the first try worked."""
        outage = Outage(self)
        try:
            await self.call(method, request, outage)
        except TablefoldError as error:
            if not (outage.failures and self.has_succeeded and error.reason in signs_of_success):
                raise

    async def responses(
        self,
        method: "Callable[[Route], grpc.aio.UnaryStreamMultiCallable[RequestT, ResponseT]]",
        request: RequestT,
        *,
        later_seconds: float = 0,
    ) -> AsyncGenerator[ResponseT, None]:
        """One try of a streamed call. Responses after the first may take `later_seconds`."""
        route, seconds = self.route, self.call_seconds
        call = method(route)(request, metadata=self.metadata)
        responses = aiter(call)
        try:
            while True:
                async with asyncio.timeout(seconds):
                    response = await anext(responses, None)
                if response is None:
                    break
                self.has_succeeded = True
                yield response
                seconds = max(seconds, later_seconds)
        except grpc.aio.AioRpcError as status:
            raise self.failure(route, status) from None
        except TimeoutError:
            self.blame(route, silence := no_answer())
            raise silence from None
        finally:
            call.cancel()

    async def endless(
        self,
        method: "Callable[[Route], grpc.aio.UnaryStreamMultiCallable[RequestT, ResponseT]]",
        request: RequestT,
        on_break: Callable[[], None] = lambda: None,
    ) -> AsyncGenerator[ResponseT, None]:
        """A stream with heartbeats. A break sends `request` again, so keep its cursor current."""
        outage = Outage(self)
        while True:
            route = self.route
            frames = self.responses(method, request, later_seconds=self.heartbeat_patience_seconds)
            try:
                async with aclosing(frames):
                    async for frame in frames:
                        outage.end()
                        yield frame
                self.blame(route, ended := UnavailableError("The server ended the stream."))
                raise ended
            except TablefoldError as error:
                on_break()
                await outage.wait(error)

    async def close(self) -> None:
        self.is_closed = True
        for route in self.routes:
            await route.close()


def _check_header(what: str, value: str) -> None:
    if not (value.isascii() and value.isprintable()):
        raise ValueError(f"{what} can have only printable ASCII characters.")


def _fresh(player_token: Callable[[], str]) -> str:
    """A subscription reconnects with no caller at hand, and passes on only our own errors."""
    try:
        _check_header("A player's token", token := player_token())
    except Exception as error:
        message = f"The player_token function gave no token: {error!r}"
        raise AccessError(message, code=grpc.StatusCode.UNAUTHENTICATED) from error
    return token


class Outage:
    """One run of failures of one call or subscription."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport
        self._since = 0.0
        self.failures = 0

    def end(self) -> None:
        self._transport.has_succeeded = True
        self.failures = 0

    def backoff_seconds(self, error: TablefoldError) -> float:
        """How long to wait before the next try. Raises if there should be none."""
        if not is_passing(error):
            raise error from None
        now, servers = time.monotonic(), len(self._transport.routes)
        if not self.failures:
            self._since = now
        self.failures += 1
        if self.failures < servers:
            return 0
        timed_out = error.code is grpc.StatusCode.DEADLINE_EXCEEDED
        waited = now - self._since + (self._transport.call_seconds if timed_out else 0)
        if waited >= self._transport.patience_seconds:
            raise self._last_word(error) from None
        longest = FIRST_BACKOFF_SECONDS * 2.0 ** min(self.failures // servers - 1, 10)
        return min(longest, MAX_BACKOFF_SECONDS) * random.uniform(0.5, 1)

    async def wait(self, error: TablefoldError) -> None:
        await asyncio.sleep(self.backoff_seconds(error))

    def _last_word(self, error: TablefoldError) -> TablefoldError:
        if error.reason != errors_pb2.ERROR_REASON_UNSPECIFIED:
            return error
        transport = self._transport
        places = " or ".join(route.address for route in transport.routes)
        cause = _cause_of(error)
        if transport.has_succeeded:
            waited = f"{transport.patience_seconds:g} seconds"
            message = f"Lost the server at {places}, and it was not back in {waited} ({cause})."
        else:
            message = (
                f"Can't reach a server at {places} ({cause})."
                " Check the address, or start one with `tablefold serve`."
            )
        return UnavailableError(message, code=error.code)


_CAUSES = {
    "connection refused": "connection refused",
    "certificate": "its TLS certificate is not trusted for this name",
    "peer name": "its TLS certificate is not trusted for this name",
    "wrong_version_number": "it does not speak TLS",
    "parsing http/2": "it does not speak gRPC",
    "resolving": "the name is unknown",
    "lookup failed": "the name is unknown",
    "deadline": "no answer",
    "timed out": "no answer",
    "socket closed": "it hung up, as one that needs TLS does",
}


def _cause_of(error: TablefoldError) -> str:
    """gRPC's account of a failure is long, so the usual ones are put in a few words."""
    account = error.message.lower()
    return next((cause for sign, cause in _CAUSES.items() if sign in account), error.message)
