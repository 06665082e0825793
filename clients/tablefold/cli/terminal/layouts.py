"""Any game's layout as text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from rich import box
from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.style import Style
from rich.table import Table
from rich.text import Text

from tablefold.api.v1 import cards_pb2
from tablefold.api.v1 import layout_pb2 as pb
from tablefold.api.v1.layout_pb2 import Element
from tablefold.engine.rules.wording import as_playing_card, plain

Elements = Mapping[str, Element]

_BAR_CELLS = 10
_MOST_RULED_ROWS = 4
_MOST_COLUMNS, _DEEPEST = 40, 30
_RED_SUITS = cards_pb2.SUIT_DIAMONDS, cards_pb2.SUIT_HEARTS
_COLORS = {
    pb.ELEMENT_COLOR_RED: "red",
    pb.ELEMENT_COLOR_ORANGE: "dark_orange",
    pb.ELEMENT_COLOR_YELLOW: "yellow",
    pb.ELEMENT_COLOR_GREEN: "green",
    pb.ELEMENT_COLOR_BLUE: "bright_blue",
    pb.ELEMENT_COLOR_PURPLE: "magenta",
    pb.ELEMENT_COLOR_BROWN: "orange4",
    pb.ELEMENT_COLOR_GRAY: "grey62",
}
_STATES = {
    pb.ELEMENT_STATE_ACTIVE: "active",
    pb.ELEMENT_STATE_THREATENED: "threatened",
    pb.ELEMENT_STATE_SPENT: "spent",
    pb.ELEMENT_STATE_OUT: "out",
    pb.ELEMENT_STATE_FACE_DOWN: "face down",
}
_STACKED = pb.ELEMENT_KIND_COLUMN, pb.ELEMENT_KIND_MAP, pb.ELEMENT_KIND_GRID


@dataclass(frozen=True)
class Marks:
    """How a player's choosing shows on the pieces, each of which goes by its name in picks."""

    keys: Mapping[str, str] = field(default_factory=dict)
    current: str = ""
    picked: Sequence[str] = ()


def draw_layout(elements: Elements, marks: Marks | None = None) -> RenderableType:
    return Group(*_Drawing(elements, marks or Marks()).blocks(elements["table"], 0))


def name_of(element: Element) -> str:
    """What a line of a menu calls it."""
    if element.kind == pb.ELEMENT_KIND_PLAYING_CARD and element.HasField("card"):
        return as_playing_card(element.card)
    return plain(element.label or element.title or element.id)


