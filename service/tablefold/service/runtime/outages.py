"""What a server knows of the stretches in which no server could take a move.

An outage is recorded only as it ends. So a server may let a match's time pass only while the last
pulse that it saw is too recent for an outage to have followed it.
"""

from time import perf_counter

from tablefold.service.clock import Clock
from tablefold.service.store.pulses import Outage, Pulse, Pulses

SHORTEST_OUTAGE_SECONDS = 1
"""As in pulse.lua."""
_SHORTEST_OUTAGE_MICROS = SHORTEST_OUTAGE_SECONDS * 1_000_000
_BEAT_MICROS = 500_000
# A command that comes just before the pulse which ends an outage shows that it was already over.
_SHORTEST_LOGGED_MICROS = 250_000
# A server that has only been busy for less than this still takes the moves that came meanwhile.
_LONGEST_STALL_SECONDS = 2


class Outages:
    """Those of one batcher's shards."""

    def __init__(self) -> None:
        self.last_end_micros = 0
        self.sure_until = 0.0
        """Until this `perf_counter`, no outage can have ended that isn't known."""
        self.held: set[str] = set()
        """The matches whose time can't pass until more is known."""
        self._known: list[Outage] = []
        self._pulse_micros = 0
        self._beat_at: float | None = None
        """When its last pulse was sent, if nothing has gone wrong since."""
        self._is_serving = self._is_store_unfit = False

    @property
    def is_halted(self) -> bool:
        """This server can't take a move, so no pulse of its own is about to make it sure."""
        return self._is_store_unfit or not self._is_serving

    @property
    def awaits_pulse(self) -> bool:
        return not self.is_halted and perf_counter() >= self.sure_until

    def since(self, time_micros: int, now: int) -> list[Outage]:
        """Those to log in a match whose last event is of that time, with any that is under way."""
        outages, latest = list(self._known), now + _SHORTEST_OUTAGE_MICROS
        if self.is_halted and now - self._pulse_micros > _SHORTEST_OUTAGE_MICROS:
            outages.append(Outage(self._pulse_micros, now))
        later = []
        for outage in outages:
            # One that lies ahead is from before Redis's clock went back.
            if time_micros + _SHORTEST_LOGGED_MICROS < outage.until_micros <= latest:
                later.append(outage)
                time_micros = outage.until_micros
        return later

    def set_serving(self, is_serving: bool) -> None:
        self._is_serving = is_serving
        self.doubt()

    def doubt(self) -> None:
        """There may have been an outage since the last pulse."""
        self.sure_until, self._beat_at = 0.0, None

    def note_unfit_store(self) -> bool:
        """Redis is away. Gives whether that is news."""
        self.doubt()
        was_unfit, self._is_store_unfit = self._is_store_unfit, True
        return not was_unfit

    def note_store_is_back(self) -> None:
        """Others may have reached it all along, which only the next pulse can tell."""
        self._is_store_unfit = False

    async def keep_up(self, pulses: Pulses, shard: int, clock: Clock, *, is_full: bool) -> None:
        """Leave a pulse if one is due, or only read it if this server can't take moves."""
        now, sent, known = clock.now(), perf_counter(), self.last_end_micros
        if is_full or not self._is_serving:
            self.doubt()
            self._learn(await pulses.read(shard, known_micros=known))
            self._is_store_unfit = is_full
            return
        is_recent = sent < self.sure_until - _BEAT_MICROS / 1e6
        if is_recent and now - self._pulse_micros < _BEAT_MICROS:
            return
        is_unbroken = self._beat_at is not None and sent - self._beat_at < _LONGEST_STALL_SECONDS
        seen, self._beat_at = self._pulse_micros if is_unbroken else 0, sent
        self._learn(await pulses.beat(shard, now, seen_micros=seen, known_micros=known))
        self._is_store_unfit = False
        if self._beat_at is not None:
            age = max(0, now - self._pulse_micros) / 1e6
            self.sure_until = sent + SHORTEST_OUTAGE_SECONDS - age

    async def confirm(self, pulses: Pulses, shard: int) -> None:
        """A log that was just loaded may be from a Redis that restarted between two pulses."""
        seen = self._pulse_micros
        pulse = await pulses.read(shard, known_micros=self.last_end_micros)
        if pulse.last_micros < seen or pulse.outages is not None:
            self.sure_until = 0.0

    def _learn(self, pulse: Pulse) -> None:
        self._pulse_micros = pulse.last_micros
        if pulse.outages is not None:
            self._known = pulse.outages
            self.last_end_micros = max((each.until_micros for each in self._known), default=0)
