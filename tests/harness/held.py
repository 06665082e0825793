"""All that Redis ever held of each log, read from its append-only file and not from a server."""

from collections import defaultdict
from pathlib import Path

import hiredis

from tablefold.engine import Entry

NEVER_REWRITTEN = ("--auto-aof-rewrite-percentage", "0")


def logs_held(folder):
    """By match id. A log that was written twice has each of its events twice."""
    logs, commands = defaultdict(list), hiredis.Reader()
    [file] = Path(folder).glob("appendonlydir/*.incr.aof")
    with file.open("rb") as stream:
        # In pieces, since the reader keeps moving all that it has yet to parse.
        while piece := stream.read(1 << 16):
            commands.feed(piece)
            while command := commands.gets():
                match command:
                    case [b"XADD", key, _, b"e", record, b"m", mark]:
                        logs[key.rpartition(b":")[2].decode()].append(Entry(record, mark))
    return logs
