"""A game's state as typed data: MessagePack, which the state's own annotations read back."""

from typing import Any

from google.protobuf.message import DecodeError, Message
from msgspec import msgpack

from tablefold.api.v1 import errors_pb2
from tablefold.engine.rules.errors import MatchError, invalid
from tablefold.engine.rules.game import AnyGame
from tablefold.engine.rules.wording import plain

MAX_STATE_BYTES = 512 << 10
# The match's config is stored as this, so that no position can bring options of its own.
_THE_CONFIG = True


def encode_state(game: AnyGame, config: Message, players: int, state: Any) -> bytes:
    """Raises `MatchError` unless the bytes give that very state again."""

    def encode_message(value: object) -> object:
        if not isinstance(value, Message):
            raise TypeError(f"it holds a {type(value).__name__}")
        if not isinstance(value, game.config_type):
            return value.SerializeToString(deterministic=True)
        if value != config:
            raise ValueError("it holds a config that is not the match's")
        return _THE_CONFIG

    try:
        data = msgpack.encode(state, enc_hook=encode_message)
        if _decode(game, config, players, data) != state:
            raise ValueError("it is not the same when it is read back by its annotations")
    except Exception as error:
        raise invalid(
            f"This state of {game.id} can't be stored as a position: {_said(error)}. A state must"
            " be plain, fully annotated data."
        ) from error
    _check_size(data)
    return data


def decode_state(game: AnyGame, config: Message, players: int, data: bytes) -> Any:
    """Only the types are checked. Raises `MatchError`."""
    _check_size(data)
    try:
        return _decode(game, config, players, data)
    except Exception as error:
        raise invalid(f"The position is not a state of {game.id}: {_said(error)}.") from error


def _decode(game: AnyGame, config: Message, players: int, data: bytes) -> Any:
    def decode_message(kind: type, value: object) -> Message:
        if kind is game.config_type and value is _THE_CONFIG:
            return config
        if not (isinstance(kind, type) and issubclass(kind, Message)):
            raise TypeError(f"{kind} is not plain data")
        if kind is game.config_type or not isinstance(value, bytes):
            raise TypeError(f"Expected a {kind.__name__}")
        try:
            return kind.FromString(value)
        except DecodeError:
            raise ValueError(f"Expected a {kind.__name__}") from None

    state_type = type(game.initial_state(config, players))
    return msgpack.decode(data, type=state_type, dec_hook=decode_message)


def _check_size(data: bytes) -> None:
    if len(data) > MAX_STATE_BYTES:
        raise MatchError(
            errors_pb2.ERROR_REASON_TOO_LARGE,
            f"The position has {len(data):,} bytes, and may have {MAX_STATE_BYTES:,}.",
        )


def _said(error: Exception) -> str:
    return plain(str(error)[:200]).rstrip(".") or type(error).__name__
