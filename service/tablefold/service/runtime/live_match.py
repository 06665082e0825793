"""One match in memory: deciding its jobs, and the fate of each transaction."""

import asyncio
import logging
import secrets
from collections.abc import Callable, Iterable
from functools import partial
from time import perf_counter

from tablefold.api.v1 import errors_pb2
from tablefold.engine import Entry, MatchError
from tablefold.engine.match import Match, Role, abandonment
from tablefold.engine.rules.errors import DamagedLog
from tablefold.service.rates import Allowances
from tablefold.service.runtime.alarm import Alarm
from tablefold.service.runtime.appends import Appends, deadline
from tablefold.service.runtime.batcher import Batcher
from tablefold.service.runtime.bots import Bots
from tablefold.service.runtime.inbox import Inbox
from tablefold.service.runtime.jobs import Claimed, Job
from tablefold.service.runtime.loading import load, load_archived
from tablefold.service.runtime.surroundings import Surroundings
from tablefold.service.runtime.transaction import Transaction
from tablefold.service.scheduler import Steps
from tablefold.service.statuses import as_match_error
from tablefold.service.store.failures import STORE_FAILURES, store_full, unavailable
from tablefold.service.store.logs import KEEP_DEADLINE, MISSED_IN_A_REPLY, Append, Reply
from tablefold.service.streams.subscriber import Subscriber
from tablefold.service.streams.subscribers import Subscribers

log = logging.getLogger(__name__)

_UNKNOWN = -1
_RETRY_MICROS = 250_000


