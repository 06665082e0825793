"""How a match ended, and who ranks where."""

from collections.abc import Collection, Mapping

from tablefold.api.v1.match_pb2 import Outcome, Standing


def rank(
    reason: str,
    text: str,
    scores: Mapping[int, int],
    *,
    resigned: Collection[int],
    merit: Mapping[int, tuple[int, ...]] | None = None,
) -> Outcome:
    """Rank seats by score, or by `merit` if given, highest first.

    Equal seats share a rank, and all who resigned share the last.
    """

    def worth(seat: int) -> tuple[int, ...]:
        if seat in resigned:
            return (0,)
        return (1, scores[seat]) if merit is None else (1, *merit[seat])

    standings = [
        Standing(seat=seat, rank=1 + sum(worth(o) > worth(seat) for o in scores), score=score)
        for seat, score in sorted(scores.items())
    ]
    return Outcome(reason=reason, text=text, standings=standings)
