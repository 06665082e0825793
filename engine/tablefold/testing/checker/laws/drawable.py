"""A frontend that knows nothing of the game can draw its table, and reach each legal action."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, groupby
from typing import TypeAlias

from tablefold.api.v1 import layout_pb2 as pb
from tablefold.api.v1.match_pb2 import LegalAction
from tablefold.engine.present.layouts import Layouts, root_of, whole_of
from tablefold.engine.present.position import legal_page, view_for
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.testing.checker.report import CheckFailed, Law
from tablefold.testing.checker.steps import viewer_name

_ALL_ACTIONS = 1 << 30
_MAP_SIZE = 100

_Key: TypeAlias = tuple[str, str]
"""An element and a choice, of which one is empty."""
_Path: TypeAlias = list[Counter[_Key]]
"""Sets of picks, in order. A pick that has its own place is a set of one."""


def check_drawable(match: FoldedMatch, viewer: int) -> None:
    whole = _whole(match, viewer)
    by_id = {element.id: element for element in whole.elements}
    for element in whole.elements:
        if problem := _misplaced(element, by_id):
            raise CheckFailed(Law.LAYOUT, f"For {viewer_name(viewer)}, {element.id!r} {problem}.")
    view = view_for(match, viewer)
    for prompt in match.open_prompts:
        if not match.game.describe_prompt(prompt.kind, view):
            raise CheckFailed(Law.LAYOUT, f"describe_prompt has no words for {prompt.kind}.")
    if viewer > 0:
        _check_picks(legal_page(match, viewer, 0, _ALL_ACTIONS, picks=True).actions, whole)


class Follower:
    """A frontend that is sent only changes."""

    def __init__(self, viewer: int) -> None:
        self._viewer, self._layouts = viewer, Layouts()
        self._elements: dict[str, pb.Element] = {}

    def follow(self, match: FoldedMatch) -> None:
        """Call it after each event."""
        if (view := view_for(match, self._viewer)) is None:
            return
        whole = _whole(match, self._viewer)
        sent = self._layouts.of(match, self._viewer, view, as_changes=True)
        kept = {} if sent.whole else self._elements
        kept |= {element.id: element for element in sent.elements}
        self._elements = {key: each for key, each in kept.items() if key not in sent.removed}
        if self._elements != {element.id: element for element in whole.elements}:
            raise CheckFailed(
                Law.LAYOUT_CHANGES,
                f"For {viewer_name(self._viewer)}, the changes so far don't give the whole layout."
                " A layout must depend on nothing but its arguments.",
            )


def _whole(match: FoldedMatch, viewer: int) -> pb.Layout:
    view = view_for(match, viewer)
    assert view is not None
    try:
        return whole_of(root_of(match, viewer, view))
    except ValueError as error:
        raise CheckFailed(Law.LAYOUT, f"For {viewer_name(viewer)}: {error}") from error


def _misplaced(element: pb.Element, by_id: dict[str, pb.Element]) -> str:
    children = [by_id[each] for each in element.children]
    places = {each.id for each in children if each.kind == pb.ELEMENT_KIND_PLACE}
    if max(element.x, element.y) > _MAP_SIZE:
        return f"is off the map, whose sides are {_MAP_SIZE}"
    if element.kind == pb.ELEMENT_KIND_GRID and not element.columns:
        return "is a grid with no columns"
    if element.kind == pb.ELEMENT_KIND_ROUTE and not element.max:
        return "is a route with no steps"
    if element.kind == pb.ELEMENT_KIND_ROUTE and any(each.step > element.max for each in children):
        return "has a piece beyond its last step"
    for child in children:
        if child.kind == pb.ELEMENT_KIND_ROUTE and not {child.start, child.end} <= places:
            return f"lacks a place at which its route {child.id!r} ends"
    return ""


def _check_picks(actions: Sequence[LegalAction], whole: pb.Layout) -> None:
    there = Counter(element.pick_as or element.id for element in whole.elements)
    paths = [_path_of(action) for action in actions]
    for action, path in zip(actions, paths, strict=True):
        for picks in path:
            for (element, choice), count in picks.items():
                if not choice and there[element] < count:
                    raise CheckFailed(
                        Law.PICKS,
                        f"{action.text!r} picks {element!r}, but the layout has"
                        f" {there[element] or 'none'} of that.",
                    )
    _check_apart(list(zip(actions, paths, strict=True)))


def _path_of(action: LegalAction) -> _Path:
    path: _Path = []
    for any_order, run in groupby(action.picks, lambda pick: pick.any_order):
        keys = [(pick.element, pick.choice) for pick in run]
        path += [Counter(keys)] if any_order else [Counter([key]) for key in keys]
    return path


def _check_apart(paths: list[tuple[LegalAction, _Path]]) -> None:
    """Only actions that could begin with the same pick are compared."""
    by_first: dict[_Key, list[tuple[LegalAction, _Path]]] = {}
    for action, path in paths:
        if not path:
            raise CheckFailed(Law.PICKS, f"{action.text!r} has no picks.")
        for key in path[0]:
            by_first.setdefault(key, []).append((action, path))
    for alike in by_first.values():
        for (one, ours), (other, theirs) in combinations(alike, 2):
            if _can_meet(ours, theirs):
                raise CheckFailed(
                    Law.PICKS,
                    f"The picks of {one.text!r} and {other.text!r} can be the same, or one's the"
                    " beginning of the other's, so a frontend can't tell which is meant.",
                )


def _can_meet(ours: _Path, theirs: _Path) -> bool:
    """Whether some order of picks completes one path while it still fits the other."""
    if not ours or not theirs:
        return True
    if ours[0].total() > theirs[0].total():
        ours, theirs = theirs, ours
    if not ours[0] <= theirs[0]:
        return False
    left = theirs[0] - ours[0]
    return _can_meet(ours[1:], [left, *theirs[1:]] if left else theirs[1:])
