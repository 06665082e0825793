"""The view for `ALL` hides nothing that a seat sees."""

from tablefold.engine import ALL, SPECTATOR, Chance
from tablefold.engine.present.position import view_for
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.testing.checker.laws.worlds import in_twin, twin_of
from tablefold.testing.checker.report import CheckFailed, Law, difference

_NEAR_WORLDS = 3


class _Nudged(Chance):
    """Draws as a `Chance` with the same key does, but for one draw."""

    def __init__(self, key: bytes, odd_draw: int) -> None:
        super().__init__(key)
        self._odd_draw = odd_draw

    def below(self, bound: int) -> int:
        is_odd = self.draws == self._odd_draw
        return (super().below(bound) + is_odd) % bound


def check_whole_view(real: FoldedMatch, chance: Chance) -> None:
    """Two worlds that look the same to `ALL` must look the same to each seat.

    Worlds that are one draw apart differ in few secrets, so a deck that is shown can't cover for a
    hand that isn't.
    """
    key = chance.below(2**64).to_bytes(8)
    plain = Chance(key)
    twin, worlds = twin_of(real, SPECTATOR, plain), [real]
    for _ in range(min(_NEAR_WORLDS, plain.draws)):
        worlds.append(twin_of(real, SPECTATOR, _Nudged(key, chance.below(plain.draws))))
    with in_twin(SPECTATOR):
        whole = view_for(twin, ALL)
        for world in (each for each in worlds if view_for(each, ALL) == whole):
            for seat in real.table.seats:
                if (ours := view_for(world, seat)) != (theirs := view_for(twin, seat)):
                    raise CheckFailed(
                        Law.WHOLE_VIEW,
                        f"The view for ALL hides something that seat {seat} sees. With the secrets"
                        f" resampled it stays the same, but that seat's view differs:\n"
                        f"{difference(ours, theirs)}",
                    )
