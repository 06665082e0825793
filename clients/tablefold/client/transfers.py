"""Moving a file to or from the server, a piece at a time."""

import asyncio
import errno
import os
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeVar

import grpc
from google.protobuf.message import Message

from tablefold.client.errors import no_answer
from tablefold.client.routes import Route
from tablefold.client.transport import Transport

RequestT = TypeVar("RequestT")
ResponseT = TypeVar("ResponseT", bound=Message)

PIECE_BYTES = 128 << 10
# These only bound a server that is alive but stuck: pings find a dead one much sooner.
PIECE_SECONDS = 600
VERDICT_SECONDS = 3600


class Source:
    """A file to send. It may be a pipe, so it is never rewound."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.has_been_read = False

    async def read(self) -> bytes:
        self.has_been_read = True
        return await asyncio.to_thread(self._file.read, PIECE_BYTES)


async def upload(
    transport: Transport,
    method: "Callable[[Route], grpc.aio.StreamStreamMultiCallable[RequestT, ResponseT]]",
    piece: Callable[..., RequestT],
    source: Source,
) -> ResponseT:
    """One try. A piece waits to be asked for, since a write can lose the reason for a refusal."""
    route, seconds = transport.route, transport.call_seconds
    call = method(route)(metadata=transport.metadata)
    responses = aiter(call)
    try:
        while True:
            async with asyncio.timeout(seconds):
                response = await anext(responses, None)
            if response is None:
                raise TimeoutError
            if response.ListFields():
                transport.has_succeeded = True
                return response
            chunk = await source.read()
            seconds = PIECE_SECONDS if chunk else VERDICT_SECONDS
            # If the call has ended meanwhile, the next read says why.
            with suppress(asyncio.InvalidStateError):
                async with asyncio.timeout(PIECE_SECONDS):
                    await (call.write(piece(chunk=chunk)) if chunk else call.done_writing())
    except grpc.aio.AioRpcError as status:
        raise transport.failure(route, status) from None
    except TimeoutError:
        transport.blame(route, silence := no_answer())
        raise silence from None
    finally:
        call.cancel()


@asynccontextmanager
async def private_file(
    path: Path, *, overwrite: bool
) -> AsyncIterator[Callable[[bytes], Awaitable[int]]]:
    """Gives a way to write a draft, which takes the name once it is whole and on disk."""
    target = _free_target(path, overwrite=overwrite)
    handle, name = tempfile.mkstemp(prefix=f".{target.name[:50]}.", dir=target.parent)
    draft = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            yield lambda chunk: asyncio.to_thread(file.write, chunk)
            file.flush()
            await asyncio.to_thread(os.fsync, handle)
        _put_in_place(draft, _free_target(target, overwrite=overwrite))
    finally:
        _discard(draft)


def _free_target(path: Path, *, overwrite: bool) -> Path:
    if path.exists() and not path.is_file():
        raise OSError(errno.EINVAL, "Not a regular file", str(path))
    if path.exists() and not overwrite:
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(path))
    return path.resolve()


def _put_in_place(draft: Path, target: Path) -> None:
    draft.replace(target)
    # The new name must survive a power cut too. Windows can't open a folder.
    with suppress(OSError):
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _discard(draft: Path) -> None:
    draft.unlink(missing_ok=True)
