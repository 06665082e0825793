"""A server for one command alone, as `demo` and `play GAME` need."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tablefold.client import AsyncClient
from tablefold.service import Settings

# Bots with no pauses are faster than the limit that protects a shared server.
_ACTIONS_A_SECOND = 1_000_000


@asynccontextmanager
async def own_server(
    *, grace_seconds: float = Settings.grace_seconds
) -> AsyncIterator[AsyncClient]:
    """A client of a new server in this event loop, on a free port and a temporary folder.

    Run it under `event_loop.run`, so that a signal also stops its Redis and removes the folder.
    """
    # Not at the top: on Windows this raises a `StartError`.
    from tablefold.service import running_server

    with TemporaryDirectory(prefix="tablefold-") as folder:
        settings = Settings(
            port=0,
            data_dir=Path(folder),
            max_actions_per_second=_ACTIONS_A_SECOND,
            grace_seconds=grace_seconds,
            drain_seconds=1,
            # On a busy machine, slow is better than failed.
            redis_timeout_seconds=10,
        )
        async with (
            running_server(settings) as server,
            AsyncClient(server.address, connect_seconds=10) as client,
        ):
            yield client
