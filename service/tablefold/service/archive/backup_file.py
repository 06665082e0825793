"""The backup file: `MAGIC`, its version, and items, each after its length and its CRC-32.

An item is MessagePack. First comes `Site`, then the live matches, the results in order, and `End`.
"""

import struct
import zlib
from collections.abc import AsyncIterator
from typing import TypeAlias

import msgspec
from msgspec import Struct

from tablefold.api.v1 import errors_pb2
from tablefold.engine import MatchError

MAGIC = b"\x89TFB\r\n\x1a\n"
VERSION = 1
HEADER = MAGIC + VERSION.to_bytes(4)

_BEFORE_AN_ITEM = struct.Struct(">II")
_MOST_BYTES_IN_AN_ITEM = 1 << 30


class Site(Struct, tag="site"):
    """What keeps guests signed in."""

    secret: str


class Live(Struct, tag="live"):
    """A log from Redis."""

    match_id: str
    pages: list[bytes]


class Kept(Struct, tag="kept"):
    """A serialized `MatchResult`, with its match's log unless that was deleted."""

    result: bytes
    pages: list[bytes]
    kept_from_micros: int
    is_imported: bool


class End(Struct, tag="end"):
    matches: int


Item: TypeAlias = Site | Live | Kept | End
_DECODER: msgspec.msgpack.Decoder[Item] = msgspec.msgpack.Decoder(Item)


def encode(item: Item) -> bytes:
    content = msgspec.msgpack.encode(item)
    return _BEFORE_AN_ITEM.pack(len(content), zlib.crc32(content)) + content


async def items_in(chunks: AsyncIterator[bytes]) -> AsyncIterator[Site | Live | Kept]:
    """It raises unless the file is whole, which is known only at its end."""
    waiting = bytearray()

    async def take(size: int) -> bytearray:
        while len(waiting) < size and (chunk := await anext(chunks, None)) is not None:
            waiting.extend(chunk)
        taken = waiting[:size]
        del waiting[:size]
        return taken

    _check_header(await take(len(HEADER)))
    count = 0
    while len(before := await take(_BEFORE_AN_ITEM.size)) == _BEFORE_AN_ITEM.size:
        size, checksum = _BEFORE_AN_ITEM.unpack(before)
        if size > _MOST_BYTES_IN_AN_ITEM:
            raise damaged(count)
        if len(content := await take(size)) < size:
            break
        if zlib.crc32(content) != checksum:
            raise damaged(count)
        try:
            item = _DECODER.decode(content)
        except msgspec.DecodeError:
            raise damaged(count) from None
        if isinstance(item, End):
            if item.matches != count or await take(1):
                raise damaged(count)
            return
        count += not isinstance(item, Site)
        yield item
    raise _refusal(f"The backup is cut off after {count:,} matches.")


def damaged(matches_read: int) -> MatchError:
    return _refusal(f"The backup is damaged after {matches_read:,} matches.")


def _check_header(header: bytearray) -> None:
    if not header:
        raise _refusal("The file is empty.")
    if not header.startswith(MAGIC) or len(header) < len(HEADER):
        raise _refusal("This is not a Tablefold backup. For a .tfm file, use import.")
    if (version := int.from_bytes(header[len(MAGIC) :])) != VERSION:
        raise MatchError(
            errors_pb2.ERROR_REASON_NEWER_FORMAT,
            f"This backup is in version {version}, and this release reads {VERSION}. Upgrade to"
            " restore it.",
        )


def _refusal(why: str) -> MatchError:
    return MatchError(errors_pb2.ERROR_REASON_MALFORMED_MESSAGE, f"{why} Nothing was restored.")