class LiveMatch:
    def __init__(
        self,
        match_id: str,
        around: Surroundings,
        batcher: Batcher,
        archive_batcher: Batcher,
        on_settled: Callable[["LiveMatch"], None],
    ) -> None:
        """`on_settled` is called whenever it may have become idle, or has closed."""
        self.match_id, self.batcher = match_id, batcher
        self._redis_batcher, self._archive_batcher = batcher, archive_batcher
        self.match: Match | None = None
        """None until a stored event of it has been read or written."""
        self._allowances = Allowances(around.rates)
        self._around, self._on_settled = around, on_settled
        self._subscribers = Subscribers(match_id, around.scheduler, around.settings.max_queue_bytes)
        self._inbox, self._bots = Inbox(), Bots()
        self._appends = Appends(match_id, has_archive=around.archive is not None)
        self._alarm = Alarm(around.clock, self._ring)
        self._transaction: Transaction | None = None
        self._loading: asyncio.Task[None] | None = None
        self._is_crowded = False
        """Its last transaction ran out of time, so it has no claim to go ahead of other matches."""
        self._is_stalled = False
        """A full Redis refused its append. Timers and bots wait, so that reads can be confirmed."""
        self._outages = batcher.outages
        self._is_held = False
        """There may be an outage that isn't recorded yet, so nothing is done unasked."""
        self._is_looking = False
        """The transaction in flight only asks Redis for the log, as the archive may have it."""
        self._is_not_archived = False
        self._may_be_abandoned = bool(around.settings.abandon_seconds)
        self._now = 0
        """When the transaction in flight began."""
        self._due: int | None = None
        self._indexed_due: int | None = _UNKNOWN

    @property
    def is_watched(self) -> bool:
        return bool(self._subscribers.groups)

    @property
    def has_callers(self) -> bool:
        return bool(self._inbox)

    @property
    def is_idle(self) -> bool:
        return not (self.is_watched or self._inbox or self._transaction or self._loading)

    def submit(self, job: Job) -> None:
        job.arrived_micros = self._around.clock.now()
        self._inbox.add(job)
        self.refresh(is_urgent=job.is_urgent)

    def submit_read(self, job: Job, token_hash: bytes) -> None:
        """All who have no token of the match's count as one caller."""
        is_known = self.match is not None and self.match.role_of(token_hash) != Role()
        caller, around = token_hash if is_known else b"", self._around
        self._allowances.charge(around.rates.reads, caller, around.clock.now())
        self.submit(job)

    def refresh(self, *, is_urgent: bool = False, reindex: bool = False) -> None:
        """Have a transaction, even with no job: to catch up with Redis, and do whatever is due."""
        if reindex:
            self._indexed_due = _UNKNOWN
        if self._loading is None:
            goes_first = is_urgent and self.match is not None and not self._is_crowded
            self.batcher.schedule(self, is_urgent=goes_first)

    def unsubscribe(self, subscriber: Subscriber) -> None:
        self._subscribers.discard(subscriber)
        if not self.is_watched:
            self._on_settled(self)

    def stop(self) -> None:
        """It leaves memory. Its deadline stays in Redis's index, from which it is brought back."""
        self.batcher.cancel(self)
        self._alarm.stop()
        self._bots.stop()
        if self._loading is not None:
            self._loading.cancel()

    def _ring(self) -> None:
        self.refresh(is_urgent=bool(self.match and self.match.is_due(self._around.clock.now())))

    # Deciding

    def begin(self, until: float) -> None:
        """Decide what is waiting, in the order of time, until the match's time is up."""
        match, inbox = self.match, self._inbox
        transaction = Transaction(self.match_id, match, self._subscribers, self._allowances)
        self._transaction, self._is_crowded = transaction, False
        self._now = now = self._around.clock.now()
        outages, self._is_held = self._outages, False
        is_sure = perf_counter() < outages.sure_until
        if match and (not is_sure or match.last_event_micros < outages.last_end_micros):
            self._heed_outages(transaction, now, is_sure=is_sure)
            if self._is_held and not outages.is_halted:
                return
        if match is None and self._around.archive is not None:
            self._is_looking, self._is_not_archived = not self._is_not_archived, False
            if self._is_looking:
                return
        is_stalled = self._is_held or (self._is_stalled and self.batcher.health.is_full)
        while True:
            job = inbox.first(match)
            # No time passes beyond a command that has arrived, until it has been decided.
            time_micros = now if job is None else inbox.horizon(now)
            may_write = not is_stalled or self._writes_though_stalled(match, job)
            if not (match and may_write and self._act_unasked(transaction, match, time_micros)):
                if job is None:
                    return
                inbox.take(job)
                self._run(job, transaction)
                match = transaction.found
            if perf_counter() > until:
                self._is_crowded = True
                return

    def _heed_outages(self, transaction: Transaction, now: int, *, is_sure: bool) -> None:
        """Log those that stopped its clocks, or hold it until they are known."""
        match, outages = transaction.match, self._outages
        if not match.stops_for_outages or self._next_due(match, now) is None:
            return
        # A full Redis lets a match end and close, but would refuse a read that came with an event.
        if is_sure or (outages.is_halted and self._inbox.has_commands):
            for outage in outages.since(match.last_event_micros, now):
                transaction.log_outage(outage)
        if not (is_sure or (outages.is_halted and match.has_outcome)):
            self._is_held = True
            outages.held.add(self.match_id)

    def prepare(self) -> Append:
        """What Redis must store or confirm."""
        assert self._transaction is not None
        self._transaction.prepare()
        match = self._transaction.found
        self._due = due = None if match is None else self._next_due(match, self._now)
        append = self._appends.of(
            match, KEEP_DEADLINE if due == self._indexed_due else deadline(due)
        )
        if self._transaction.must_list:
            self._appends.add_listing(append, self._transaction.match)
        return append

    def _writes_though_stalled(self, match: Match | None, job: Job | None) -> bool:
        """A command is tried, and so is what follows from it."""
        if job is not None:
            return job.is_command
        if match is not None and match.seq == match.stored_seq and match.has_open_window:
            # It can't close until Redis is back, and has room.
            is_full = self.batcher.health.is_full
            _fail_all(self._inbox.withdraw_waiting(), store_full() if is_full else unavailable())
        return match is not None and match.seq > match.stored_seq

    def _run(self, job: Job, transaction: Transaction) -> None:
        try:
            job.run(transaction)
        except Claimed:
            self._inbox.await_window(job)
        except DamagedLog:
            raise
        except MatchError as error:
            transaction.on_commit(partial(job.fail, as_match_error(error, self.match_id)))

    def _act_unasked(self, transaction: Transaction, match: Match, now: int) -> bool:
        """Do what is due: a deadline, a bot's move, or the end of a match that all have left."""
        if match.is_due(now):
            transaction.pass_time(now)
            return True
        if match.has_bots and self._bots.play(transaction, now):
            return True
        due = self._around.abandoned_micros(match) if self._may_be_abandoned else None
        if due is None or due > now:
            return False
        transaction.decide(0, abandonment(secrets.token_hex(8)), now)
        return True

    def _next_due(self, match: Match, now: int) -> int | None:
        due = match.due_micros
        if due is None and match.is_closed:
            return self._around.expiry_micros(match)
        if not (match.has_bots or self._may_be_abandoned):
            return due
        for other in (self._bots.due_micros(match, now), self._around.abandoned_micros(match)):
            if other is not None and (due is None or other < due):
                due = other
        return due

    # After Redis has answered

    def finish(self, reply: Reply) -> None:
        if reply == "written" and not self._is_looking:
            self._commit()
            return
        self._inbox.put_back(self._roll_back())
        if self.match is not None and isinstance(reply, list) and len(reply) < MISSED_IN_A_REPLY:
            for _ in self._fold(reply):
                pass
            self._carry_on(is_urgent=True)
        else:
            self.batcher.cancel(self)
            self._loading = asyncio.create_task(self._load(reply))

    def _commit(self) -> None:
        transaction = self._transaction
        assert transaction is not None
        self.match = match = transaction.found
        self._indexed_due = self._due
        if self._is_stalled and match is not None:
            is_overdue = self._due is not None and self._due <= self._around.clock.now()
            wrote = match.seq > match.stored_seq
            self._is_stalled = self.batcher.health.is_full and is_overdue and not wrote
        transaction.commit()
        self._inbox.finish()
        self._transaction = None
        self._carry_on(is_urgent=False)

    def _carry_on(self, *, is_urgent: bool) -> None:
        match = self.match
        awaits_pulse = self._is_held and not self._outages.is_halted
        if self._inbox.has_work(match) and not awaits_pulse:
            self.refresh(is_urgent=is_urgent)
        else:
            self._is_crowded = False
        if match is not None and not match.is_closed:
            if match.has_bots:
                self._bots.think(match, self._around, self.refresh)
            # The sweeper wakes a stalled match once there is room, and a held one at the pulse.
            self._alarm.set(None if self._is_stalled or self._is_held else self._due)
            if self._subscribers.groups:
                return
        self._on_settled(self)

    def _roll_back(self) -> list[Job]:
        """Go back to what is stored, and give the jobs that had been begun."""
        transaction, self._transaction, self._is_looking = self._transaction, None, False
        if transaction is not None:
            transaction.roll_back()
        self._indexed_due = _UNKNOWN
        return self._inbox.withdraw_begun()

    def _fold(self, entries: list[Entry]) -> Steps[None]:
        for entry in entries:
            transaction = Transaction(
                self.match_id, self.match, self._subscribers, self._allowances
            )
            transaction.fold(entry)
            self.match = transaction.match
            transaction.commit()
            yield None
        if self.match is not None:
            self._due = self._next_due(self.match, self._around.clock.now())

    async def _load(self, reply: Reply) -> None:
        try:
            if self.batcher is self._archive_batcher:
                self._start_again()
            elif reply == "written" or not await load(self._around, reply, self._head, self._fold):
                await self._turn_to_archive()
            elif self.match is not None and self.match.stops_for_outages and self._due is not None:
                await self._outages.confirm(self._around.pulses, self.batcher.shards[0])
        except Exception as error:
            self._loading = None
            if isinstance(error, MatchError) and error.reason in STORE_FAILURES:
                _fail_all(self._inbox.withdraw_all(), as_match_error(error))
                self._retry_for_subscribers()
            else:
                self.give_up(error)
        else:
            self._loading = None
            # Whatever was stored, or asked for, while it folded is found by a transaction.
            self.refresh(is_urgent=self.is_watched)

    async def _turn_to_archive(self) -> None:
        """Redis is asked first: the archive has a match before Redis lets go of it."""
        if await load_archived(self._around, self.match_id, lambda: self.match, self._fold):
            self.batcher = self._archive_batcher
        elif self.match is None:
            self._is_not_archived = True
        else:
            self._start_again()

    def _head(self) -> Append:
        return self._appends.of(self.match, KEEP_DEADLINE)

    def _start_again(self) -> None:
        log.warning(
            "A log no longer has the events that this server read: it was deleted, or Redis has"
            " lost its tail.",
            extra={"match_id": self.match_id, "seq": self.match and self.match.stored_seq},
        )
        self.match, self.batcher = None, self._redis_batcher
        self._subscribers.fail_all(
            MatchError(
                errors_pb2.ERROR_REASON_STORE_UNAVAILABLE,
                "The match's log has changed under the server. Resume from your cursor.",
            )
        )

    def fail(self, error: MatchError) -> None:
        """Redis gave no answer, or refused. If the append did land, the next one finds it."""
        waiting = self._inbox.withdraw_all() if self._is_looking else []
        jobs = self._roll_back() + waiting
        has_open_window = bool(self.match and self.match.has_open_window)
        is_full = error.reason == errors_pb2.ERROR_REASON_STORE_FULL
        if is_full:
            self._is_stalled = True
            self._inbox.put_back([job for job in jobs if not job.is_command])
            jobs = [job for job in jobs if job.is_command]
        elif has_open_window:
            jobs += self._inbox.withdraw_waiting()
        _fail_all(jobs, as_match_error(error))
        if is_full or self._inbox:
            self.refresh()
        self._retry_for_subscribers()

    def _retry_for_subscribers(self) -> None:
        if self.is_watched:
            self._alarm.set(self._around.clock.now() + _RETRY_MICROS)
        self._on_settled(self)

    def give_up(self, cause: Exception) -> None:
        """Fail all of this match's callers, and leave the other matches alone."""
        error = as_match_error(cause, self.match_id)
        self.match = self._transaction = None
        self.batcher.cancel(self)
        self.batcher, self._is_looking = self._redis_batcher, False
        self._indexed_due = _UNKNOWN
        _fail_all(self._inbox.withdraw_all(), error)
        self._subscribers.fail_all(error)
        self._on_settled(self)


def _fail_all(jobs: Iterable[Job], error: MatchError) -> None:
    for job in jobs:
        job.fail(error)
