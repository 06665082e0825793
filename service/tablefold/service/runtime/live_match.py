"""One match in memory: its inbox, and the fate of each turn."""

import logging
from functools import partial
from typing import TYPE_CHECKING

from tablefold.api.v1 import errors_pb2, match_pb2
from tablefold.engine import MatchError
from tablefold.engine.log.records import Entry
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.engine.referee.timers import next_due
from tablefold.engine.rules.errors import DamagedLog, GameFault
from tablefold.service.runtime import appends
from tablefold.service.runtime.alarm import Alarm
from tablefold.service.runtime.bot_seats import BotSeats
from tablefold.service.runtime.jobs import Job, rate_limited
from tablefold.service.runtime.transaction import Staged, Turn
from tablefold.service.statuses import as_match_error
from tablefold.service.store.failures import store_full
from tablefold.service.store.layout import log_key, shard_of
from tablefold.service.store.logs import KEEP_DEADLINE, PAGE, Append, Reply
from tablefold.service.streams.fan_out import Subscribers

if TYPE_CHECKING:
    from tablefold.service.runtime.hub import Hub

log = logging.getLogger(__name__)

_UNKNOWN = -1
_RETRY_MICROS = 250_000


def _bare(error: MatchError) -> MatchError:
    """Without its traceback, which would keep the whole batch's matches in memory."""
    return MatchError(error.reason, error.message)


