"""The file in which `watch` keeps its place."""

import json
from base64 import b64decode, b64encode
from pathlib import Path
from typing import Any

from tablefold.api.v1.match_pb2 import Cursor
from tablefold.cli.failure import Failure
from tablefold.cli.files import write_whole


class Checkpoint:
    """A place in one match, or with no `match_id` in the feed of all. No path keeps nothing."""

    def __init__(self, path: Path | None, match_id: str = "") -> None:
        self._path = path
        self._match_id = match_id
        self.cursor: Cursor | None = None
        self.feed_cursor = ""
        if path is not None and path.exists() and (content := path.read_bytes().strip()):
            try:
                self._restore(json.loads(content))
            except (ValueError, TypeError, KeyError, AttributeError):
                raise Failure(f"{path} is not a checkpoint of `tablefold watch`.") from None

    def _restore(self, kept: dict[str, Any]) -> None:
        if kept_for := kept.get("match_id", ""):
            self.cursor = Cursor(seq=kept["seq"], mark=b64decode(kept["mark"]))
        else:
            self.feed_cursor = str(kept["feed_cursor"])
        if kept_for != self._match_id:
            what = f"match {kept_for}" if kept_for else "--all"
            raise Failure(f"{self._path} is the checkpoint for {what}. Give another file.")

    def keep(self, cursor: Cursor) -> None:
        mark = b64encode(cursor.mark).decode()
        self._write({"match_id": self._match_id, "seq": cursor.seq, "mark": mark})

    def keep_feed(self, feed_cursor: str) -> None:
        self._write({"feed_cursor": feed_cursor})

    def _write(self, place: dict[str, Any]) -> None:
        if self._path is not None:
            write_whole(self._path, json.dumps(place).encode() + b"\n")
