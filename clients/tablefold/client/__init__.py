"""The Python client. It needs only the contracts. Only the names in `__all__` are public."""

from tablefold.client.admin import AsyncAdmin
from tablefold.client.asynchronous import AsyncClient
from tablefold.client.errors import (
    AccessError,
    CursorError,
    InvalidRequestError,
    LimitError,
    MatchStateError,
    NotFoundError,
    TablefoldError,
    UnavailableError,
)
from tablefold.client.lobby import new_token
from tablefold.client.players import AsyncPlayers
from tablefold.client.routes import DEFAULT_ADDRESS
from tablefold.client.subscription import AsyncSubscription
from tablefold.client.synchronous import Admin, Client, Players, Subscription

__all__ = [
    "DEFAULT_ADDRESS",
    "AccessError",
    "Admin",
    "AsyncAdmin",
    "AsyncClient",
    "AsyncPlayers",
    "AsyncSubscription",
    "Client",
    "CursorError",
    "InvalidRequestError",
    "LimitError",
    "MatchStateError",
    "NotFoundError",
    "Players",
    "Subscription",
    "TablefoldError",
    "UnavailableError",
    "new_token",
]
