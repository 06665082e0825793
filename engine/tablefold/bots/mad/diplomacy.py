"""Whom to be allied with. It depends on the table alone, and not on who asked."""

from tablefold.bots.mad.forecast import Forecast

# Leads, in rounds of life.
WORTH_GANGING_UP_ON = 1.0
WORTH_A_BETRAYAL = 0.3


class Diplomacy:
    def __init__(self, seat: int, forecast: Forecast) -> None:
        self._seat, self._forecast = seat, forecast
        self._allies = forecast.living[seat].allies
        self._most_winners = (forecast.players + 1) // 2
        self._could_end = len(forecast.living) <= self._most_winners

    def wants(self, partner: int) -> bool:
        """A shared win unless it is ahead, and before that, help against a stronger foe."""
        if self._could_end:
            return self._lead() <= 0
        living, lasts = self._forecast.living, self._forecast.lasts
        if max(len(self._allies), len(living[partner].allies)) >= self._most_winners - 1:
            return False
        stronger = max(lasts[self._seat], lasts[partner]) + WORTH_GANGING_UP_ON
        foes = [foe for foe in self._foes_of(partner) if lasts[foe] >= stronger]
        return bool(foes) and not self._has_cheated(partner)

    def keeps(self, ally: int) -> bool:
        """Until it would win without them, or they leave the fighting to it."""
        return self._lead() < WORTH_A_BETRAYAL and (self._could_end or bool(self._foes_of(ally)))

    def _lead(self) -> float:
        """By how much it will outlast everyone else."""
        lasts = self._forecast.lasts
        return lasts[self._seat] - max(lasts[seat] for seat in lasts if seat != self._seat)

    def _foes_of(self, partner: int) -> list[int]:
        """The other countries at which it has nukes in flight."""
        others = (seat for seat in self._forecast.living if seat not in (self._seat, partner))
        return [seat for seat in others if self._forecast.fired(partner, seat)]

    def _has_cheated(self, partner: int) -> bool:
        """A bot remembers nothing, but the map shows who kept firing while the other held back."""
        fired = self._forecast.fired
        return fired(partner, self._seat) > fired(self._seat, partner) + 1
