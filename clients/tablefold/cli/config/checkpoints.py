"""The file in which `watch` or `results` keeps its place."""

import json
import shlex
from base64 import b64decode, b64encode
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tablefold.api.v1.match_pb2 import Cursor
from tablefold.api.v1.play_pb2 import Partition
from tablefold.cli.failure import Failure
from tablefold.cli.files import write_whole


def scope_of(
    partition: Partition | None,
    game: str = "",
    labels: Mapping[str, str] | None = None,
    *,
    is_operator: bool = False,
) -> str:
    """The flags that choose a stream's matches. Checkpoints hold it, so it must not change."""
    words = ["--admin-key"] if is_operator else []
    if game:
        words += ["--game", game]
    for key, value in sorted((labels or {}).items()):
        words += ["--label", f"{key}={value}"]
    if partition is not None:
        words += ["--partition", f"{partition.index}/{partition.count}"]
    return shlex.join(words)


class Checkpoint:
    """A place in one match, in the results, or else in the feed of all. No path keeps nothing.

    A cursor is past the matches that its `scope` left out, so under another it would lose them.
    """

    def __init__(
        self, path: Path | None, match_id: str = "", *, of_results: bool = False, scope: str = ""
    ) -> None:
        self._path, self._match_id, self._scope = path, match_id, scope
        self.cursor: Cursor | None = None
        self.feed_cursor = self.results_cursor = ""
        if path is None or not path.exists() or not (content := path.read_bytes().strip()):
            return
        try:
            kept_for = self._restore(json.loads(content))
        except (ValueError, TypeError, KeyError, AttributeError):
            command = "results" if of_results else "watch"
            raise Failure(f"{path} is not a checkpoint of `tablefold {command}`.") from None
        if kept_for != (wanted := _purpose(match_id, scope, of_results=of_results)):
            raise Failure(
                f"{path} is the checkpoint for {kept_for}, not for {wanted}. Give another file."
            )

    def _restore(self, kept: dict[str, Any]) -> str:
        if match_id := kept.get("match_id", ""):
            self.cursor = Cursor(seq=kept["seq"], mark=b64decode(kept["mark"]))
        elif "results_cursor" in kept:
            self.results_cursor = str(kept["results_cursor"])
        else:
            self.feed_cursor = str(kept["feed_cursor"])
        return _purpose(match_id, kept.get("scope", ""), of_results="results_cursor" in kept)

    def keep(self, cursor: Cursor) -> None:
        mark = b64encode(cursor.mark).decode()
        self._write({"match_id": self._match_id, "seq": cursor.seq, "mark": mark})

    def keep_feed(self, feed_cursor: str) -> None:
        self._write({"feed_cursor": feed_cursor})

    def keep_results(self, results_cursor: str) -> None:
        self._write({"results_cursor": results_cursor})

    def explain(self, error: Exception) -> Exception:
        """For a cursor that the server has refused."""
        if self._path is None or not self._path.exists():
            return error
        return Failure(f"{error} To start afresh, delete {self._path}.")

    def _write(self, place: dict[str, Any]) -> None:
        if self._path is not None:
            scope = {"scope": self._scope} if self._scope else {}
            write_whole(self._path, json.dumps(place | scope).encode() + b"\n")


def _purpose(match_id: str, scope: str, *, of_results: bool) -> str:
    if match_id:
        return f"match {match_id}"
    command = "results" if of_results else "watch --all"
    return f"`{command} {scope}`" if scope else f"`{command}`"
