"""Writing files whole."""

import os
from pathlib import Path

from tablefold.cli.failure import Failure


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
