"""What a viewer can't know, and other worlds in which that is different."""

from collections import Counter
from collections.abc import Callable

from google.protobuf.message import Message

from tablefold.api.tabletop.v1 import tabletop_pb2 as pb
from tablefold.engine import ALL, SPECTATOR, Chance, sees
from tablefold.engine.kit import holds
from tablefold.tabletop.contents import Contents
from tablefold.tabletop.knowledge import known_to
from tablefold.tabletop.state import Question, State, place_of

_MOST_TRIES = 200


def _unknown(contents: Contents, state: State, viewer: int) -> dict[str, list[str]]:
    """For each place that the viewer can't see into, what they don't know to be there."""
    unknown = {}
    for place, zone, owner in contents.places(state):
        if not zone.shows(owner, viewer):
            unknown[place] = names = list(state.pieces[place])
            for name in known_to(state, place, viewer):
                names.remove(name)
    return unknown


def _covered_dice(contents: Contents, state: State, viewer: int) -> dict[str, str]:
    """Each place of dice that the viewer can't see, and the name that it was declared by."""
    return {
        place: name
        for name, dice in contents.dice.items()
        for owner in dice.owners(state.players)
        if (place := place_of(name, owner)) in state.covered_dice and not sees(viewer, owner)
    }


def hidden_parts(contents: Contents, state: State, viewer: int) -> dict[str, object]:
    parts: dict[str, object] = {}
    if contents.secret_kinds:
        unknown = {p: names for p, names in _unknown(contents, state, viewer).items() if names}
        # What is in the only place that it can be, as the other hand of two, is no secret.
        can_swap = len(unknown) > 1 and len({n for names in unknown.values() for n in names}) > 1
        parts["pieces"] = {
            place: state.pieces[place]
            for place, zone, _ in contents.places(state)
            if (can_swap and place in unknown)
            or (zone.seen_by == "nobody" and len(set(state.pieces[place])) > 1)
        }
    if any(dice.is_secret for dice in contents.dice.values()):
        parts["dice"] = [state.dice[place] for place in _covered_dice(contents, state, viewer)]
    if any(action.kind is pb.Seal for action in contents.actions.values()):
        parts["sealed choices"] = [q.sealed for q in state.questions if q.seat != viewer]
    return parts


def resample(
    contents: Contents,
    game: object,
    is_possible: Callable[[], bool],
    state: State,
    viewer: int,
    chance: Chance,
) -> None:
    """`game` looks at `state`, to list a seat's choices, and so does `is_possible`."""
    if viewer == ALL:
        return

    def can_answer(question: Question) -> bool:
        menus = (contents.actions[name]._menu(game, question.seat) for name in question.actions)
        try:
            return any(menu.default() is not None for menu in menus) or question.is_offer
        except Exception:
            # The rules may count on what always holds in play, and this deal needn't keep that.
            return False

    # Everyone can tell that a seat which is asked has something to choose.
    for _ in range(_MOST_TRIES):
        _deal_again(contents, state, viewer, chance)
        for place, name in _covered_dice(contents, state, viewer).items():
            state.dice[place] = contents.dice[name].rolled(len(state.dice[place]), chance)
        if is_possible() and all(map(can_answer, state.questions)):
            break
    for question in state.questions:
        if question.sealed is not None and question.seat != viewer:
            menu = contents.actions[question.actions[0]]._menu(game, question.seat)
            question.sealed = menu.at_random(chance) or question.sealed


def _deal_again(contents: Contents, state: State, viewer: int, chance: Chance) -> None:
    unknown = _unknown(contents, state, viewer)
    zones = {place: zone for place, zone, _ in contents.places(state)}

    def fits(name: str, place: str) -> bool:
        is_of_kind = isinstance(contents.pieces[name], zones[place].kinds)
        return is_of_kind and name not in state.lacking.get(place, ())

    pool = chance.shuffled(sorted(name for names in unknown.values() for name in names))
    dealt = _deal(pool, {place: len(names) for place, names in unknown.items()}, fits, chance)
    for place, names in dealt.items():
        names += known_to(state, place, viewer)
        names.sort(key=contents.order.__getitem__)
        is_ordered = zones[place].seen_by == "owner"
        state.pieces[place][:] = names if is_ordered else chance.shuffled(names)
    # What the others remember is a secret too, so they are left with what is public.
    remembered = {
        place: {
            each: names
            for each in range(SPECTATOR, state.players + 1)
            if not zone.shows(owner, each)
            and (names := known_to(state, place, each if each == viewer else SPECTATOR))
        }
        for place, zone, owner in contents.places(state)
    }
    state.known = {place: by_viewer for place, by_viewer in remembered.items() if by_viewer}
    state.just_learned = {}


def _deal(
    pool: list[str], sizes: dict[str, int], fits: Callable[[str, str], bool], chance: Chance
) -> dict[str, list[str]]:
    """Each piece goes to a random space that it fits. If none is left, others make way for it."""
    dealt: dict[str, list[str]] = {place: [] for place in sizes}

    def put(name: str, tried: set[str]) -> bool:
        places = [place for place in sizes if place not in tried and fits(name, place)]
        if spaces := [place for place in places for _ in range(sizes[place] - len(dealt[place]))]:
            dealt[chance.choice(spaces)].append(name)
            return True
        tried.update(places)
        for place in places:
            for at, other in enumerate(dealt[place]):
                if put(other, tried):
                    dealt[place][at] = name
                    return True
        return False

    for name in pool:
        if not put(name, set()):
            raise AssertionError(f"{name} fits nowhere, though it does in the true world")
    return dealt


def reveals(contents: Contents, fact: Message, viewer: int) -> bool:
    match fact:
        case pb.Moved():
            source = contents.zones[fact.from_zone]
            return bool(fact.pieces) and not source.shows(fact.from_seat, viewer)
        case pb.Shown():
            return bool(fact.pieces)
        case pb.Acted():
            return fact.by_default or fact.opened
        case pb.Rolled():
            return fact.shown
        case pb.Said():
            return fact.reveals
    return isinstance(fact, pb.Lacked)


def check_invariants(contents: Contents, state: State) -> None:
    places = list(contents.places(state))
    first = Counter(piece.name for _, zone, _ in places for piece in zone.initial)
    now = Counter(name for names in state.pieces.values() for name in names)
    assert now == first, f"pieces were made or lost: {(now - first) + (first - now)}"
    for place, _, _ in places:
        names = state.pieces[place]
        assert set(state.lacking.get(place, ())).isdisjoint(names), f"{place} has what it lacks"
        for viewer in {*state.known.get(place, ()), *state.just_learned.get(place, ())}:
            known = known_to(state, place, viewer)
            assert holds(names, known), f"{viewer} wrongly remembers {known} in {place}"
