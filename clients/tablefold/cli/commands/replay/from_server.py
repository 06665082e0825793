"""A replay of a match on a server, which decides what the caller may see."""

from collections.abc import Iterator
from itertools import takewhile

from google.protobuf.message import Message

from tablefold.api.v1 import errors_pb2
from tablefold.api.v1.event_pb2 import Event
from tablefold.api.v1.match_pb2 import Viewer
from tablefold.api.v1.play_pb2 import Update
from tablefold.cli.commands.replay.source import Replay
from tablefold.cli.config import tokens
from tablefold.client import AccessError, Client
from tablefold.engine import ALL, SPECTATOR


class ServerReplay(Replay):
    def __init__(self, client: Client, match_id: str, token: str | None) -> None:
        self._client, self._match_id = client, match_id
        if token:
            self._tokens = self._by_seat([token], given=True)
        elif signed_in_at := client.get_match(match_id).seat:
            self._tokens = {signed_in_at: ""}
        else:
            self._tokens = self._by_seat(_remembered(match_id), given=False)
        self.own_seats = tuple(seat for seat in self._tokens if seat != SPECTATOR)
        last = client.get_view(match_id, self._token_for(SPECTATOR))
        self.match, self.last_seq = last.match, last.cursor.seq
        try:
            client.unpack(self.match.config)
        except LookupError:
            client.load_types()
            self.pool = client.descriptor_pool

    def events(self, viewer: int, after_seq: int = 0) -> Iterator[Event]:
        events = self._client.list_events(
            self._match_id, self._token_for(viewer), viewer=_message(viewer), after_seq=after_seq
        )
        return takewhile(lambda event: event.seq <= self.last_seq, events)

    def update_at(self, seq: int, viewer: int, *, with_layout: bool = False) -> Update:
        self.require_event(seq)
        token = self._token_for(viewer)
        return self._client.get_view(
            self._match_id, token, viewer=_message(viewer), seq=seq, with_layout=with_layout
        )

    def updates(
        self, viewer: int, after_seq: int = 0, *, with_layout: bool = False
    ) -> Iterator[Update]:
        match = self.match
        for update in self._client.list_views(
            self._match_id,
            self._token_for(viewer),
            viewer=_message(viewer),
            after_seq=after_seq,
            through_seq=self.last_seq,
            with_legal_actions=True,
            with_layout=with_layout,
        ):
            if update.HasField("match"):
                match = update.match
            else:
                update.match.CopyFrom(match)
            yield update

    def view_in(self, update: Update) -> Message | None:
        return self._client.unpack(update.view) if update.HasField("view") else None

    def as_parent(self) -> tuple[str, str]:
        return self._match_id, self._token_for(ALL)

    def export(self) -> bytes:
        return self._client.export_match(self._match_id, self._token_for(ALL))

    def _token_for(self, viewer: int) -> str:
        # Any of a match's tokens gives the right to watch it.
        return self._tokens.get(viewer) or next(iter(self._tokens.values()), "")

    def _by_seat(self, candidates: list[str], *, given: bool) -> dict[int, str]:
        """A host's or spectator's token is under seat 0."""
        found: dict[int, str] = {}
        for token in candidates:
            try:
                found.setdefault(self._client.get_match(self._match_id, token).seat, token)
            except AccessError as error:
                # One that was remembered may have been replaced since.
                if given or error.reason != errors_pb2.ERROR_REASON_TOKEN_INVALID:
                    raise
        return found


def _remembered(match_id: str) -> list[str]:
    roles: tuple[tokens.Role, ...] = ("seat", "host", "spectator")
    return [token for role in roles for token in tokens.recall_all(match_id, role)]


def _message(viewer: int) -> Viewer:
    return Viewer(all=True) if viewer == ALL else Viewer(seat=viewer)
