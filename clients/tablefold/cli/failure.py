"""Turning any exception into a `Failure`: a sentence and an exit code."""

import os
import shlex
import sys
from typing import TYPE_CHECKING

from tablefold._input.complaints import Failure, WrongCall

if TYPE_CHECKING:
    from tablefold.client import TablefoldError
    from tablefold.engine import MatchError

__all__ = ["Failure", "WrongCall", "as_failure", "drop_stdout"]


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
    from tablefold.service import StartError

    if isinstance(error, StartError):
        return Failure(str(error))
    if isinstance(error, MatchError | TablefoldError):
        mistyped = (errors_pb2.ERROR_REASON_UNKNOWN_GAME, errors_pb2.ERROR_REASON_INVALID_OPTION)
        message = _with_game_files(error.message) + _origin(error)
        return (WrongCall if error.reason in mistyped else Failure)(message)
    return Failure(f"This is a bug: {error!r}. Run again with TABLEFOLD_DEBUG=1 to see where.")


def _with_game_files(message: str) -> str:
    """A server that we advise starting must know the game files that this command was given."""
    from tablefold._input.game_files import loaded_files

    flags = "".join(f" --game {shlex.quote(str(file.path))}" for file in loaded_files())
    return message.replace("`tablefold serve`", f"`tablefold serve{flags}`")


def _origin(error: "MatchError | TablefoldError") -> str:
    """A variable that was set long ago is easily forgotten."""
    from tablefold.api.v1 import errors_pb2
    from tablefold.client import UnavailableError

    if error.reason == errors_pb2.ERROR_REASON_TOKEN_INVALID:
        variable, flag = "TABLEFOLD_TOKEN", "--token"
    elif error.reason == errors_pb2.ERROR_REASON_API_KEY_INVALID:
        variable, flag = "TABLEFOLD_API_KEY", "--api-key"
    elif error.reason == errors_pb2.ERROR_REASON_ADMIN_KEY_INVALID:
        variable, flag = "TABLEFOLD_ADMIN_KEY", "--admin-key"
    elif error.reason == errors_pb2.ERROR_REASON_PLAYER_TOKEN_INVALID:
        variable, flag = "TABLEFOLD_PLAYER_TOKEN", "--player-token"
    elif isinstance(error, UnavailableError) and not error.reason:
        variable, flag = "TABLEFOLD_SERVER", "--server"
    else:
        return ""
    is_set = bool(os.environ.get(variable))
    return f" {variable} is set, and is used unless {flag} is given." if is_set else ""
