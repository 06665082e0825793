"""Each of the checker's laws on layouts and picks can fail."""

from itertools import count

import pytest

from tablefold.engine import layout
from tablefold.engine.layout import Choice, any_order
from tablefold.engine.present import layouts
from tablefold.testing import CheckFailed, check_game
from tests.testing.toy import Toy

A, B, C = (layout.token(name, name) for name in "abc")


def check(draw=lambda view: [A, B, C], picks=None, words="play"):
    """`picks` are given to a seat's first actions in turn. The others get their buttons."""

    class Drawn(Toy):
        def layout(self, view, viewer, names):
            return layout.table(*draw(view))

        def legal_actions(self, state, seat):
            self.listed = [
                getattr(each, "action", each) for each in super().legal_actions(state, seat)
            ]
            return super().legal_actions(state, seat)

        def picks(self, action, view, seat):
            return dict(enumerate(picks or ())).get(self.listed.index(action), ())

        def describe_prompt(self, kind, view):
            return words

    return check_game(Drawn(), seeds=range(3), thoroughness=1)


def a_map(*more, x=100):
    return lambda view: [layout.map_of("map", layout.place("here", x=x), *more)]


@pytest.mark.parametrize(
    "picks",
    [
        [["a"], ["b", "a"]],
        [["a", "b"], ["b", "a"]],
        [[any_order("ab"), Choice("Done")], [any_order("abc"), Choice("Done")]],
        [["a", any_order("bc")], ["b", any_order("ac")]],
        [["a", "a"], ["a", "b"]],
    ],
)
def test_picks_that_can_be_told_apart_pass(picks):
    assert check(picks=picks).examined


@pytest.mark.parametrize(
    ("law", "saying", "fault"),
    [
        ("layout", "have the id 'a'", {"draw": lambda view: [A, layout.row("r", A)]}),
        ("layout", "5,000", {"draw": lambda view: [layout.die(str(n), 1) for n in range(5000)]}),
        ("layout", "no columns", {"draw": lambda view: [layout.grid("g", A, columns=0)]}),
        ("layout", "off the map", {"draw": a_map(x=101)}),
        ("layout", "route 'r'", {"draw": a_map(layout.route("r", start="here", end="b", steps=1))}),
        (
            "layout",
            "last step",
            {
                "draw": a_map(
                    layout.route("r", layout.die("d", 1, step=2), start="here", end="here", steps=1)
                )
            },
        ),
        (
            "layout",
            "no steps",
            {"draw": a_map(layout.route("r", start="here", end="here", steps=0))},
        ),
        ("layout", "no words", {"words": ""}),
        ("never-raises", "", {"draw": lambda view: 1 / 0}),
        ("picks", "has none of that", {"picks": [["d"]]}),
        ("picks", "has 1 of that", {"picks": [[any_order("aa")]]}),
        ("picks", "has no picks", {"picks": [[any_order("")]]}),
        ("picks", "can't tell", {"picks": [["a"], ["a"]]}),
        ("picks", "can't tell", {"picks": [["a"], ["a", "b"]]}),
        ("picks", "can't tell", {"picks": [[any_order("ab")], ["b", "a"]]}),
        ("picks", "can't tell", {"picks": [[any_order("abc")], [any_order("bc")]]}),
    ],
)
def test_a_fault_is_caught_by_its_law(law, saying, fault):
    with pytest.raises(CheckFailed, match=saying or None) as caught:
        check(**fault)
    assert caught.value.law == law


def test_a_layout_that_depends_on_more_than_its_view_is_caught():
    calls = count()
    with pytest.raises(CheckFailed) as caught:
        check(lambda view: [layout.counter("calls", "Calls", next(calls))])
    assert caught.value.law == "layout-changes"


def test_changes_that_leave_something_out_are_caught(monkeypatch):
    between = layouts.changes_between

    def removing_nothing(*arguments):
        changes = between(*arguments)
        changes.ClearField("removed")
        return changes

    def draw(view):
        return [layout.token(str(view), "x")]

    assert check(draw).examined
    monkeypatch.setattr(layouts, "changes_between", removing_nothing)
    with pytest.raises(CheckFailed) as caught:
        check(draw)
    assert caught.value.law == "layout-changes"
