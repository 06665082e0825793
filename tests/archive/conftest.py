import pytest

from tests.support.wire import ADMIN_KEY


@pytest.fixture
def start_archiving(start_clocked, tmp_path):
    """As `start_clocked`, with an admin key and, unless given another, a shared SQLite file."""

    def start(**settings):
        usual = {"admin_key": ADMIN_KEY, "database_url": f"sqlite:///{tmp_path}/archive.sqlite"}
        return start_clocked(**usual | {"max_actions_per_second": 100_000} | settings)

    return start
