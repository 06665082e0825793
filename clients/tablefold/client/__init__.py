"""The Python client. It needs only the contracts."""

from tablefold.client.errors import TablefoldError

__all__ = ["TablefoldError"]
