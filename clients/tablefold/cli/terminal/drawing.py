"""A game's view as a picture: its own drawing if it has one, or else its layout."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from tablefold._input.enums import short_name
from tablefold._input.fields import fields_of
from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.api.v1.play_pb2 import Update
from tablefold.cli.terminal.layouts import Elements, draw_layout
from tablefold.engine.rules.plugins import first_named
from tablefold.engine.rules.wording import as_playing_card, plain

Drawing = Callable[[Any, int, Mapping[int, str]], RenderableType]


def names_of(match: MatchInfo) -> dict[int, str]:
    """Each seat's name, safe to print."""
    return {player.seat: plain(player.name) for player in match.players}


def needs_layout(game_id: str) -> bool:
    """Whether the game has no drawing of its own here."""
    return _drawing_of(game_id) is draw_fields


def elements_of(update: Update) -> Elements:
    """Those of its layout, which is whole."""
    return {element.id: element for element in update.layout.elements}


def draw(
    game_id: str,
    view: Message,
    viewer: int,
    names: Mapping[int, str],
    layout: Elements | None = None,
) -> RenderableType:
    """The table as a seat, a spectator (0) or the whole match (-1) sees it.

    A `layout` is drawn if there is one, so ask for one only where it is wanted.
    """
    if layout and "table" in layout:
        return draw_layout(layout)
    drawing = _drawing_of(game_id)
    # A view that was unpacked from a server's descriptors is not of the class that a drawing knows.
    with suppress(KeyError):
        known = descriptor_pool.Default().FindMessageTypeByName(view.DESCRIPTOR.full_name)
        if known is not view.DESCRIPTOR:
            view = message_factory.GetMessageClass(known).FromString(view.SerializeToString())
    return drawing(view, viewer, names)


@cache
def _drawing_of(game_id: str) -> Drawing:
    if entry := first_named("tablefold.tables", game_id):
        with suppress(ImportError):
            drawing: Drawing = entry.load()
            return drawing
    return draw_fields


def draw_fields(view: Message, viewer: int, names: Mapping[int, str]) -> RenderableType:
    """Any view, as its fields and their values, for a server that is too old to send layouts."""
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    for field in fields_of(view):
        value = getattr(view, field.name)
        if field.has_presence and not view.HasField(field.name):
            continue
        if field.is_repeated and field.message_type is not None and not isinstance(value, Mapping):
            parts = [_single(field, item, names) for item in value]
            words = ("\n" if any(len(part) > 30 for part in parts) else " ").join(parts) or "-"
        else:
            words = _words(field, value, names)
        table.add_row(Text(field.name.replace("_", " ")), Text(words))
    return table


def _words(field: FieldDescriptor, value: Any, names: Mapping[int, str]) -> str:
    if isinstance(value, Mapping) and field.message_type is not None:
        inner = field.message_type.fields_by_name["value"]
        entries = (
            f"{plain(str(key))}={_single(inner, value[key], names)}" for key in sorted(value)
        )
        return " ".join(entries) or "-"
    if field.is_repeated:
        return " ".join(_single(field, item, names) for item in value) or "-"
    return _single(field, value, names)


def _single(field: FieldDescriptor, value: Any, names: Mapping[int, str]) -> str:
    if isinstance(value, Message):
        parts = (
            f"{inner.name.replace('_', ' ')} {_words(inner, part, names)}"
            for inner, part in value.ListFields()
        )
        return as_playing_card(value) or f"({', '.join(parts)})"
    if field.enum_type is not None:
        return short_name(field.enum_type, value) or "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if field.name == "seat" and value in names:
        return f"{value} {names[value]}"
    return value.hex() if isinstance(value, bytes) else plain(str(value))
