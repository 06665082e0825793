"""The server. Only the names in `__all__` are public."""

from typing import TYPE_CHECKING

from tablefold.service.platforms import require_unix
from tablefold.service.settings import Settings, StartError

if TYPE_CHECKING:
    from tablefold.service.server import Server, running_server

__all__ = ["Server", "Settings", "StartError", "running_server"]


def __getattr__(name: str) -> object:
    # The command line reads `Settings` for its help, which must not load gRPC.
    if name in ("Server", "running_server"):
        require_unix()
        from tablefold.service import server

        return getattr(server, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
