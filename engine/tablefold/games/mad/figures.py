"""What a playtest counts: how countries fare, and what stops nukes."""

from collections.abc import Iterator, Sequence

from google.protobuf.message import Message

from tablefold.api.mad.v1 import mad_pb2 as pb
from tablefold.engine import Figure, Outcome
from tablefold.games.mad.state import State
from tablefold.games.mad.text import CARD_NAMES, COUNTRY_NAMES

_FATES = {
    pb.FATE_HIT: "hit",
    pb.FATE_SHOT_DOWN: "shot down",
    pb.FATE_REAGAN: "Reagan card",
    pb.FATE_NO_TARGET: "no target left",
}
_COUNTED = {
    pb.NukeLaunched: "nukes fired",
    pb.DefenceUsed: "defences used",
    pb.ShelterBuilt: "Shelters",
    pb.EmpPlayed: "EMPs",
    pb.ReaganPlayed: "Reagan cards",
    pb.AllianceFormed: "alliances",
}


def figures(state: State, facts: Sequence[Message], outcome: Outcome) -> Iterator[Figure]:
    yield Figure("In a match", "turns", state.turns)
    for kind, label in _COUNTED.items():
        yield Figure("In a match", label, sum(type(fact) is kind for fact in facts))
    for standing in outcome.standings:
        if country := state.players[standing.seat].country:
            name = COUNTRY_NAMES[country].removeprefix("the ")
            yield Figure("First place, alone or shared, by country", name, standing.rank == 1)
    for fact in facts:
        match fact:
            case pb.DefenceRolled():
                yield Figure("Defence rolls that succeed", CARD_NAMES[fact.card], fact.success)
            case pb.NukeRemoved():
                for fate, label in _FATES.items():
                    yield Figure("How nukes leave the map", label, fact.fate == fate)
            case pb.CountryHit():
                label = "with a Shelter" if fact.sheltered else "without a Shelter"
                yield Figure("Damage of a hit", label, fact.damage)
