"""Packing a game's messages into `Any`, and back."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import TypeAlias

from google.protobuf import any_pb2
from google.protobuf.message import DecodeError, Message

from tablefold.api.v1 import errors_pb2
from tablefold.engine.log.formats import FORMATS, Format, newest_format
from tablefold.engine.rules.errors import MatchError
from tablefold.engine.rules.game import AnyGame
from tablefold.engine.rules.wording import plain

REFEREE_FACTS = frozenset(kind for each in FORMATS.values() for kind in each.referee_facts)
"""Those of every format."""

Packed: TypeAlias = tuple[str, bytes]
"""The two fields of an `Any`."""

_SHORT_ACTION_BYTES = 32
_ACTIONS_REMEMBERED = 1024


def type_url(kind: type[Message]) -> str:
    return f"type.googleapis.com/{kind.DESCRIPTOR.full_name}"


def pack(message: Message) -> any_pb2.Any:
    return any_pb2.Any(type_url=type_url(type(message)), value=message.SerializeToString())


def _by_url(kinds: Iterable[type[Message]]) -> dict[str, type[Message]]:
    return {type_url(kind): kind for kind in kinds}


class Codec:
    """The message types of one game in one format, looked up by their URLs."""

    def __init__(self, game: AnyGame, log_format: Format) -> None:
        self._game_id = game.id
        self._actions = _by_url(game.actions)
        self._config = _by_url([game.config_type])
        self._known: dict[type[Message], set[bytes]] = defaultdict(set)
        """Short messages that have no unknown field. Most are sent again and again."""
        self.view_url = type_url(game.view_type)
        self.fact_types = _by_url([*game.facts, *log_format.referee_facts])
        self.fact_urls = {kind: url for url, kind in self.fact_types.items()}
        self.action_urls = {kind: url for url, kind in self._actions.items()}

    def fact(self, packed: any_pb2.Any) -> Message:
        return self.fact_types[packed.type_url].FromString(packed.value)

    def action(self, packed: any_pb2.Any) -> Message:
        return self._from_caller(packed, self._actions, "an action")

    def config(self, packed: any_pb2.Any) -> Message:
        return self._from_caller(packed, self._config, "the config")

    def _from_caller(
        self, packed: any_pb2.Any, allowed: dict[str, type[Message]], role: str
    ) -> Message:
        url = packed.type_url
        # Only the last part of a type URL names the type, and some runtimes write other prefixes.
        kind = allowed.get(url) or allowed.get(f"type.googleapis.com/{url.rpartition('/')[2]}")
        if kind is None:
            name = plain(url.rpartition("/")[2][:100]) or "A message with no type"
            names = ", ".join(known.DESCRIPTOR.full_name for known in allowed.values())
            raise MatchError(
                errors_pb2.ERROR_REASON_WRONG_GAME,
                f"{name} is not {role} of {self._game_id}. Send one of: {names}.",
            )
        sent = packed.value
        try:
            message = kind.FromString(sent)
        except DecodeError:
            raise _malformed(kind, "its bytes can't be parsed") from None
        if sent not in (known := self._known[kind]):
            size = message.ByteSize()
            message.DiscardUnknownFields()
            if message.ByteSize() != size:
                raise _malformed(kind, "it has fields that this server doesn't know")
            if len(sent) <= _SHORT_ACTION_BYTES and len(known) < _ACTIONS_REMEMBERED:
                known.add(sent)
        return message


def _malformed(kind: type[Message], why: str) -> MatchError:
    return MatchError(
        errors_pb2.ERROR_REASON_MALFORMED_MESSAGE,
        f"That is not a valid {kind.DESCRIPTOR.full_name}: {why}. Check your .proto files.",
    )


_shared_codec = cache(Codec)


def codec_of(game: AnyGame, log_format: Format | None = None) -> Codec:
    """With no format, it is for a new match."""
    return _shared_codec(game, log_format or newest_format())
