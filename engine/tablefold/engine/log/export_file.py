"""The .tfm file: a closed match's log, with nothing in it that the audit doesn't cover.

It is `MAGIC`, the version of the match's format, and then for each event the length of its record,
the record and its mark. Numbers are four bytes, big-endian.
"""

from collections.abc import Iterable

from google.protobuf.message import DecodeError

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.log_pb2 import Record
from tablefold.engine.log.formats import format_numbered, newest_format
from tablefold.engine.log.hashes import MARK_BYTES, Marker
from tablefold.engine.log.records import Entry, read_charter
from tablefold.engine.rules.errors import DamagedLog, MatchError

# As in PNG, the odd bytes show up a transfer that treated the file as text.
MAGIC = b"\x89TFM\r\n\x1a\n"
_HEADER_BYTES = len(MAGIC) + 4


def header(version: int) -> bytes:
    return MAGIC + version.to_bytes(4)


def frame(entry: Entry) -> bytes:
    return len(entry.data).to_bytes(4) + entry.data + entry.mark


def write_archive(log: Iterable[Entry]) -> bytes:
    entries = list(log)
    version = _stated_version(entries) or newest_format().version
    return header(version) + b"".join(map(frame, entries))


def read_archive(content: bytes) -> list[Entry]:
    """Split a file into its entries. `Match.load` and `audit` judge what they hold."""
    entries, is_cut_off = split_archive(content)
    if is_cut_off:
        # A damaged length puts every later frame out of step, so the fault may be earlier.
        _check_marks(entries)
        raise DamagedLog(len(entries) + 1, "the file is cut off in the middle of it")
    version = int.from_bytes(content[len(MAGIC) : _HEADER_BYTES])
    if (stated := _stated_version(entries)) not in (0, version):
        _check_marks(entries[:1])
        raise _unreadable(
            f"The file's header is damaged: it says format {version}, and the match is in {stated}."
        )
    return entries


def split_archive(content: bytes) -> tuple[list[Entry], bool]:
    """A file's whole entries, and whether a part of another follows them."""
    if not content:
        raise _unreadable("The file is empty.")
    if content[: len(MAGIC)] != MAGIC[: len(content)]:
        raise _unreadable("This is not a Tablefold match: the file starts with other bytes.")
    if len(content) <= _HEADER_BYTES:
        raise _unreadable("The file is cut off before its first event.")
    version = int.from_bytes(content[len(MAGIC) : _HEADER_BYTES])
    if format_numbered(version) is None:
        raise _unreadable(f"The file's header is damaged: there is no format {version}.")
    entries: list[Entry] = []
    position = _HEADER_BYTES
    while position < len(content):
        start = position + 4
        end = start + int.from_bytes(content[position:start])
        position = end + MARK_BYTES
        if position > len(content):
            return entries, True
        entries.append(Entry(content[start:end], content[end:position]))
    return entries, False


def _stated_version(entries: list[Entry]) -> int:
    """It is 0 if the first record is missing or doesn't say, which is for the audit to report."""
    try:
        return Record.FromString(entries[0].data).format_version if entries else 0
    except DecodeError:
        return 0


def _check_marks(entries: list[Entry]) -> None:
    if not entries:
        return
    marker, mark = Marker(read_charter(entries[0].data)[1]), b""
    for seq, entry in enumerate(entries, start=1):
        mark = marker.next_mark(mark, entry.data)
        if mark != entry.mark:
            raise DamagedLog(seq, "its mark does not match its bytes")


def _unreadable(message: str) -> MatchError:
    return MatchError(errors_pb2.ERROR_REASON_MALFORMED_MESSAGE, message)
