"""A seat's view as plain text."""

from collections.abc import Iterator, Mapping

from tablefold.api.v1.layout_pb2 import Element
from tablefold.engine.present.layouts import whole_of
from tablefold.engine.present.plain_layout import plain_layout
from tablefold.engine.rules.wording import plain
from tablefold.search import Simulator


def outline(match: Simulator, seat: int, names: Mapping[int, str]) -> str:
    """The spoken labels of its layout, indented as its elements are nested."""
    game, view = match.game, match.view(seat)
    root = game.layout(view, seat, names) or plain_layout(game, view, names)
    elements = {element.id: element for element in whole_of(root).elements}
    ending = [] if match.outcome is None else [match.outcome.text]
    return "\n".join(map(plain, [*_lines(elements[root.face.id], elements, ""), *ending]))


def _lines(element: Element, elements: Mapping[str, Element], indent: str) -> Iterator[str]:
    if element.label:
        yield indent + element.label
        indent += "  "
    for child in element.children:
        yield from _lines(elements[child], elements, indent)
