"""A replay of an exported file, folded here. It needs the game installed, and no server."""

from collections.abc import Iterator
from contextlib import contextmanager

from google.protobuf.message import Message

from tablefold._input.game_files import asking_for_its_file
from tablefold.api.v1 import match_pb2
from tablefold.api.v1.event_pb2 import Event
from tablefold.api.v1.layout_pb2 import LAYOUT_MODE_WHOLE
from tablefold.api.v1.play_pb2 import Update
from tablefold.cli.commands.replay.source import Replay
from tablefold.engine import find_game, read_archive
from tablefold.engine.match import Match, Snapshots
from tablefold.engine.rules.errors import DamagedLog


class FileReplay(Replay):
    def __init__(self, content: bytes) -> None:
        self._content, self._log = content, read_archive(content)
        with asking_for_its_file():
            self._whole, self._snapshots = Match.load(self._log), Snapshots()
        self.match, self.last_seq = self._whole.info(), self._whole.seq
        if self.match.status != match_pb2.MATCH_STATUS_CLOSED:
            raise DamagedLog(self.last_seq + 1, "the file is cut off before it")

    def events(self, viewer: int, after_seq: int = 0) -> Iterator[Event]:
        for seq, entry in enumerate(self._log[after_seq:], after_seq + 1):
            with _showing(seq):
                event = self._whole.event(entry, viewer)
            yield event

    def update_at(self, seq: int, viewer: int, *, with_layout: bool = False) -> Update:
        self.require_event(seq)
        return next(self._updates(viewer, seq - 1, with_view=True, with_layout=with_layout))

    def updates(
        self, viewer: int, after_seq: int = 0, *, with_layout: bool = False
    ) -> Iterator[Update]:
        return self._updates(viewer, after_seq, with_view=not with_layout, with_layout=with_layout)

    def _updates(
        self, viewer: int, after_seq: int, *, with_view: bool, with_layout: bool
    ) -> Iterator[Update]:
        layout = LAYOUT_MODE_WHOLE if with_layout else 0
        playhead = self._whole.playhead(after_seq + 1, self._snapshots)
        for seq in range(playhead.seq + 1, self.last_seq + 1):
            playhead.step(self._log[seq - 1])
            if seq > after_seq:
                with _showing(seq):
                    update = playhead.update(viewer, view=with_view, layout=layout)
                yield update

    def view_in(self, update: Update) -> Message | None:
        view_type: type[Message] = find_game(self.match.game).view_type
        return view_type.FromString(update.view.value) if update.HasField("view") else None

    def as_parent(self) -> tuple[bytes, str]:
        return self._content, ""


@contextmanager
def _showing(seq: int) -> Iterator[None]:
    """A forged event can fold, and still make no sense."""
    try:
        yield
    except Exception as error:
        raise DamagedLog(seq, "it can't be shown; try `tablefold replay verify`") from error