class LiveMatch:
    """`match` is the fold of the stored log, plus the events of the one turn that is in flight."""

    def __init__(self, match_id: str, hub: "Hub") -> None:
        self.match_id = match_id
        self.match: FoldedMatch | None = None
        self.inbox: list[Job] = []
        self.subscribers = Subscribers()
        self.fan_out = hub.fan_out
        self.used_micros = hub.clock.now()
        self.stored_seq = 0
        self._hub = hub
        self._shard, self._key = shard_of(match_id), log_key(match_id)
        self._id = match_id.encode()
        self.lane = hub.lane_of(self._shard)
        self._turn: Turn | None = None
        self._stored_mark = b""
        self._released_seq = 0
        self._deferred: list[Job] = []
        self._held: list[Staged] = []
        self._is_behind = False
        self._is_stalled = False
        """A full Redis refused its turn. Timers and bots wait, so that reads can be confirmed."""
        self._due: int | None = None
        self._indexed_due: int | None = _UNKNOWN
        self.alarm = Alarm(hub.clock, self.refresh)
        self._bots = BotSeats()
        self._allowances: dict[int, int] = {}

    @property
    def is_idle(self) -> bool:
        return not (self.inbox or self.subscribers or self._deferred or self._turn)

    @property
    def has_callers(self) -> bool:
        return bool(self.inbox or self._deferred or (self._turn and self._turn.jobs))

    @property
    def is_closed(self) -> bool:
        return self.match is not None and self.match.table.status == match_pb2.MATCH_STATUS_CLOSED

    @property
    def seq(self) -> int:
        return self.match.seq if self.match else 0

    def submit(self, job: Job) -> None:
        self.used_micros = job.arrived_micros = self._hub.clock.now()
        self.inbox.append(job)
        self.lane.schedule(self)

    def refresh(self, *, reindex: bool = False) -> None:
        """Take a turn with no job: catch up with Redis, and do whatever is due."""
        if reindex:
            self._indexed_due = _UNKNOWN
        self.lane.schedule(self)

    def charge(self, seat: int, time_micros: int) -> None:
        """Count a move against its seat's rate. A second's worth may come at once."""
        per_second = self._hub.settings.max_actions_per_second
        arrived = self._hub.clock.monotonic_at(time_micros)
        spent_until = max(self._allowances.get(seat, 0), arrived) + 1_000_000 // per_second
        if spent_until > arrived + 1_000_000:
            raise rate_limited(per_second)
        self._allowances[seat] = spent_until

    # Deciding

    def begin_turn(self) -> None:
        """Decide all that is waiting."""
        if self._is_behind:
            self._turn = Turn(self, [])
            return
        jobs = self._deferred + self.inbox if self._deferred else self.inbox
        self._turn = turn = Turn(self, jobs)
        turn.deferred, self._deferred = self._deferred, []
        fresh, self.inbox = self.inbox, []
        now = self._hub.clock.now()
        is_stalled = self._is_stalled and self.lane.is_full
        for job in fresh:
            if job.is_command or not is_stalled:
                self._advance(turn, job.arrived_micros)
            self._run(turn, job)
        if is_stalled and self.seq == self.stored_seq:
            # Their window can't close until Redis has room.
            turn.effects += (partial(job.fail, store_full()) for job in turn.deferred)
            turn.deferred = []
        else:
            self._advance(turn, now)
            if self.match and self.match.table.has_bots and self._bots.play(turn, now):
                self._advance(turn, now)

    def stage_turn(self) -> Append:
        """Make the turn's last updates, and say what Redis must store or confirm."""
        assert self._turn is not None
        if self._is_behind:
            return self._append(KEEP_DEADLINE)
        self._turn.stage_last_move()
        self._due = self._next_due()
        due = KEEP_DEADLINE if self._due == self._indexed_due else appends.deadline(self._due)
        return self._append(due)

    def _append(self, due: bytes) -> Append:
        match, head = self.match, self.stored_seq
        entries, note, listing, summary = [], b"", b"", b""
        needs_room = False
        if match is not None and match.seq > head:
            entries = match.entries_after(head)
            note = appends.note(match, self._released_seq, self._id)
            # Only a closed match can be deleted, so a full Redis must let one end and close.
            needs_room = match.table.outcome is None or not head
            if match.table.roster_seq > head:
                listing, summary = appends.summary(match)
        shard, key, mark = self._shard, self._key, self._stored_mark
        return Append(
            shard, key, head, entries, mark, self._id, due, note, listing, summary, needs_room
        )

    def _advance(self, turn: Turn, time_micros: int) -> None:
        turn.run_timers(time_micros)
        if turn.deferred and not self._has_open_window():
            waiting, turn.deferred = turn.deferred, []
            for job in waiting:
                self._run(turn, job)

    def _has_open_window(self) -> bool:
        return self.match is not None and self.match.table.window is not None

    def _run(self, turn: Turn, job: Job) -> None:
        if not job.is_command and self._has_open_window():
            turn.deferred.append(job)
            return
        turn.stage_last_move()
        try:
            job.run(turn)
        except DamagedLog:
            raise
        except MatchError as error:
            if isinstance(error, GameFault):
                turn.note_fault(error)
            turn.effects.append(partial(job.fail, _bare(error)))

    def _next_due(self) -> int | None:
        match = self.match
        if match is None:
            return None
        if self.is_closed:
            return self._hub.expiry_of(match)
        due = next_due(match)
        if match.table.has_bots and (move := self._bots.plan(match)):
            return move.due_micros if due is None else min(due, move.due_micros)
        return due

    # After Redis has answered

    def end_turn(self, reply: Reply) -> None:
        if reply == "written":
            self._commit()
        elif reply == "diverged":
            self._start_again()
        elif reply == "damaged":
            raise DamagedLog(self.stored_seq + 1, "Redis won't take it, as entries were deleted")
        else:
            self._catch_up(reply)

    def _commit(self) -> None:
        turn, self._turn = self._turn, None
        assert turn is not None
        if self._is_behind:
            self._is_behind = False
            self.lane.schedule(self)
            return
        self._deferred, self._indexed_due = turn.deferred, self._due
        if self._is_stalled:
            is_overdue = self._due is not None and self._due <= self._hub.clock.now()
            self._is_stalled = self.lane.is_full and is_overdue and self.seq == self.stored_seq
        self._release(turn)
        if self.match is None:
            self._hub.forget_if_idle(self)
        elif self.is_closed:
            self._hub.delete_if_expired(self.match)
        else:
            # The upkeep wakes a stalled match once there is room.
            self.alarm.set(None if self._is_stalled else self._due)

    def _release(self, turn: Turn) -> None:
        match, messages = self.match, turn.messages
        if match is not None:
            self.stored_seq, self._stored_mark = match.seq, match.mark
            self._released_seq = released = match.released_seq
            match.checkpoint()
            if self._held or released < match.seq:
                messages = self._held + messages
                self._held = [message for message in messages if message[0] > released]
                messages = [message for message in messages if message[0] <= released]
        for prepare in turn.preparations:
            prepare()
        for _, recipient, next_up in messages:
            recipient.deliver(next_up)
        for effect in turn.effects:
            effect()

    def _undo(self) -> list[Job]:
        """Go back to what is stored, and give the jobs that were taken on."""
        turn, self._turn = self._turn, None
        if turn is None:
            return []
        for subscriber in turn.subscribed:
            self.subscribers.discard(subscriber)
        if not self.stored_seq:
            self.match = None
        elif self.match is not None and self.match.seq > self.stored_seq:
            self.match.rewind(self.stored_seq)
        return turn.jobs

    def _catch_up(self, entries: list[Entry]) -> None:
        self.inbox[:0] = self._undo()
        turn = Turn(self, [])
        for entry in entries:
            if self.match is None:
                self.match = FoldedMatch.load([entry])
            else:
                self.match.fold(entry)
            turn.publish()
        self._release(turn)
        self._indexed_due = _UNKNOWN
        self._is_behind = len(entries) >= PAGE
        due = None if self._is_behind else self._next_due()
        if self._is_behind or self.inbox or self._deferred:
            self.lane.schedule(self)
        self.alarm.set(due)

    def _start_again(self) -> None:
        log.warning(
            "A log no longer has the events that this server read: it was deleted, or Redis has"
            " lost its tail.",
            extra={"match_id": self.match_id, "seq": self.stored_seq},
        )
        self.inbox[:0] = self._undo()
        self._forget_log(
            MatchError(
                errors_pb2.ERROR_REASON_STORE_UNAVAILABLE,
                "The match's log has changed under the server. Resume from your cursor.",
            )
        )
        self.lane.schedule(self)

    def fail_turn(self, error: MatchError) -> None:
        """Redis gave no answer, or refused. If the append did land, the next turn finds it."""
        jobs = self._undo()
        if error.reason == errors_pb2.ERROR_REASON_STORE_FULL:
            self._is_stalled = True
            self.inbox[:0] = [job for job in jobs if not job.is_command]
            jobs = [job for job in jobs if job.is_command]
            self.lane.schedule(self)
        elif self._is_behind:
            jobs, self.inbox = jobs + self.inbox, []
        for job in jobs:
            job.fail(_bare(error))
        self._indexed_due = _UNKNOWN
        if self.subscribers:
            self.alarm.set(self._hub.clock.now() + _RETRY_MICROS)

    def give_up(self, cause: Exception) -> None:
        """Fail all of this match's callers, and leave the other matches alone."""
        error = as_match_error(cause, self.match_id)
        turn, self._turn = self._turn, None
        jobs = [*(turn.jobs if turn else ()), *self._deferred, *self.inbox]
        self._deferred, self.inbox = [], []
        for job in jobs:
            job.fail(error)
        self._forget_log(error)
        self._hub.forget_if_idle(self)

    def _forget_log(self, error: MatchError) -> None:
        for subscriber in list(self.subscribers):
            subscriber.abandon(error)
        self.match, self._held, self._is_behind = None, [], False
        self.stored_seq, self._stored_mark, self._released_seq = 0, b"", 0
        self._indexed_due = _UNKNOWN
