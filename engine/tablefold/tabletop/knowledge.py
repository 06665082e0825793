"""What viewers remember of hidden zones: which pieces are there, though not in what order.

Only resampling uses it. It may forget what a person could work out, but it never knows more.
"""

from collections import Counter
from collections.abc import Iterable

from tablefold.api.tabletop.v1 import tabletop_pb2 as pb
from tablefold.engine import SPECTATOR
from tablefold.tabletop.contents import Contents
from tablefold.tabletop.state import Knowledge, State, place_of


def known_to(state: State, place: str, viewer: int) -> list[str]:
    both = (state.known, state.just_learned)
    return sorted(name for each in both for name in each.get(place, {}).get(viewer, ()))


def settle(state: State) -> None:
    """The moves of chosen pieces are over."""
    if state.just_learned:
        for place, by_viewer in state.just_learned.items():
            for viewer, names in by_viewer.items():
                _learn(state.known, place, viewer, names)
        state.just_learned = {}


def note_move(contents: Contents, state: State, fact: pb.Moved, names: list[str]) -> None:
    """Call it before the pieces are moved."""
    if not fact.chosen:
        settle(state)
    source, target = contents.zones[fact.from_zone], contents.zones[fact.to_zone]
    giver, taker = fact.from_seat, fact.to_seat
    here, there = place_of(source.name, giver), place_of(target.name, taker)
    state.lacking.pop(there, None)
    if target.seen_by == "everyone":
        for viewer, knew in state.known.pop(here, {}).items():
            _learn(state.known, here, viewer, _without(knew, names))
        return
    is_all = len(names) == len(state.pieces[here])
    before = state.known.pop(here, {})
    learned = state.just_learned if fact.chosen else state.known
    for viewer in range(SPECTATOR, state.players + 1):
        knew, sees_target = before.get(viewer, []), target.shows(taker, viewer)
        if sees_target or source.shows(giver, viewer):
            followed = names
            _learn(state.known, here, viewer, _without(knew, names))
        else:
            # They can't tell which pieces went, unless all did.
            followed = knew if is_all else []
        if not sees_target:
            _learn(learned, there, viewer, followed)


def note_showing(contents: Contents, state: State, fact: pb.Shown) -> None:
    settle(state)
    zone, place = contents.zones[fact.zone], place_of(fact.zone, fact.seat)
    for viewer in [fact.to_seat] if fact.to_seat else range(SPECTATOR, state.players + 1):
        if not zone.shows(fact.seat, viewer):
            new = Counter(fact.pieces) - Counter(known_to(state, place, viewer))
            _learn(state.known, place, viewer, new.elements())


def _without(known: list[str], gone: list[str]) -> list[str]:
    for name in gone:
        if name in known:
            known.remove(name)
    return known


def _learn(knowledge: Knowledge, place: str, viewer: int, names: Iterable[str]) -> None:
    if names := list(names):
        by_viewer = knowledge.setdefault(place, {})
        by_viewer[viewer] = sorted(by_viewer.get(viewer, []) + names)
