"""The jobs that wait for one match, and the order in which they are taken."""

from collections import deque
from operator import attrgetter

from tablefold.engine.match import Match
from tablefold.service.runtime.jobs import Job
from tablefold.service.statuses import server_full

_MOST_JOBS = 20_000
# A command waits behind no more reads than this, and a transaction answers no more.
_READS_IN_A_TRANSACTION = 16


class Inbox:
    __slots__ = ("_claimed", "_commands", "_reads", "_reads_ahead", "_reads_taken", "_taken")

    def __init__(self) -> None:
        self._commands: deque[Job] = deque()
        self._reads: deque[Job] = deque()
        self._claimed: list[Job] = []
        """Commands that wait for their window to close."""
        self._taken: dict[Job, None] = {}
        """Those of the transaction in flight."""
        self._reads_taken = 0
        self._reads_ahead = 0
        """Those that have been taken while the first command waited."""

    def __len__(self) -> int:
        return len(self._commands) + len(self._reads) + len(self._claimed) + len(self._taken)

    def add(self, job: Job) -> None:
        # With none waiting, there is at most a transaction's worth, and no need to count.
        if (self._commands or self._reads) and len(self) >= _MOST_JOBS:
            raise server_full(f"{_MOST_JOBS:,} requests waiting for one match")
        (self._commands if job.is_command else self._reads).append(job)

    def first(self, match: Match | None) -> Job | None:
        """The job to run next: the earliest, but for reads that must wait."""
        commands, reads = self._commands, self._reads
        if not (reads or self._claimed) or (match is not None and match.has_open_window):
            return commands[0] if commands else None
        if self._claimed:
            commands.extendleft(reversed(self._claimed))
            self._claimed = []
        if reads and self._reads_taken < _READS_IN_A_TRANSACTION:
            if not commands:
                return reads[0]
            is_earliest = reads[0].arrived_micros <= commands[0].arrived_micros
            if is_earliest and self._reads_ahead < _READS_IN_A_TRANSACTION:
                return reads[0]
        return commands[0] if commands else None

    @property
    def has_commands(self) -> bool:
        return bool(self._commands)

    def horizon(self, now: int) -> int:
        """When the first command that waits arrived, or else now."""
        return self._commands[0].arrived_micros if self._commands else now

    def take(self, first: Job) -> None:
        if first.is_command:
            self._commands.popleft()
            self._reads_ahead = 0
        else:
            self._reads.popleft()
            self._reads_taken += 1
            self._reads_ahead += bool(self._commands)
        self._taken[first] = None

    def await_window(self, job: Job) -> None:
        del self._taken[job]
        self._claimed.append(job)

    def has_work(self, match: Match | None) -> bool:
        if self._commands or not (self._reads or self._claimed):
            return bool(self._commands)
        return match is None or not match.has_open_window

    def finish(self) -> None:
        """The transaction has committed."""
        self._taken.clear()
        self._reads_taken = 0

    def withdraw_begun(self) -> list[Job]:
        """Take out those that a rolled-back transaction ran, or whose claims it may have made."""
        begun = sorted([*self._claimed, *self._taken], key=attrgetter("arrived_micros"))
        self._claimed = []
        self.finish()
        return begun

    def put_back(self, jobs: list[Job]) -> None:
        for job in reversed(jobs):
            (self._commands if job.is_command else self._reads).appendleft(job)

    def withdraw_waiting(self) -> list[Job]:
        """Take out those that wait for an open window to close."""
        jobs, self._claimed = [*self._claimed, *self._reads], []
        self._reads.clear()
        return jobs

    def withdraw_all(self) -> list[Job]:
        jobs = [*self.withdraw_begun(), *self._commands, *self.withdraw_waiting()]
        self._commands.clear()
        return jobs
