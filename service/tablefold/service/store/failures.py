"""What a caller and the log are told when Redis fails."""

import re

from redis import exceptions

from tablefold.api.v1 import errors_pb2
from tablefold.engine import MatchError

FAILURES = (exceptions.RedisError, exceptions.RedisClusterException, OSError)

# Redis quotes the arguments of a command that it doesn't know, and they may be secret.
_ARGUMENTS = re.compile(", with args beginning with.*", re.DOTALL)
STORE_FAILURES = errors_pb2.ERROR_REASON_STORE_UNAVAILABLE, errors_pb2.ERROR_REASON_STORE_FULL
"""The reasons that are no fault of any match's."""
PASSING_FAILURES = (*STORE_FAILURES, errors_pb2.ERROR_REASON_SHUTTING_DOWN)
"""Background work that meets one is left to be done later."""


def unavailable() -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_STORE_UNAVAILABLE,
        "The server can't reach its Redis. Try again shortly, with the same request id.",
    )


def store_full() -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_STORE_FULL,
        "Redis is out of memory. Tell the server's operator, then retry with the same request id.",
    )


def words_of(failure: BaseException | None) -> str:
    """As Redis said it: redis-py takes the code off the front of the errors that it knows."""
    words = _ARGUMENTS.sub("", str(failure)) or type(failure).__name__
    code = getattr(failure, "status_code", None)
    return f"{code} {words}" if code and not words.startswith(code) else words
