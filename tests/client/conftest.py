import pytest

from tablefold.client import AsyncClient
from tests.client.relay import relay_to
from tests.support.cable import dead_address


@pytest.fixture
async def client(server):
    async with AsyncClient(server.address) as client:
        yield client


@pytest.fixture
def dead_addresses():
    with dead_address() as first, dead_address() as second:
        yield [first, second]


@pytest.fixture
async def relay(server):
    async with relay_to(server.address) as relay:
        yield relay
