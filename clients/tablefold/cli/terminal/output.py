"""Printing, so that users' text stays text. Results go to stdout, and the rest to stderr."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from google.protobuf import json_format
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import Message
from rich.cells import cell_len
from rich.console import Console

from tablefold.engine.rules.wording import UNPRINTABLE, plain


class _Console(Console):
    def on_broken_pipe(self) -> None:
        # Rich would exit with 1 by itself. The app decides that.
        raise BrokenPipeError


console = _Console(markup=False, emoji=False, highlight=False)
"""Stdout, for drawings. It reads no markup, but users' text still needs `plain`."""


def say(line: str = "") -> None:
    """Print one line of a result."""
    print(plain(line), flush=True)


def note(text: str) -> None:
    """Print something that is not a result. It may have several lines."""
    print(*map(plain, text.split("\n")), sep="\n", file=sys.stderr, flush=True)


def say_columns(rows: Iterable[Sequence[object]], indent: str = "") -> None:
    """Print rows in aligned columns. Nothing is cut or wrapped, so ids can be copied."""
    cells = [[plain(str(cell)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
        )
        say((indent + "  ".join(padded)).rstrip())


def to_dict(message: Message, pool: DescriptorPool | None = None) -> dict[str, Any]:
    """Protobuf JSON with the .proto field names.

    The types of its `Any` fields must have been imported, or be in `pool`.
    """
    return json_format.MessageToDict(
        message, preserving_proto_field_name=True, descriptor_pool=pool
    )


def say_json(value: Message | Mapping[str, Any], pool: DescriptorPool | None = None) -> None:
    """Print one object on one line."""
    data = to_dict(value, pool) if isinstance(value, Message) else value
    is_utf8 = (sys.stdout.encoding or "").lower().replace("-", "") == "utf8"
    line = json.dumps(data, ensure_ascii=not is_utf8)
    print(UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", line), flush=True)
