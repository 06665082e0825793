"""The tokens that this user was given, so that later commands find them.

Each match has a file that only the user can read, with a line for each token. A line is added in
one write and never changed, so processes need no lock.
"""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

from tablefold._input.complaints import warn

Role = Literal["host", "spectator", "seat"]


def state_folder() -> Path:
    if chosen := os.environ.get("TABLEFOLD_STATE_DIR"):
        return Path(chosen)
    # platformdirs would lose sight of kept tokens: it ignores XDG_STATE_HOME if it is relative or
    # on Windows, and prefers ~/Library on macOS.
    base = os.environ.get("XDG_STATE_HOME") or os.environ.get("LOCALAPPDATA")
    return (Path(base) if base else Path.home() / ".local" / "state") / "tablefold"


def _file_of(match_id: str) -> Path:
    # An id comes from a user or a server, so it is not trusted as a file's name.
    return state_folder() / "tokens" / f"{sha256(match_id.encode()).hexdigest()[:32]}.jsonl"


def remember(match_id: str, role: Role, token: str) -> bool:
    """Keep a token. If it can't be kept, warn, and answer no."""
    return append(match_id, role, {"match_id": match_id, "role": role, "token": token})


def append(subject: str, role: str, entry: Mapping[str, object]) -> bool:
    """Add a line to the file of a match, or of some other subject."""
    path = _file_of(subject)
    # The newline comes first, to end a line that a full disk cut short.
    line = "\n" + json.dumps(entry)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "ab") as file:
            file.write(line.encode())
    except OSError as error:
        warn(
            f"can't keep the {role} token in {path.parent}: {error.strerror}."
            " TABLEFOLD_STATE_DIR chooses the folder."
        )
        return False
    return True


def entries(subject: str) -> Iterator[Any]:
    """The lines that can be read, newest first."""
    try:
        lines = _file_of(subject).read_bytes().splitlines()
    except OSError:
        return
    for line in reversed(lines):
        with suppress(ValueError):
            yield json.loads(line)


def recall_all(match_id: str, role: Role) -> list[str]:
    """The tokens of one role, newest first. One may have been replaced since."""
    tokens = []
    for entry in entries(match_id):
        with suppress(KeyError, TypeError):
            if entry["role"] == role and entry["token"] not in tokens:
                tokens.append(str(entry["token"]))
    return tokens


def recall(match_id: str, *roles: Role) -> str:
    """The newest token of the first of these roles that has one, or the empty token."""
    return next((token for role in roles for token in recall_all(match_id, role)), "")


def remember_pause(match_id: str, *, paused: bool) -> None:
    """Note that this user's table has paused a match, or let it go on."""
    append(match_id, "host", {"is_paused": paused})


def is_left_paused(match_id: str) -> bool:
    notes = (each for each in entries(match_id) if isinstance(each, dict) and "is_paused" in each)
    return next((bool(each["is_paused"]) for each in notes), False)


def forget(match_id: str) -> None:
    with suppress(OSError):
        _file_of(match_id).unlink()
