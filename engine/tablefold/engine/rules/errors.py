"""The ways in which a request, a move or a game can fail."""

from collections.abc import Callable
from typing import TypeAlias

from google.protobuf.message import Message

from tablefold.api.v1 import errors_pb2


class MatchError(Exception):
    """A request that can't be carried out. Nothing was changed."""

    def __init__(self, reason: errors_pb2.ErrorReason.ValueType, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return self.message


def invalid(message: str) -> MatchError:
    return MatchError(errors_pb2.ERROR_REASON_INVALID_REQUEST, message)


class OptionError(MatchError):
    """An option or setting is wrong. The message names it, and what is allowed."""

    def __init__(self, message: str) -> None:
        super().__init__(errors_pb2.ERROR_REASON_INVALID_OPTION, message)
        self.args = (message,)


class GameFault(MatchError):
    """A game's code raised. The match is as it was; the cause is kept out of the message,
    because it could name a hidden card."""

    def __init__(self, game_id: str) -> None:
        message = f"The game {game_id} failed, and nothing was stored. Tell the server's operator."
        super().__init__(errors_pb2.ERROR_REASON_GAME_FAULT, message)
        self.args = (game_id,)


FaultHandler: TypeAlias = Callable[[GameFault], None]


class DamagedLog(MatchError):
    """A log can't be folded from event `seq` on."""

    def __init__(self, seq: int, why: str) -> None:
        super().__init__(errors_pb2.ERROR_REASON_LOG_DAMAGED, f"Event {seq} is damaged: {why}.")
        self.args = (seq, why)
        self.seq = seq
        self.why = why


class Refused(Exception):
    """Raised by `Game.decide` when the rules don't allow an action.

    Both parts may depend only on what the acting seat knows.
    """

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message


class UnknownFact(Exception):
    """Raised by `Game.evolve` for a fact that it has no case for."""

    def __init__(self, fact: Message) -> None:
        super().__init__(f"no rule folds {fact.DESCRIPTOR.full_name}")
