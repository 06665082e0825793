import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.playing import talk_until
from tests.support.wire import Wire


@pytest.fixture
async def wire(server):
    async with Wire(server.address) as connection:
        yield connection


@pytest.fixture(scope="session")
def long_table(server):
    """A running match of 2,001 events on the shared server. Only read it."""

    async def make():
        async with Wire(server.address) as wire:
            table = await wire.started(players=5)
            await talk_until(wire, table, 2001)
            return table

    # In a thread, so that the test's own event loop is left alone.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, make()).result()
