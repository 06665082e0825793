"""A closed match in the form that the archive stores."""

import struct
import zlib
from collections.abc import Iterable

from msgspec import Struct

from tablefold.api.v1.result_pb2 import MatchResult
from tablefold.engine import Entry
from tablefold.engine.log.export_file import frame
from tablefold.engine.log.hashes import MARK_BYTES
from tablefold.service.store.layout import listing

EVENTS_IN_A_PAGE = 200
"""Each page is compressed by itself, so that a read costs the same in a log of any length."""

_LENGTH = struct.Struct(">I")


class Packed(Struct):
    result: MatchResult
    pages: list[bytes]
    """With none, the match has been deleted, and only its result is kept."""
    kept_from_micros: int
    """When its retention began."""
    is_imported: bool = False

    @property
    def listing(self) -> bytes:
        return listing(self.result.match.match_id, self.result.match.created_micros)


def pack_page(entries: Iterable[Entry]) -> bytes:
    """Like a piece of a .tfm file, compressed."""
    return zlib.compress(b"".join(map(frame, entries)))


def unpack_page(page: bytes) -> list[Entry]:
    """Raises `zlib.error` if it is damaged."""
    content, entries, at = zlib.decompress(page), [], 0
    while at < len(content):
        start = at + _LENGTH.size
        end = start + _LENGTH.unpack_from(content, at)[0]
        at = end + MARK_BYTES
        entries.append(Entry(content[start:end], content[end:at]))
    return entries
