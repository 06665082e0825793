"""What a layout and an action's picks are made of. Games make them with `engine.layout`."""

from typing import Literal, TypeAlias

from msgspec import Struct

ROOT_ID = "table"

Role: TypeAlias = Literal["", "board", "player", "hand", "status"]
Color: TypeAlias = Literal[
    "", "red", "orange", "yellow", "green", "blue", "purple", "brown", "gray", "black", "white"
]
ElementState: TypeAlias = Literal["active", "threatened", "spent", "out", "face_down"]


class Face(Struct, frozen=True, gc=False, cache_hash=True):
    """An element as layout.proto has it. It is far quicker to make and compare than a message."""

    id: str
    kind: str
    children: tuple[str, ...] = ()
    role: Role = ""
    seat: int = 0
    title: str = ""
    text: str = ""
    badges: tuple[str, ...] = ()
    label: str = ""
    color: Color = ""
    states: tuple[ElementState, ...] = ()
    pick_as: str = ""
    card: int = 0
    value: int = 0
    max: int = 0
    columns: int = 0
    x: int = 0
    y: int = 0
    start: str = ""
    end: str = ""
    step: int = 0


class Element(Struct, frozen=True, gc=False, cache_hash=True):
    """A piece, or a container with all that it holds. It never changes, so it can be cached."""

    face: Face
    children: tuple["Element", ...] = ()


class Choice(Struct, frozen=True):
    """A pick that is a button with this text."""

    text: str


class AnyOrder(Struct, frozen=True):
    """Picks that may come in any order."""

    picks: tuple[str | Choice, ...]


Pick: TypeAlias = str | Choice | AnyOrder
"""A string names an element: by its `pick_as`, or with none its id."""