class _Drawing:
    """Each element is drawn once at most, whatever a server sends."""

    def __init__(self, elements: Elements, marks: Marks) -> None:
        self._marks = marks
        self._elements, self._placed = elements, {"table"}
        self._children: dict[str, list[Element]] = {}

    def blocks(self, element: Element, depth: int) -> Iterator[RenderableType]:
        if self._fits_a_line(element, depth):
            if self._is_keyed_fan(element, depth):
                yield from self._keyed_fan(element, self._children_of(element, depth))
            elif line := self._line(element):
                yield line
            return
        children = self._children_of(element, depth)
        if element.kind == pb.ELEMENT_KIND_GRID:
            inner: list[RenderableType] = [self._grid(element, children, depth)]
        else:
            inner = [block for child in children for block in self.blocks(child, depth + 1)]
        if heading := self._marked(element, _heading(element)):
            yield heading
            yield Padding(Group(*inner), (0, 0, 0, 2), expand=False)
        else:
            yield from inner

    def _children_of(self, element: Element, depth: int) -> list[Element]:
        if element.id not in self._children:
            ids = [each for each in dict.fromkeys(element.children) if each not in self._placed]
            self._placed.update(ids)
            known = [self._elements[each] for each in ids if each in self._elements]
            self._children[element.id] = known if depth < _DEEPEST else []
        return self._children[element.id]

    def _fits_a_line(self, element: Element, depth: int) -> bool:
        children = self._children_of(element, depth)
        is_stack = element.kind in _STACKED and (len(children) > 1 or not depth)
        # A player's few figures read well in one line.
        if is_stack and element.role != pb.ELEMENT_ROLE_PLAYER:
            return False
        return all(
            not (each.kind == pb.ELEMENT_KIND_CARD and each.text)
            and each.role != pb.ELEMENT_ROLE_PLAYER
            and not self._is_keyed_fan(each, depth + 1)
            and self._fits_a_line(each, depth + 1)
            for each in children
        )

    def _grid(self, grid: Element, cells: list[Element], depth: int) -> Table:
        table, columns = Table.grid(padding=(0, 1)), min(max(1, grid.columns), _MOST_COLUMNS)
        if len(cells) <= columns * _MOST_RULED_ROWS and all(map(_is_square, cells)):
            table = Table(box=box.SQUARE, show_header=False, show_lines=True, border_style="dim")
        for start in range(0, len(cells), columns):
            row = cells[start : start + columns]
            table.add_row(*(Group(*self.blocks(each, depth + 1)) for each in row))
        return table

    def _is_keyed_fan(self, element: Element, depth: int) -> bool:
        cards = self._children_of(element, depth)
        return element.kind == pb.ELEMENT_KIND_FAN and any(map(self._key_of, cards))

    def _keyed_fan(self, fan: Element, cards: list[Element]) -> Iterator[RenderableType]:
        """Each card has its key under it."""
        if heading := _heading(fan):
            yield heading
        faces = [self._line(card, with_key=False) for card in cards]
        yield Columns(
            Text("\n").join([face, Text(" ") + self._key_of(card)])
            for card, face in zip(cards, faces, strict=True)
        )

    def _key_of(self, element: Element) -> Text:
        name = element.pick_as or element.id
        key = self._marks.keys.get(name) or ("✓" if name in self._marks.picked else "")
        return Text.assemble((key, "bold green" if key == "✓" else "bold yellow"))

    def _marked(self, element: Element, words: Text, *, with_key: bool = True) -> Text:
        name, key = element.pick_as or element.id, self._key_of(element)
        if key and with_key:
            words = key if words.plain in ("", "·") else Text.assemble(key, ":", words)
        if name in self._marks.keys:
            words.stylize(Style(reverse=name == self._marks.current, meta={"element": name}))
        return words

    def _line(self, element: Element, *, with_key: bool = True) -> Text:
        children = self._children.get(element.id, [])
        if element.kind == pb.ELEMENT_KIND_ROUTE:
            return self._route(element, children)
        parts = [part for part in map(self._line, children) if part]
        has_names = any(each.title and each.kind != pb.ELEMENT_KIND_CARD for each in children)
        own, held = _own(element), Text("  " if has_names else " ").join(parts)
        if element.kind == pb.ELEMENT_KIND_PLACE and not (own or held):
            own = Text.assemble(("·", "dim"))
        line = Text(" ").join(part for part in (own, held) if part)
        return self._marked(element, line, with_key=with_key)

    def _route(self, route: Element, children: list[Element]) -> Text:
        if not children:
            return Text()
        start, end = (self._elements.get(key, Element()).title for key in (route.start, route.end))
        pieces = (self._line(each) + f" at {each.step}/{route.max}" for each in children)
        return Text(plain(f"{start} → {end}: "), "bold") + Text("  ").join(pieces)


def _is_square(element: Element) -> bool:
    return element.kind == pb.ELEMENT_KIND_PLACE


def _heading(element: Element) -> Text:
    style = "bold cyan" if element.role == pb.ELEMENT_ROLE_HAND else "bold"
    if _is_square(element) and not (element.x or element.y):
        style = "dim"  # What is on a square matters more than its name.
    title = Text(plain(element.title), f"{style} {_COLORS.get(element.color, '')}")
    return Text(" ").join(part for part in (title, _notes(element)) if part)


def _notes(element: Element) -> Text:
    marks = [*element.badges, *filter(None, map(_STATES.get, element.states))]
    return Text(plain(f"({', '.join(marks)})") if marks else "", "yellow")


def _own(element: Element) -> Text:
    """Without what it holds."""
    title, text, color = plain(element.title), plain(element.text), _COLORS.get(element.color, "")
    match element.kind:
        case pb.ELEMENT_KIND_PLAYING_CARD:
            is_red = element.card.suit in _RED_SUITS
            shown = Text(f"[{as_playing_card(element.card) or '░░'}]", "red" if is_red else "")
        case pb.ELEMENT_KIND_CARD:
            shown = Text(f"[{title}]", color)
        case pb.ELEMENT_KIND_TOKEN:
            shown = Text(title, f"bold {color}")
        case pb.ELEMENT_KIND_DIE:
            shown = Text(f"{title} <{element.value or '?'}>".strip(), color)
        case pb.ELEMENT_KIND_COUNTER:
            shown = Text.assemble((title, f"bold {color}"), f" {text}" if title else text)
        case pb.ELEMENT_KIND_BAR:
            full = max(0, min(_BAR_CELLS, round(_BAR_CELLS * element.value / max(1, element.max))))
            cells = "█" * full + "░" * (_BAR_CELLS - full)
            shown = Text.assemble(
                (title, "bold"), (f" {cells}", color), f" {element.value}/{element.max}"
            )
        case pb.ELEMENT_KIND_LABEL:
            shown = Text(text, color)
        case pb.ELEMENT_KIND_PILE:
            return Text(" ").join(
                part for part in (_heading(element), Text(f"×{element.value}")) if part
            )
        case _:
            return _heading(element)
    rules = Text(text if element.kind == pb.ELEMENT_KIND_CARD else "", "dim")
    return Text(" ").join(part for part in (shown, _notes(element), rules) if part)
