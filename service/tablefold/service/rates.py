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
        self.reads = Rate(reads, 1_000_000, f"A caller may make {reads} such reads a second.")
        self.joins = Rate(joins, 60_000_000, f"A match takes {joins} joins a minute.")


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
