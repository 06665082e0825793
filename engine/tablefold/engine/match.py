"""The one door to a match: a command goes in, and its verdict and events come out."""

from collections.abc import Collection, Iterable, Sequence

from google.protobuf import any_pb2
from msgspec import Struct

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.event_pb2 import Event
from tablefold.api.v1.log_pb2 import Command, MatchKeyed, Record
from tablefold.api.v1.match_pb2 import (
    BotSeat,
    Cursor,
    LegalActions,
    MatchInfo,
    MatchSettings,
    MatchStatus,
)
from tablefold.api.v1.move_pb2 import Move
from tablefold.api.v1.play_pb2 import CheckMoveResponse, Update
from tablefold.engine.log import export_file
from tablefold.engine.log.hashes import Marker, token_hash
from tablefold.engine.log.records import Entry
from tablefold.engine.present import position
from tablefold.engine.present.decision import Decision
from tablefold.engine.present.layouts import Layouts, check_layout_mode
from tablefold.engine.present.redaction import Redactor, event_for
from tablefold.engine.present.result import Tally
from tablefold.engine.present.timeline import Playhead, Snapshots
from tablefold.engine.present.updates import Appended, Lens
from tablefold.engine.referee import (
    admission,
    bot_seats,
    commands,
    dry_run,
    lobby,
    outages,
    rematch,
    stand_ins,
    timers,
)
from tablefold.engine.referee.admission import Role, removed
from tablefold.engine.referee.bot_seats import BotPlayer, BotsTable
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.orders import abandonment, hosts_order, operators_order
from tablefold.engine.referee.rematch import Rematch
from tablefold.engine.rules.errors import DamagedLog, FaultHandler, MatchError
from tablefold.engine.rules.game import AnyGame

__all__ = [
    "Appended",
    "BotPlayer",
    "BotsTable",
    "Decision",
    "Lens",
    "Match",
    "Playhead",
    "Rematch",
    "Role",
    "Snapshots",
    "Tally",
    "Unstored",
    "abandonment",
    "check_layout_mode",
    "hosts_order",
    "operators_order",
    "removed",
]

_TIMERS_AT_A_TIME = 8


class Unstored(Struct, gc=False):
    """The events that have been decided since the last `commit`."""

    entries: list[Entry]
    seq: int
    mark: bytes
    """These two are the last entry's."""
    released_after: int
    released_through: int
    """Storing them releases the events of this range to viewers."""
    is_public: bool
    """The match is listed, and anyone may watch it."""
    has_milestone: bool
    """The start or the result is among those that are released."""
    has_outcome: bool
    changes_info: bool


