"""A match's past, wherever it is kept."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import Message

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.event_pb2 import Event
from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.api.v1.play_pb2 import Update
from tablefold.cli.failure import Failure, WrongCall
from tablefold.cli.terminal.drawing import names_of
from tablefold.engine import ALL, SPECTATOR


class Replay(ABC):
    """Get one from `open_replay`. A viewer is a seat's number, `SPECTATOR` or `ALL`."""

    match: MatchInfo
    """The match as of `last_seq`."""
    last_seq: int
    """The last event when it was opened."""
    own_seats: tuple[int, ...] = ()
    """The seats that the caller holds, by their tokens or by signing in."""
    pool: DescriptorPool | None = None
    """For JSON, if the game's messages are not installed here."""

    @abstractmethod
    def events(self, viewer: int, after_seq: int = 0) -> Iterator[Event]:
        """The events after `after_seq`, up to `last_seq`."""

    @abstractmethod
    def update_at(self, seq: int, viewer: int, *, with_layout: bool = False) -> Update:
        """Event `seq`, with the prompts, view, legal actions and match as it left them."""

    @abstractmethod
    def updates(
        self, viewer: int, after_seq: int = 0, *, with_layout: bool = False
    ) -> Iterator[Update]:
        """What `update_at` gives for each event after `after_seq`, but a layout replaces a view."""

    @abstractmethod
    def view_in(self, update: Update) -> Message | None:
        """The game's view, if the match had started."""

    @abstractmethod
    def as_parent(self) -> tuple[str | bytes, str]:
        """How `fork_match` is told of it: its id or its file, and a token."""

    @property
    def viewers(self) -> list[int]:
        """Whose eyes the caller may look through. The first is the default."""
        if self.match.status == match_pb2.MATCH_STATUS_CLOSED:
            return [ALL, SPECTATOR, *(player.seat for player in self.match.players)]
        # Several seats may be several people who share an account.
        own = sorted(self.own_seats)
        return [*own, SPECTATOR] if len(own) == 1 else [SPECTATOR, *own]

    def viewer(self, asked: str | None) -> int:
        """The viewer that `--as` names."""
        if asked is None:
            return self.viewers[0]
        seats = {str(player.seat): player.seat for player in self.match.players}
        choices = seats | {"spectator": SPECTATOR, "all": ALL}
        viewer = choices.get(asked.strip().lower())
        if viewer is None:
            raise WrongCall(f"--as must be one of {', '.join(choices)}, not '{asked}'.")
        if viewer not in self.viewers:
            who = "nobody sees it whole" if viewer == ALL else f"seat {viewer} needs its token"
            raise Failure(f"Until match {self.match.match_id} closes, {who}.")
        return viewer

    def viewer_name(self, viewer: int) -> str:
        """As in "seen by ..."."""
        if viewer > 0:
            return f"seat {viewer}, {names_of(self.match)[viewer]}"
        return "all, with no secrets" if viewer == ALL else "a spectator"

    def require_event(self, seq: int) -> None:
        if not 1 <= seq <= self.last_seq:
            raise WrongCall(f"There is no event {seq}: this match has 1 to {self.last_seq}.")
