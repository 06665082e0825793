"""A client for the server that `--server` names."""

import os
from pathlib import Path
from typing import TypeVar

from tablefold.cli.failure import WrongCall
from tablefold.client import DEFAULT_ADDRESS, AsyncClient, Client

AnyClient = TypeVar("AnyClient", Client, AsyncClient)


def connect(server: str | None, api_key: str | None = None) -> Client:
    """Use it in a `with`. It connects at its first call."""
    return _client(Client, server, api_key)


def connect_async(server: str | None, api_key: str | None = None) -> AsyncClient:
    """Use it in an `async with`. It connects at its first call."""
    return _client(AsyncClient, server, api_key)


def _client(kind: type[AnyClient], server: str | None, api_key: str | None) -> AnyClient:
    authority = os.environ.get("TABLEFOLD_TLS_CA")
    try:
        return kind(
            server or DEFAULT_ADDRESS,
            api_key=api_key or os.environ.get("TABLEFOLD_API_KEY", ""),
            root_certificates=Path(authority).read_bytes() if authority else None,
        )
    except ValueError as error:
        raise WrongCall(str(error)) from None