class Match:
    """The fold of a stored log, and of any events that are decided but not yet stored."""

    __slots__ = (
        "_folded",
        "_latest",
        "_layouts",
        "_pages",
        "_released_seq",
        "stored_mark",
        "stored_seq",
    )

    def __init__(self, folded: FoldedMatch) -> None:
        self._folded = folded
        self._latest: Decision | None = None
        self._layouts = Layouts()
        self._pages: position.KeptPages = {}
        self.stored_seq, self.stored_mark, self._released_seq = 0, b"", 0

    @classmethod
    def create(
        cls,
        game: AnyGame,
        match_id: str,
        settings: MatchSettings,
        config: any_pb2.Any | None,
        keyed: MatchKeyed,
        time_micros: int,
    ) -> "Match":
        return cls(lobby.create(game, match_id, settings, config, keyed, time_micros))

    @classmethod
    def load(cls, log: Iterable[Entry]) -> "Match":
        """Fold a stored log, or its beginning, checking each mark."""
        match = cls(FoldedMatch.load(log))
        match.commit()
        return match

    # Changing it. Each new event comes with its update for each of `lenses`.

    def decide(
        self, seat: int, command: Move | Command, time_micros: int, lenses: Collection[Lens] = ()
    ) -> Decision:
        """Decide a seat's move or leave, or with seat 0 a join or an order of the host's.

        Whatever was due comes before it, and whatever it makes due after it. It raises only
        `DamagedLog`, after which the match must be discarded.
        """
        folded, decision = self._folded, self._begin(lenses)
        while timers.is_due(folded, time_micros):
            self._tick(decision, time_micros)
            decision.events()
        before = folded.seq
        try:
            if folded.has_stand_ins and seat:
                command = stand_ins.admit(folded, seat, command, time_micros)
                if folded.seq > before:
                    before, decision.unshown = folded.seq, folded
                    decision.events()
            if isinstance(command, Command) and command.HasField("join"):
                decision.verdict = admission.join(folded, command, time_micros)
            else:
                if folded.table.window is not None:
                    admission.check_room_for_claim(folded, seat, command)
                result = commands.execute(folded, seat, command, time_micros)
                decision.verdict = None if isinstance(result, int) else result
        except DamagedLog:
            raise
        except MatchError as error:
            decision.verdict = error
        if folded.seq > before:
            decision.seq = folded.seq
            decision.unshown = folded
            while timers.is_due(folded, time_micros):
                self._tick(decision, time_micros)
        return decision

    def log_outage(
        self, from_micros: int, until_micros: int, lenses: Collection[Lens] = ()
    ) -> Decision:
        """Stop the clocks for a stretch that ends after the last event. Nothing due comes first."""
        decision = self._begin(lenses)
        outages.log_outage(self._folded, from_micros, until_micros)
        decision.unshown = self._folded
        return decision

    def pass_time(self, time_micros: int, lenses: Collection[Lens] = ()) -> Decision:
        """Do the next few things that are due: deadlines, claims, the start or the close."""
        decision = self._begin(lenses)
        for _ in range(_TIMERS_AT_A_TIME):
            if timers.is_due(self._folded, time_micros):
                self._tick(decision, time_micros)
        return decision

    def fold(self, entry: Entry, lenses: Collection[Lens] = ()) -> Decision:
        """Take in the next stored event. Raises `DamagedLog` as `decide` does."""
        decision = self._begin(lenses)
        self._folded.fold(entry)
        decision.unshown = self._folded
        self.commit()
        return decision

    def mark_imported(self) -> None:
        self._folded.is_imported = True

    def _begin(self, lenses: Collection[Lens]) -> Decision:
        if self._latest is not None:
            self._latest.events()
        self._latest = decision = Decision(tuple(lenses), self._layouts, self._pages)
        return decision

    def _tick(self, decision: Decision, time_micros: int) -> None:
        decision.events()
        timers.tick(self._folded, time_micros, decision.faults.append)
        decision.unshown = self._folded

    def unstored(self) -> Unstored | None:
        folded, after = self._folded, self._released_seq
        if folded.seq == self.stored_seq:
            return None
        if self._latest is not None and self._latest.unshown is None:
            self._latest = None  # Freed now, while it is still in the CPU's cache.
        table = folded.table
        return Unstored(
            folded.entries_after(self.stored_seq),
            folded.seq,
            folded.mark,
            after,
            folded.released_seq,
            folded.is_public,
            table.started_seq > after or table.ended_seq > after,
            table.outcome is not None,
            table.roster_seq > self.stored_seq,
        )

    def commit(self) -> int:
        """Every event so far is stored. Gives the last that viewers may have.

        Claims are held back until their window closes.
        """
        folded = self._folded
        if self._latest is not None:
            self._latest.events()
            self._latest = None
        self.stored_seq, self.stored_mark = folded.seq, folded.mark
        self._released_seq = folded.released_seq
        folded.checkpoint()
        return self._released_seq

    def roll_back(self) -> None:
        """Forget the events that are not stored. A match with none stored is simply discarded."""
        self._latest = None
        self._pages.clear()  # Other events could lead to the same keys.
        if self._folded.seq > self.stored_seq:
            self._folded.rewind(self.stored_seq)

    # How it stands

    @property
    def charter(self) -> MatchInfo:
        """The match as it was created. Don't change it."""
        return self._folded.charter

    @property
    def seq(self) -> int:
        return self._folded.seq

    @property
    def cursor(self) -> Cursor:
        return self._folded.cursor

    @property
    def mark(self) -> bytes:
        return self._folded.mark

    @property
    def has_open_window(self) -> bool:
        return self._folded.table.window is not None

    @property
    def status(self) -> MatchStatus.ValueType:
        return self._folded.table.status

    @property
    def is_closed(self) -> bool:
        return self._folded.table.status == match_pb2.MATCH_STATUS_CLOSED

    @property
    def has_outcome(self) -> bool:
        return self._folded.table.outcome is not None

    @property
    def last_event_micros(self) -> int:
        return self._folded.last.time_micros

    @property
    def idle_since_micros(self) -> int:
        """The time of its last event, as if there had been no outage since."""
        return self._folded.idle_since_micros

    @property
    def stops_for_outages(self) -> bool:
        """Whether an outage would stop any clock that it has running."""
        folded = self._folded
        if folded.table.outcome is None:
            return folded.stops_for_outages
        return (
            folded.stops_for_outages and not self.is_closed and lobby.last_word_micros(folded) > 0
        )

    @property
    def due_micros(self) -> int | None:
        """When `pass_time` next has something to do, if it ever will without a command."""
        return timers.next_due(self._folded)

    def is_due(self, time_micros: int) -> bool:
        return timers.is_due(self._folded, time_micros)

    def info(self, *, with_config: bool = True) -> MatchInfo:
        return position.match_info(self._folded, with_config=with_config)

    def update(self, viewer: int, *, layout: bool = False) -> Update:
        """The last event, with all that can be said of the position after it."""
        drawing = position.Drawing(self._layouts) if layout else None
        return position.whole_update(self._folded, viewer, drawing=drawing)

    def first_update(self, lens: Lens, *, with_event: bool, on_fault: FaultHandler) -> bytes:
        """The serialized `Update` that brings a new subscriber up to date."""
        folded = self._folded
        seat, redactor = self.seat_of(lens.token_hash), Redactor(folded, folded.last)
        update = redactor.update_for(seat) if with_event else redactor.without_event(seat)
        view, legal = lens.with_view, lens.with_legal_actions
        drawing = position.Drawing(self._layouts) if lens.layout else None
        position.add_position(update, folded, seat, view, legal, True, on_fault, drawing)
        return update.SerializeToString()

    def legal_actions(self, seat: int, offset: int, size: int, *, picks: bool) -> LegalActions:
        return position.legal_page(self._folded, seat, offset, size, picks=picks)

    def check(self, seat: int, move: Move, time_micros: int) -> CheckMoveResponse:
        """A dry run of a move. It changes nothing, and raises what the move would."""
        return dry_run.check(self._folded, seat, move, time_micros)

    # Who may come in

    @property
    def seats(self) -> Collection[int]:
        """Those that are taken."""
        return self._folded.table.seats.keys()

    def seat_of(self, token_hash: bytes) -> int:
        return self._folded.table.tokens.get(token_hash, 0)

    def role_of(self, token_hash: bytes) -> Role:
        return admission.role_of(self._folded, token_hash)

    def was_created_by(self, request_hashes: Collection[bytes]) -> bool:
        return self._folded.keyed.request_hash in request_hashes

    def renewed_invitation(self, seat: int) -> str:
        """The seat's code, if the host has removed a player from it."""
        return admission.renewed_code(self._folded, seat)

    def is_invitation(self, code: str) -> bool:
        """Whether it is a seat's first code. A rematch has none."""
        return token_hash(code) in self._folded.keyed.invitation_hashes

    # Playing it again

    def rematch(self) -> Rematch:
        return rematch.rematch_of(self._folded)

    @classmethod
    def create_rematch(
        cls, again: Rematch, match_id: str, keyed: MatchKeyed, time_micros: int
    ) -> "Match":
        return cls(rematch.create(again, match_id, keyed, time_micros))

    def join_rematch(self, again: Rematch, old_seat: int, entropy: bytes) -> Command:
        """The command that seats here the player who had that seat in the first match."""
        return rematch.join_command(self._folded, again, old_seat, entropy)

    # Its past. The entries are its own stored ones.

    def mark_at(self, seq: int) -> bytes:
        return self._folded.history.mark(seq)

    def check_cursor(self, cursor: Cursor) -> None:
        self._folded.history.check(cursor)

    def check_entries(self, entries: Sequence[Entry], after: int) -> None:
        """Raise `DamagedLog` unless these are still the ones that it folded."""
        marker, mark = Marker(self._folded.keyed), self._folded.history.mark
        for seq, entry in enumerate(entries, after + 1):
            if not marker.next_mark(mark(seq - 1), entry.data) == entry.mark == mark(seq):
                raise DamagedLog(seq, "it has changed in Redis since it was stored")

    def event(self, entry: Entry, viewer: int) -> Event:
        return event_for(self._folded, Record.FromString(entry.data), viewer)

    def past_update(self, entry: Entry, viewer: int) -> Update:
        """The event and its prompts, but no view."""
        redactor = Redactor(self._folded, Record.FromString(entry.data))
        return redactor.update_for(viewer, is_last=True)

    def tally(self) -> Tally:
        """What makes the result of a closed match."""
        return Tally(self._folded)

    def playhead(self, seq: int, snapshots: Snapshots) -> Playhead:
        """A place shortly before event `seq`, from which to step to it and on."""
        return Playhead(self._folded, seq, snapshots)

    @property
    def milestones(self) -> tuple[int, int]:
        """The event that started it and the one that gave its outcome, or 0 for each to come."""
        return self._folded.table.started_seq, self._folded.table.ended_seq

    @property
    def file_header(self) -> bytes:
        """How its .tfm file starts."""
        return export_file.header(self._folded.format.version)

    # The server's bots

    def bot_join(self, bot: BotSeat) -> Command:
        return lobby.bot_join(self._folded, bot)

    @property
    def has_bots(self) -> bool:
        return self._folded.table.has_bots

    @property
    def bots_moment(self) -> bytes:
        return bot_seats.moment(self._folded)

    def bots_table(self) -> BotsTable:
        return bot_seats.table_of(self._folded)

    def bot_due_micros(self, seat: int, delay_micros: int) -> int | None:
        return bot_seats.due_micros(self._folded, seat, delay_micros)

    def bot_move(self, seat: int, action: any_pb2.Any, delay_micros: int) -> Move | Command:
        return bot_seats.move_of(self._folded, seat, action, delay_micros)
