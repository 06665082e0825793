"""How a command says that it failed."""

import os
import sys


class Failure(Exception):
    """A sentence for stderr, and exit code 1."""

    exit_code = 1


class WrongCall(Failure):
    """The command was called wrongly: exit code 2."""

    exit_code = 2


def drop_stdout() -> None:
    """Keep Python from trying again, as it exits, to write what could not be written."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def as_failure(error: BaseException) -> Failure:
    """Any exception as the sentence and exit code that a user should get."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, Failure):
        return error
    if isinstance(error, OSError):
        place = f"{error.filename}: " if error.filename else ""
        return Failure(f"{place}{str(error.strerror or error).rstrip('.') or repr(error)}.")
    if isinstance(error, UnicodeEncodeError):
        return WrongCall(f"{error.object[:100]!a} is not valid text. Give it as UTF-8.")

    from tablefold.api.v1 import errors_pb2
    from tablefold.client import TablefoldError
    from tablefold.engine import MatchError

    if isinstance(error, MatchError | TablefoldError):
        mistyped = (errors_pb2.ERROR_REASON_UNKNOWN_GAME, errors_pb2.ERROR_REASON_INVALID_OPTION)
        return (WrongCall if error.reason in mistyped else Failure)(error.message)
    return Failure(f"This is a bug: {error!r}. Run again with TABLEFOLD_DEBUG=1 to see where.")
