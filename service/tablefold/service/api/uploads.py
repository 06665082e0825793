"""Taking a file from a caller, who is asked for each piece when there is use for it."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Coroutine

from google.protobuf.message import Message

from tablefold.api.v1.admin_pb2 import ImportMatchRequest, RestoreRequest
from tablefold.engine.rules.errors import invalid

# No match is archived during a restore, so a caller who falls silent is not waited for.
SILENCE_SECONDS = 60


async def upload(
    pieces: AsyncIterator[ImportMatchRequest | RestoreRequest],
    work: Callable[[AsyncIterator[bytes]], Coroutine[None, None, Message]],
) -> AsyncGenerator[bytes]:
    """The serialized responses: an empty one for each piece, and then the work's answer."""
    is_over: asyncio.Queue[bool] = asyncio.Queue()
    has_all = False

    async def chunks() -> AsyncIterator[bytes]:
        nonlocal has_all
        while True:
            is_over.put_nowait(False)
            try:
                async with asyncio.timeout(SILENCE_SECONDS):
                    piece = await anext(pieces, None)
            except TimeoutError:
                raise invalid(f"No piece came for {SILENCE_SECONDS} s. Nothing was kept.") from None
            if piece is None:
                has_all = True
                return
            yield piece.chunk

    working = asyncio.create_task(work(chunks()))
    working.add_done_callback(lambda _: is_over.put_nowait(True))
    try:
        while not await is_over.get():
            yield b""
        yield working.result().SerializeToString()
    finally:
        # A caller who hangs up after the last piece must not leave the work half done.
        if not has_all:
            working.cancel()
        await asyncio.gather(asyncio.shield(working), return_exceptions=True)
