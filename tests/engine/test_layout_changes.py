"""The changes between two layouts, though parts that they share are not gone into."""

import random

import pytest

from tablefold.engine import layout
from tablefold.engine.present.layouts import MOST_ELEMENTS, changes_between, faces_of

A, B = layout.token("a", "A"), layout.token("b", "B")
HOLDS_A = layout.row("row", A)


def changed(element, rng):
    """It shares some parts with the old one. Now and then an id comes twice."""
    if rng.random() < 0.3:
        return element
    children = [changed(each, rng) for each in element.children if rng.random() < 0.9]
    if rng.random() < 0.3:
        children.insert(0, layout.row(str(rng.randrange(30))))
    return layout.row(element.face.id, *children, title=rng.choice("aab"))


def test_they_are_those_that_comparing_every_element_gives():
    rng, old, ids, refused = random.Random(0), layout.table(), {"table"}, 0
    for _ in range(2000):
        new = changed(old, rng)
        try:
            before, after = faces_of(old), faces_of(new)
        except ValueError:
            with pytest.raises(ValueError, match="Two elements"):
                changes_between(old, new, ids)
            refused += 1
            continue
        changes, old = changes_between(old, new, ids), new
        different = [key for key in after if before.get(key) != after[key]]
        assert sorted(each.id for each in changes.elements) == sorted(different)
        assert (sorted(changes.removed), ids) == (sorted(before.keys() - after), set(after))
    assert 20 < refused < 1000


def test_a_piece_that_moves_is_neither_removed_nor_sent_again():
    old = layout.table(HOLDS_A, layout.row("other"))
    new = layout.table(layout.row("row"), layout.row("other", A))
    changes = changes_between(old, new, set(faces_of(old)))
    assert ([each.id for each in changes.elements], changes.removed) == (["row", "other"], [])


def test_the_parts_that_are_shared_count_towards_the_limit():
    full = layout.row("full", *(layout.die(str(n), 1) for n in range(MOST_ELEMENTS - 3)))
    old, new = (layout.table(full, layout.row("row", *held)) for held in ([], [B]))
    with pytest.raises(ValueError, match="5,000"):
        changes_between(old, new, set(faces_of(old)))
