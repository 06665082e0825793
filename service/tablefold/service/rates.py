"""How often something may be asked for."""

from collections.abc import Hashable
from typing import NamedTuple

from tablefold.api.v1 import errors_pb2
from tablefold.engine import MatchError
from tablefold.service.clock import Clock
from tablefold.service.settings import Settings


class Rate(NamedTuple):
    """A whole period's worth may come at once."""

    most: int
    period_micros: int
    rule: str


class Rates:
    """A server's."""

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self.clock = clock
        moves, reads = settings.max_actions_per_second, settings.max_reads_per_second
        joins = settings.max_joins_per_minute
        self.moves = Rate(moves, 1_000_000, f"A seat may send {moves} moves a second.")
        self.checks = Rate(moves, 1_000_000, f"A seat may check {moves} moves a second.")
        self.reads = Rate(reads, 1_000_000, f"A caller may make {reads} such reads a second.")
        self.joins = Rate(joins, 60_000_000, f"A match takes {joins} joins a minute.")
        creates = settings.max_creates_per_hour
        self.creates = Rate(
            creates, 3_600_000_000, f"A player may ask for {creates} matches an hour."
        )
        self.lists = Rate(20, 1_000_000, "A player may ask for 20 lists a second.")
        self.tickets = Rate(
            60, 60_000_000, "A player may join or leave the queue 60 times a minute."
        )
        self.guests = Rate(6000, 60_000_000, "A server signs in 6,000 guests a minute.")


class Allowances:
    """What each of one match's callers has used."""

    __slots__ = ("_spent_until", "rates")

    def __init__(self, rates: Rates) -> None:
        self.rates = rates
        self._spent_until: dict[Hashable, int] = {}

    def charge(self, rate: Rate, caller: Hashable, time_micros: int) -> None:
        """A caller is only ever charged at one rate."""
        most, period, rule = rate
        arrived = self.rates.clock.monotonic_at(time_micros)
        spent_until = max(self._spent_until.get(caller, 0), arrived) + period // most
        if spent_until > arrived + period:
            raise MatchError(
                errors_pb2.ERROR_REASON_RATE_LIMITED, f"{rule} Wait a moment, and send it again."
            )
        self._spent_until[caller] = spent_until

    def refund(self, rate: Rate, caller: Hashable) -> None:
        self._spent_until[caller] -= rate.period_micros // rate.most


class SharedAllowances(Allowances):
    """What a whole server's callers have used. Those who owe nothing are forgotten."""

    __slots__ = ("_tidy_at",)

    def __init__(self, rates: Rates) -> None:
        super().__init__(rates)
        self._tidy_at = 0

    def charge_now(self, rate: Rate, caller: Hashable = None) -> None:
        now = self.rates.clock.now()
        if len(self._spent_until) >= self._tidy_at:
            moment = self.rates.clock.monotonic_at(now)
            self._spent_until = {k: end for k, end in self._spent_until.items() if end > moment}
            self._tidy_at = 2 * len(self._spent_until) + 100
        self.charge(rate, (rate.rule, caller), now)

    def refund_now(self, rate: Rate, caller: Hashable = None) -> None:
        if (rate.rule, caller) in self._spent_until:
            self.refund(rate, (rate.rule, caller))
