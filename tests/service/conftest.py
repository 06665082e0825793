import pytest

from tests.support.wire import Wire


@pytest.fixture
async def wire(server):
    async with Wire(server.address) as connection:
        yield connection
