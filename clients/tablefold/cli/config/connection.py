"""A client for the server that `--server` names."""

import os
from pathlib import Path
from typing import TypeVar

from tablefold.cli.failure import Failure, WrongCall
from tablefold.client import DEFAULT_ADDRESS, AsyncClient, Client

AnyClient = TypeVar("AnyClient", Client, AsyncClient)


def connect(
    server: str | None,
    api_key: str | None = None,
    admin_key: str | None = None,
    *,
    player_token: str | None = None,
) -> Client:
    """Use it in a `with`. It connects at its first call."""
    return _client(Client, server, api_key, admin_key or "", player_token or "")


def connect_async(
    server: str | None,
    api_key: str | None = None,
    admin_key: str | None = None,
    *,
    player_token: str | None = None,
) -> AsyncClient:
    """Use it in an `async with`. It connects at its first call."""
    return _client(AsyncClient, server, api_key, admin_key or "", player_token or "")


def _client(
    kind: type[AnyClient],
    server: str | None,
    api_key: str | None,
    admin_key: str,
    player_token: str,
) -> AnyClient:
    address = server or DEFAULT_ADDRESS
    api_key = api_key or os.environ.get("TABLEFOLD_API_KEY", "")
    try:
        return kind(
            address,
            api_key=api_key,
            admin_key=admin_key,
            player_token=player_token.strip(),
            root_certificates=_authority(),
        )
    except ValueError as error:
        if "API key" in str(error):
            name, value = "TABLEFOLD_API_KEY", api_key
        elif "admin key" in str(error):
            name, value = "TABLEFOLD_ADMIN_KEY", admin_key
        elif "player's token" in str(error):
            name, value = "TABLEFOLD_PLAYER_TOKEN", player_token
        else:
            name, value = "TABLEFOLD_SERVER", address
        origin = f"{name}: " if os.environ.get(name) == value else ""
        raise WrongCall(f"{origin}{error}") from None


def _authority() -> bytes | None:
    if not (path := os.environ.get("TABLEFOLD_TLS_CA")):
        return None
    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise Failure(f"TABLEFOLD_TLS_CA: can't read {path}: {error.strerror}.") from None
    if b"CERTIFICATE-----" not in content:
        raise Failure(f"TABLEFOLD_TLS_CA: {path} holds no PEM certificate.")
    return content
