"""What a call raises. A refused move or a lost race is a result, not an error."""

import grpc
from google.rpc import error_details_pb2, status_pb2

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.errors_pb2 import ErrorReason


class TablefoldError(Exception):
    """A call failed. `reason` is a stable `ErrorReason`, or zero if the server gave none."""

    def __init__(
        self,
        message: str,
        reason: ErrorReason.ValueType = errors_pb2.ERROR_REASON_UNSPECIFIED,
        code: grpc.StatusCode = grpc.StatusCode.UNKNOWN,
    ) -> None:
        super().__init__(message, reason, code)
        self.message = message
        self.reason = reason
        self.code = code

    def __str__(self) -> str:
        return self.message


class NotFoundError(TablefoldError):
    """There is no such game or match."""


class InvalidRequestError(TablefoldError):
    """Something in the request is wrong, and the message names it."""


class AccessError(TablefoldError):
    """A token, invitation or key is missing, wrong, or does not give this right."""


class MatchStateError(TablefoldError):
    """The match's state does not allow this: it is full or closed, say."""


class CursorError(TablefoldError):
    """The log or the feed does not have this cursor, or the page is out of date."""


class LimitError(TablefoldError):
    """A limit of the server's was reached."""


class UnavailableError(TablefoldError):
    """No server, or no store behind it, answered in time. A move may or may not be stored."""


_BY_CODE: dict[grpc.StatusCode, type[TablefoldError]] = {
    grpc.StatusCode.NOT_FOUND: NotFoundError,
    grpc.StatusCode.INVALID_ARGUMENT: InvalidRequestError,
    grpc.StatusCode.ALREADY_EXISTS: InvalidRequestError,
    grpc.StatusCode.UNAUTHENTICATED: AccessError,
    grpc.StatusCode.PERMISSION_DENIED: AccessError,
    grpc.StatusCode.FAILED_PRECONDITION: MatchStateError,
    grpc.StatusCode.OUT_OF_RANGE: CursorError,
    grpc.StatusCode.RESOURCE_EXHAUSTED: LimitError,
    grpc.StatusCode.UNAVAILABLE: UnavailableError,
    grpc.StatusCode.DEADLINE_EXCEEDED: UnavailableError,
    # A server that stops cancels the calls that it has not finished.
    grpc.StatusCode.CANCELLED: UnavailableError,
}
_CODES_BY_NUMBER = {code.value[0]: code for code in grpc.StatusCode}
_PASSING_REASONS = (
    errors_pb2.ERROR_REASON_SLOW_CONSUMER,
    errors_pb2.ERROR_REASON_SHUTTING_DOWN,
    errors_pb2.ERROR_REASON_STORE_UNAVAILABLE,
)
_OVER_MESSAGE_LIMIT = "The request is larger than the server's --max-message-bytes"


def is_passing(error: TablefoldError) -> bool:
    """Whether the same request, sent again, may well succeed."""
    return isinstance(error, UnavailableError) or error.reason in _PASSING_REASONS


def is_over_message_limit(error: TablefoldError) -> bool:
    """gRPC turns such a request away before the server sees it, so there is no reason."""
    return isinstance(error, LimitError) and error.message.startswith(_OVER_MESSAGE_LIMIT)


def no_answer() -> UnavailableError:
    """A try on a stream took `call_seconds`, as gRPC would report of a unary call."""
    return UnavailableError("no answer", code=grpc.StatusCode.DEADLINE_EXCEEDED)


def from_message(error: errors_pb2.Error) -> TablefoldError:
    code = _CODES_BY_NUMBER.get(error.code, grpc.StatusCode.UNKNOWN)
    return _BY_CODE.get(code, TablefoldError)(error.message, error.reason, code)


def from_status(error: grpc.aio.AioRpcError, address: str) -> TablefoldError:
    code, message, reason = error.code(), error.details() or "", _reason_of(error)
    kind = _BY_CODE.get(code, TablefoldError)
    if reason:
        return kind(message, reason, code)
    if code is grpc.StatusCode.UNIMPLEMENTED:
        message = f"The server at {address} is not Tablefold, or is too old for this call."
    elif kind is LimitError and "larger than max" in message and "CLIENT" not in message:
        message = f"{_OVER_MESSAGE_LIMIT} ({message})."
    elif code in (grpc.StatusCode.UNKNOWN, grpc.StatusCode.INTERNAL) and _is_cut(message):
        kind = UnavailableError
    return kind(message or f"The call failed with {code.name}.", reason, code)


def _is_cut(message: str) -> bool:
    """gRPC's core reports some broken connections under codes other than UNAVAILABLE."""
    signs = ("Stream removed", "RST_STREAM", "Socket closed", "Internal error from Core")
    return any(sign in message for sign in signs)


def _reason_of(error: grpc.aio.AioRpcError) -> ErrorReason.ValueType:
    details = dict(tuple(error.trailing_metadata() or ())).get("grpc-status-details-bin")
    info = error_details_pb2.ErrorInfo()
    for packed in (
        status_pb2.Status.FromString(details).details if isinstance(details, bytes) else ()
    ):
        if packed.Unpack(info) and info.domain == "tablefold":
            known = ErrorReason.DESCRIPTOR.values_by_name.get(f"ERROR_REASON_{info.reason}")
            return ErrorReason.ValueType(known.number if known else 0)
    return errors_pb2.ERROR_REASON_UNSPECIFIED
