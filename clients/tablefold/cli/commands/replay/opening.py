"""Telling a file from a match's id, and opening either."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tablefold.cli.commands.replay.from_file import FileReplay
from tablefold.cli.commands.replay.source import Replay
from tablefold.cli.config.flags import match_id_from


def _is_file(target: str) -> bool:
    # No match's id has a dot or a slash, so a mistyped path is not sent to a server.
    return any(sign in target for sign in (".", "/", os.sep)) or Path(target).is_file()


@contextmanager
def open_replay(
    target: str, server: str | None, token: str | None, player_token: str | None = None
) -> Iterator[Replay]:
    if _is_file(target):
        yield FileReplay(Path(target).read_bytes())
        return
    from tablefold.cli.commands.replay.from_server import ServerReplay
    from tablefold.cli.config.connection import connect

    with connect(server, player_token=player_token) as client:
        yield ServerReplay(client, match_id_from(target), token)


def archive_of(
    target: str, server: str | None, token: str | None, player_token: str | None
) -> bytes:
    """The content of a .tfm file, which nothing has checked yet."""
    if _is_file(target):
        return Path(target).read_bytes()
    from tablefold.cli.commands.replay.from_server import ServerReplay
    from tablefold.cli.config.connection import connect

    with connect(server, player_token=player_token) as client:
        return ServerReplay(client, match_id_from(target), token).export()
