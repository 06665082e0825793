"""The .tfm file: a closed match's log, with nothing in it that the audit doesn't cover.

It is `MAGIC`, the format version, and then for each event the length of its record, the record and
its mark. Numbers are four bytes, big-endian.
"""

from collections.abc import Iterable

from tablefold.api.v1 import errors_pb2
from tablefold.engine.log.hashes import MARK_BYTES, Marker
from tablefold.engine.log.records import FORMAT_VERSION, Entry, newer_than_us, read_charter
from tablefold.engine.rules.errors import DamagedLog, MatchError

# As in PNG, the odd bytes show up a transfer that treated the file as text.
MAGIC = b"\x89TFM\r\n\x1a\n"
HEADER = MAGIC + FORMAT_VERSION.to_bytes(4)


def frame(entry: Entry) -> bytes:
    return len(entry.data).to_bytes(4) + entry.data + entry.mark


def write_archive(log: Iterable[Entry]) -> bytes:
    return HEADER + b"".join(map(frame, log))


def read_archive(content: bytes) -> list[Entry]:
    """Split a file into its entries. `Match.load` and `audit` judge what they hold."""
    if not content:
        raise _unreadable("The file is empty.")
    if content[: len(MAGIC)] != MAGIC[: len(content)]:
        raise _unreadable("This is not a Tablefold match: the file starts with other bytes.")
    if len(content) <= len(HEADER):
        raise _unreadable("The file is cut off before its first event.")
    version = int.from_bytes(content[len(MAGIC) : len(HEADER)])
    if version > FORMAT_VERSION:
        raise newer_than_us(f"format {version}", FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise _unreadable(f"The file's header is damaged: there is no format {version}.")
    entries: list[Entry] = []
    position = len(HEADER)
    while position < len(content):
        start = position + 4
        end = start + int.from_bytes(content[position:start])
        position = end + MARK_BYTES
        if position > len(content):
            # A damaged length puts every later frame out of step, so the fault may be earlier.
            _check_marks(entries)
            raise DamagedLog(len(entries) + 1, "the file is cut off in the middle of it")
        entries.append(Entry(content[start:end], content[end:position]))
    return entries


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
