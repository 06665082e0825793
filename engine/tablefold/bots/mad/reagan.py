"""When to spend the Reagan card."""

from collections.abc import Sequence

from tablefold.api.mad.v1 import mad_pb2 as pb

# It is kept for a hit that is fatal, or at least this large.
WORTH_A_REAGAN = 4


def nuke_to_destroy(own: pb.SeatView, volley: Sequence[pb.NukeView]) -> int | None:
    """Of some nukes that are about to hit it, oldest first. None if it would fall regardless."""
    if not (volley and own.has_reagan):
        return None

    def damage(without: int) -> int:
        hits = [nuke.damage for nuke in volley if nuke.nuke != without]
        return sum(hits) - ((hits[0] + 1) // 2 if hits and own.has_shelter else 0)

    best = min((nuke.nuke for nuke in volley), key=damage)
    whole, left = damage(without=0), damage(without=best)
    is_worth_it = whole >= own.health or whole - left >= WORTH_A_REAGAN
    return best if is_worth_it and left < own.health else None
