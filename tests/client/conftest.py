import pytest

from tablefold.client import AsyncClient


@pytest.fixture
async def client(server):
    async with AsyncClient(server.address) as client:
        yield client
