"""Calling Redis: commands, scripts, and what becomes of a failure."""

import asyncio
import hashlib
import logging
import time
from contextlib import suppress
from importlib.resources import files
from typing import Any

from redis import exceptions
from redis.asyncio import Redis

from tablefold.service.store.endpoint import Endpoint
from tablefold.service.store.failures import FAILURES, store_full, unavailable, words_of
from tablefold.service.store.replication import call_and_wait

log = logging.getLogger(__name__)

_REPEAT_SECONDS = 60


class Script:
    def __init__(self, name: str, flags: str = "") -> None:
        # With this header and no flag, a full Redis refuses the script before it writes anything.
        header = f"#!lua flags={flags}\n" if flags else "#!lua\n"
        parts = (files(__package__).joinpath(each).read_text() for each in ("acl.lua", name))
        self.source = header + "".join(parts)
        self.sha = hashlib.sha1(self.source.encode(), usedforsecurity=False).hexdigest()


class Connection:
    """A pool. Every failure comes out as a `MatchError`, and nothing is retried.

    An answer is given once `replicas` replicas have all that it could show. A call that is only a
    `hint`, which nobody is shown, doesn't wait for them.
    """

    def __init__(self, endpoint: Endpoint, replicas: int) -> None:
        self.endpoint, self._replicas = endpoint, replicas
        self._client, self._generation = endpoint.new_client(), endpoint.generation
        self._turns = asyncio.Semaphore(endpoint.calls_at_a_time)
        self._outage: Exception | None = None
        self._logged: dict[str, float] = {}

    async def close(self) -> None:
        await self._client.aclose()

    async def call(self, *command: Any, hint: bool = False) -> Any:
        outage = self._outage
        async with self._turns:
            if self._outage is not outage:
                # Or a long queue would wait out one timeout after another.
                raise unavailable() from self._outage
            try:
                return await self._send(command, 0 if hint else self._replicas)
            except exceptions.NoScriptError:
                raise
            except exceptions.OutOfMemoryError as error:
                raise store_full() from error
            except FAILURES as error:
                if not isinstance(error, exceptions.ResponseError):
                    self._outage = error
                self._log(command[0], error)
                raise unavailable() from error

    async def run(
        self, script: Script, keys: list[bytes], arguments: list[Any], *, hint: bool = False
    ) -> Any:
        # redis-py's `register_script` needs SCRIPT LOAD, which the documented ACL denies. Beside a
        # WAIT, in a pipeline, it also spends a round trip on SCRIPT EXISTS at every call.
        try:
            return await self.call("EVALSHA", script.sha, len(keys), *keys, *arguments, hint=hint)
        except exceptions.NoScriptError:
            return await self.call("EVAL", script.source, len(keys), *keys, *arguments, hint=hint)

    async def _send(self, command: tuple[Any, ...], replicas: int) -> Any:
        if self._generation != self.endpoint.generation:
            await self._replace_client()
        if not replicas:
            return await self._client.execute_command(*command)
        patience = self.endpoint.timeout_seconds / 2
        return await call_and_wait(self._client, command, replicas, patience)

    async def _replace_client(self) -> None:
        """Calls that are under way finish on their old connections, which then close."""
        old, self._client = self._client, self.endpoint.new_client()
        self._generation = self.endpoint.generation
        assert isinstance(old, Redis)
        pool = old.connection_pool
        await pool.update_active_connections_for_reconnect()  # type: ignore[no-untyped-call]
        with suppress(*FAILURES):
            await pool.disconnect(inuse_connections=False)

    def _log(self, command_name: str, error: Exception) -> None:
        """Each different failure once a minute, since probes repeat it many times a second."""
        now, words = time.monotonic(), words_of(error)
        self._logged = {said: at for said, at in self._logged.items() if now - at < _REPEAT_SECONDS}
        if words not in self._logged:
            self._logged[words] = now
            log.warning("Redis failed %s: %s", command_name, words)
