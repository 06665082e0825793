"""The layout of a game that has none of its own: its view's fields, under their names."""

from collections.abc import Iterator, Mapping
from typing import Any

from google.protobuf.message import Message

from tablefold.api.v1.cards_pb2 import PlayingCard
from tablefold.engine import layout
from tablefold.engine.layout import Element
from tablefold.engine.rules.game import AnyGame, Names
from tablefold.engine.rules.wording import plain

_MOST_ELEMENTS = 2000
_MOST_ITEMS_IN_A_LINE = 200


def plain_layout(game: AnyGame, view: Message, names: Names) -> Element:
    return layout.table(*_Drawing(game, names).fields(view, "view"))


class _Drawing:
    def __init__(self, game: AnyGame, names: Names) -> None:
        self._config, self._names, self._room = game.config_type.DESCRIPTOR, names, _MOST_ELEMENTS

    def fields(self, message: Message, path: str) -> Iterator[Element]:
        given = {field.name for field, _ in message.ListFields()}
        for field in message.DESCRIPTOR.fields:
            is_shown = field.name in given or not (field.has_presence or field.is_repeated)
            if is_shown and field.message_type is not self._config and self._take_room():
                title = field.name.replace("_", " ").capitalize()
                yield self._field(
                    field, getattr(message, field.name), f"{path}.{field.name}", title
                )

    def _field(self, field: Any, value: Any, path: str, title: str) -> Element:
        if not field.is_repeated:
            return self._value(field, value, path, title)
        if isinstance(value, Mapping):
            inner = field.message_type.fields_by_name["value"]
            entries = (
                self._value(inner, value[key], f"{path}[{key!r}]", plain(str(key)))
                for key in sorted(value)
                if self._take_room()
            )
            return layout.column(path, *entries, title=title)
        if field.message_type is None:
            words = [_in_words(field, each) for each in value[:_MOST_ITEMS_IN_A_LINE]]
            more = "…" if len(value) > len(words) else ""
            return layout.counter(path, title, ", ".join(words) + more)
        items = [
            self._value(field, each, f"{path}[{at}]", "")
            for at, each in enumerate(value)
            if self._take_room()
        ]
        holder = layout.fan if field.message_type is PlayingCard.DESCRIPTOR else layout.row
        return holder(path, *items, title=title)

    def _value(self, field: Any, value: Any, path: str, title: str) -> Element:
        if isinstance(value, PlayingCard):
            card = layout.playing_card(f"{path}.card", value)
            return layout.pile(path, card, count=1, title=title) if title else card
        if not isinstance(value, Message):
            return layout.counter(path, title, _in_words(field, value))
        seat = getattr(value, "seat", 0)
        if not title and isinstance(seat, int) and seat in self._names:
            name, parts = self._names[seat], self.fields(value, path)
            others = (each for each in parts if each.face.id != f"{path}.seat")
            return layout.column(path, *others, title=name, role="player", seat=seat)
        return layout.column(path, *self.fields(value, path), title=title)

    def _take_room(self) -> bool:
        self._room -= 1
        return self._room >= 0


def _in_words(field: Any, value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if field.enum_type and (named := field.enum_type.values_by_number.get(value)):
        prefix = field.enum_type.values[0].name.removesuffix("UNSPECIFIED")
        words = named.name.removeprefix(prefix) or named.name
        return "none" if words == "UNSPECIFIED" else str(words.replace("_", " ").lower())
    return value.hex() if isinstance(value, bytes) else plain(str(value))
