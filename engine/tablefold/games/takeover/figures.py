"""What a playtest counts: battles, coups and treaties, the piles, and what a coup is worth."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from google.protobuf.message import Message

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.engine import Figure, Outcome


def figures(facts: Sequence[Message], outcome: Outcome) -> Iterator[Figure]:
    captures = [fact for fact in facts if isinstance(fact, pb.BattleCaptured)]
    coups = [fact.seat for fact in captures if fact.coup]
    yield Figure("In a match", "battles", len(captures) - len(coups))
    yield Figure("In a match", "coups", len(coups))
    yield Figure("In a match", "treaties", sum(isinstance(f, pb.TreatySigned) for f in facts))
    for fact, taken in pairwise(facts):
        if isinstance(fact, pb.BattleCaptured) and not fact.coup:
            assert isinstance(taken, pb.CardsMoved)
            yield Figure("Captures", "cards taken", taken.count)
            yield Figure("Captures", "of three cards or fewer", taken.count <= 3)
    for standing in outcome.standings:
        yield Figure("Wins, by coups won", str(coups.count(standing.seat)), standing.rank == 1)
