"""Reading and writing files whole."""

import os
from pathlib import Path

from tablefold.cli.failure import Failure

_MOST_MATCH_BYTES = 128 << 20


def read_match_file(file: Path) -> bytes:
    """A failure leaves it to the caller to name the file."""
    try:
        with file.open("rb") as opened:
            content = opened.read(_MOST_MATCH_BYTES + 1)
    except OSError as error:
        raise Failure(f"{error.strerror}.") from None
    if len(content) > _MOST_MATCH_BYTES:
        raise Failure(f"A match's file may have {_MOST_MATCH_BYTES >> 20} MiB.")
    return content


def check_destination(path: Path) -> None:
    """For before a long run, whose result would then have nowhere to go."""
    if path.is_dir() or not path.parent.is_dir():
        why = "it is a folder" if path.is_dir() else "its folder does not exist"
        raise Failure(f"Can't write {path}: {why}.")


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that a crash leaves the old one or the new one, never a part."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        if path.exists() and not path.is_file():
            # A device or a pipe must be written to, not replaced.
            path.write_bytes(content)
            return
        try:
            draft.write_bytes(content)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise Failure(f"Can't write {path}: {error.strerror}.") from None
