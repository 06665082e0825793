"""What a position at the end of a playout is worth to a seat, from 0 to 1."""

from collections.abc import Mapping

from tablefold.engine import Outcome


def worth_of_outcome(outcome: Outcome, players: int) -> dict[int, float]:
    """Half is for winning, and half for the margin, which says more in few playouts."""
    worth = dict.fromkeys(range(1, players + 1), 0.5)
    standings = sorted(outcome.standings, key=lambda each: each.rank)
    winners = sum(each.rank == 1 for each in standings)
    for ours in standings:
        rival = next((each for each in standings if each.seat != ours.seat), ours)
        # The ranks give the sign, as a low score may be the better one.
        gap = abs(ours.score - rival.score) or 1
        lead = gap * ((ours.rank < rival.rank) - (ours.rank > rival.rank))
        won = 1 / winners if ours.rank == 1 else 0
        worth[ours.seat] = (won + _eased(lead, ours.score, rival.score)) / 2
    return worth


def worth_of_appraisal(appraisal: Mapping[int, float]) -> dict[int, float]:
    """Each seat against the mean of the others."""
    total = 0.0
    # Not `sum`, whose rounding differs between versions of Python.
    for each in appraisal.values():
        total += each
    worth = {}
    for seat, ours in appraisal.items():
        theirs = (total - ours) / max(1, len(appraisal) - 1)
        worth[seat] = _eased(ours - theirs, ours, theirs)
    return worth


def _eased(lead: float, ours: float, theirs: float) -> float:
    """A lead of a quarter of the scores is half way from even to sure."""
    scale = 1 + (abs(ours) + abs(theirs)) / 8
    return (1 + lead / (abs(lead) + scale)) / 2
