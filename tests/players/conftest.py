import pytest

from tests.support.login import LOGIN
from tests.support.wire import ADMIN_KEY


@pytest.fixture
def start_site(start_clocked, tmp_path):
    """As `start_clocked`, with a login, guests, an admin key and a database."""

    def start(**settings):
        usual = {"admin_key": ADMIN_KEY, "database_url": f"sqlite:///{tmp_path}/archive.sqlite"}
        return start_clocked(**usual | LOGIN | {"guests": True} | settings)

    return start


@pytest.fixture
async def site(start_site):
    return await start_site()
