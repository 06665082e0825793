"""A TCP relay on loopback that a test can cut, slow down, or make deaf in one direction."""

import asyncio
import socket
from contextlib import asynccontextmanager, contextmanager, suppress


class Cable:
    def __init__(self, target):
        self.address = ""
        self.drops_requests = self.drops_responses = False
        self.dropped = asyncio.Event()
        self.response_bytes = 0
        self.cut_at_response_byte = None
        self.cuts = 0
        self.delay_seconds = 0
        """Each way."""
        self.lead_to(target)
        self._ends = set()

    def lead_to(self, target):
        """New connections go there. Open ones stay as they are."""
        self._host, _, self._port = target.rpartition(":")

    def cut(self):
        """Break every connection. New ones work."""
        self.drops_requests = self.drops_responses = False
        self.cut_at_response_byte = None
        self.cuts += bool(self._ends)
        while self._ends:
            self._ends.pop().transport.abort()

    async def connect(self, from_client, to_client):
        try:
            from_server, to_server = await asyncio.open_connection(self._host, self._port)
        except OSError:
            to_client.transport.abort()
            return
        self._ends |= {to_client, to_server}
        # Python 3.11 prints a traceback for a handler that is cancelled as its loop ends.
        with suppress(asyncio.CancelledError):
            await asyncio.gather(
                self._relay(from_client, to_server, is_response=False),
                self._relay(from_server, to_client, is_response=True),
            )

    async def _relay(self, reader, writer, *, is_response):
        clock, on_the_way = asyncio.get_running_loop().time, asyncio.Queue()
        delivery = asyncio.create_task(_deliver(on_the_way, writer))
        # Once anything has been delayed, all must queue behind it.
        is_delayed = False
        with suppress(OSError):
            while (data := await reader.read(1 << 16)) and not writer.is_closing():
                if self.drops_responses if is_response else self.drops_requests:
                    self.dropped.set()
                    continue
                if is_response and self.cut_at_response_byte is not None:
                    room = self.cut_at_response_byte - self.response_bytes
                    if room <= len(data):
                        writer.write(data[:room])
                        self.cut()
                        break
                self.response_bytes += len(data) * is_response
                if self.delay_seconds or is_delayed:
                    is_delayed = True
                    on_the_way.put_nowait((clock() + self.delay_seconds, data))
                else:
                    writer.write(data)
        on_the_way.put_nowait(None)
        await delivery
        self._ends.discard(writer)
        writer.close()


async def _deliver(on_the_way, writer):
    while parcel := await on_the_way.get():
        due, data = parcel
        await asyncio.sleep(due - asyncio.get_running_loop().time())
        if not writer.is_closing():
            writer.write(data)


@asynccontextmanager
async def cable_to(target):
    cable = Cable(target)
    listener = await asyncio.start_server(cable.connect, "127.0.0.1", 0)
    cable.address = f"127.0.0.1:{listener.sockets[0].getsockname()[1]}"
    try:
        yield cable
    finally:
        listener.close()
        cable.cut()


@contextmanager
def dead_address():
    """A port that refuses connections. We hold it, so that no other test's server can take it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"
