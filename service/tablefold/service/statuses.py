"""How an error reaches a caller."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from google.rpc import code_pb2, error_details_pb2, status_pb2

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.errors_pb2 import Error, ErrorReason
from tablefold.engine import MatchError
from tablefold.engine.rules.errors import DamagedLog, GameFault
from tablefold.service.metrics import Metrics

log = logging.getLogger(__name__)

_REASONS_BY_CODE = {
    code_pb2.NOT_FOUND: "UNKNOWN_GAME UNKNOWN_MATCH",
    code_pb2.INVALID_ARGUMENT: "INVALID_OPTION INVALID_REQUEST WRONG_GAME MALFORMED_MESSAGE"
    " TOO_LARGE",
    code_pb2.ALREADY_EXISTS: "REQUEST_ID_REUSED",
    code_pb2.UNAUTHENTICATED: "TOKEN_MISSING TOKEN_INVALID API_KEY_INVALID ADMIN_KEY_INVALID"
    " SIGN_IN_REQUIRED PLAYER_TOKEN_INVALID",
    code_pb2.PERMISSION_DENIED: "NOT_ALLOWED INVITATION_INVALID",
    code_pb2.FAILED_PRECONDITION: "MATCH_FULL SEAT_TAKEN MATCH_CLOSED MATCH_NOT_CLOSED"
    " WRONG_STATUS NEWER_FORMAT NO_DATABASE",
    code_pb2.OUT_OF_RANGE: "UNKNOWN_CURSOR CURSOR_EXPIRED",
    code_pb2.RESOURCE_EXHAUSTED: "RATE_LIMITED SERVER_FULL SLOW_CONSUMER STORE_FULL",
    code_pb2.UNAVAILABLE: "STORE_UNAVAILABLE SHUTTING_DOWN LOGIN_UNAVAILABLE",
    code_pb2.DATA_LOSS: "LOG_DAMAGED",
    code_pb2.INTERNAL: "GAME_FAULT INTERNAL",
}
CODES = {
    ErrorReason.Value(f"ERROR_REASON_{name}"): code
    for code, names in _REASONS_BY_CODE.items()
    for name in names.split()
}

# Long details would replace the real status, and a message may quote a caller's text.
_LONGEST_MESSAGE = 1000


def server_full(what: str) -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_SERVER_FULL, f"This server is at its limit of {what}. Try later."
    )


def shutting_down() -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_SHUTTING_DOWN,
        "This server is stopping. Try again, here or on another.",
    )


def as_match_error(error: Exception, match_id: str = "") -> MatchError:
    """What the caller is told. Damage, a game's fault and a bug of ours are also logged, once."""
    if isinstance(error, GameFault):
        log_fault(error, match_id)
    elif isinstance(error, DamagedLog):
        log.error("%s", error, extra={"match_id": match_id})
    elif not isinstance(error, MatchError):
        log.error("A request failed unexpectedly.", exc_info=error, extra={"match_id": match_id})
        return MatchError(errors_pb2.ERROR_REASON_INTERNAL, "The server failed. Its log says more.")
    # Without its traceback, which would keep a whole batch's matches in memory.
    return MatchError(error.reason, error.message)


@contextmanager
def logging_faults(match_id: str) -> Iterator[None]:
    """For work on a match outside its turn, so that the log names the match."""
    try:
        yield
    except Exception as error:
        raise as_match_error(error, match_id) from None


def log_fault(fault: GameFault, match_id: str) -> None:
    log.error("A game raised.", exc_info=fault.__cause__, extra={"match_id": match_id})


def reason_name(error: MatchError) -> str:
    return ErrorReason.Name(error.reason).removeprefix("ERROR_REASON_")


def in_band(error: MatchError, metrics: Metrics) -> Error:
    """For one subscription or move of a `Play` stream."""
    metrics.errors.labels(reason_name(error)).inc()
    return as_error(error)


def as_error(error: MatchError) -> Error:
    message = error.message[:_LONGEST_MESSAGE]
    return Error(code=CODES[error.reason], reason=error.reason, message=message)


def status_of(error: Exception, metrics: Metrics) -> status_pb2.Status:
    """For a whole call."""
    failure = as_match_error(error)
    told = in_band(failure, metrics)
    status = status_pb2.Status(code=told.code, message=told.message)
    info = error_details_pb2.ErrorInfo(reason=reason_name(failure), domain="tablefold")
    status.details.add().Pack(info)
    return status
