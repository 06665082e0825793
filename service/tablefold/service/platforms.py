"""Where a server can run."""

from tablefold.service.settings import StartError


def require_unix() -> None:
    """Call it before importing the server, which needs modules that Windows lacks."""
    try:
        import fcntl  # noqa: F401
    except ImportError:
        raise StartError(
            "A server needs Linux or macOS, and so do `demo` and a game against bots, which start"
            " their own. On Windows, use WSL, or run a server in Docker and give --server."
        ) from None
