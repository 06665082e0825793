"""Protobuf's JSON form of requests and responses. The larger don't hold up the loop."""

import warnings
from typing import Any

import msgspec
from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor

from tablefold.api.v1 import admin_pb2, errors_pb2, lobby_pb2, players_pb2, replay_pb2
from tablefold.engine import MatchError
from tablefold.service.scheduler import Scheduler
from tablefold.service.transport.json_writer import STEP_BYTES, class_named, json_in_steps, json_of
from tablefold.service.workers import Workers

MOST_VALUES = 100_000
_AT_ONCE_BYTES = 512
_IN_A_SLICE_BYTES = 8 << 10
_CONTRACTS = admin_pb2, lobby_pb2, players_pb2, replay_pb2
"""Imported so that a worker knows their messages."""

# Python 3.15 warns of how protobuf reads base64, and no operator can act on that.
warnings.filterwarnings("ignore", "invalid character", FutureWarning, json_format.__name__)


class JsonForms:
    """Both ways are between JSON and serialized messages of the given type."""

    def __init__(self, scheduler: Scheduler, workers: Workers) -> None:
        self._scheduler, self._workers = scheduler, workers

    async def read(self, kind: Descriptor, text: bytes, caller: object) -> bytes:
        if (data := read_now(kind, text)) is not None:
            return data
        name = kind.full_name
        if len(text) <= _IN_A_SLICE_BYTES:
            return await self._scheduler.call(id(caller), lambda: _from_json(name, text))
        return await self._workers.run(_from_json, name, text)

    async def write(self, kind: Descriptor, data: bytes, caller: object) -> bytes:
        if (text := write_now(kind, data)) is not None:
            return text
        return await self._scheduler.run(id(caller), json_in_steps(kind, data))


def read_now(kind: Descriptor, text: bytes) -> bytes | None:
    """None if it is so large that it must wait for its turn."""
    return _from_json(kind.full_name, text) if len(text) <= _AT_ONCE_BYTES else None


def write_now(kind: Descriptor, data: bytes) -> bytes | None:
    """None if it is so large that it must be written in slices."""
    return json_of(kind, data) if len(data) <= STEP_BYTES else None


def _from_json(name: str, text: bytes) -> bytes:
    # Each value takes a byte at least, so most requests need no counting.
    if len(text) > MOST_VALUES and (values := _values_in(text)) > MOST_VALUES:
        raise MatchError(
            errors_pb2.ERROR_REASON_TOO_LARGE,
            f"That JSON has {values:,} values, and may have {MOST_VALUES:,}.",
        )
    try:
        # Strictly, or a misspelt `invitationOnly` would leave a match open to all.
        return json_format.Parse(text, class_named(name)()).SerializeToString()
    except (json_format.ParseError, UnicodeError) as error:
        why = " ".join(str(error).split()).encode(errors="replace").decode()
        raise MatchError(
            errors_pb2.ERROR_REASON_MALFORMED_MESSAGE, f"That JSON is not a {name}: {why}"
        ) from None


def _values_in(text: bytes) -> int:
    try:
        values: list[Any] = [msgspec.json.decode(text)]
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return 0  # The parse says what is wrong.
    for value in values:
        if value and isinstance(value, dict | list):
            values += value.values() if isinstance(value, dict) else value
    return len(values)
