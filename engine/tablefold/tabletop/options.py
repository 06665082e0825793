"""A game's options, and the config message that is made from them."""

import copyreg
import re
from collections.abc import Sequence
from enum import StrEnum
from typing import Any, TypeVar

from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor_pb2 import FieldDescriptorProto, FileDescriptorProto
from google.protobuf.message import Message

from tablefold import engine
from tablefold.api.v1.match_pb2 import MatchSettings
from tablefold.tabletop.mistakes import mistake
from tablefold.tabletop.state import State
from tablefold.tabletop.table import Part, Table, require_fixed

V = TypeVar("V", bound=int | StrEnum)

_LARGEST = 2**31 - 1
# Never more than these, or a setting of a later release would take a name from somebody's game.
_SETTINGS = [each.name for each in MatchSettings.DESCRIPTOR.fields if each.number <= 19]
_TAKEN = {*_SETTINGS, "seed", "bots", "game", "config"}


class Option(Part[V]):
    """What whoever sets up a match may choose: an int in a range, a bool, or one of a StrEnum."""

    def __init__(
        self, description: str, default: V, *, min: int | None = None, max: int | None = None
    ) -> None:
        super().__init__()
        require_fixed(default, min, max)
        if not isinstance(description, str) or not isinstance(default, int | StrEnum):
            raise mistake(
                'Write Option("What it is.", default), with an int, a bool or a StrEnum\'s member.'
            )
        if isinstance(default, bool | StrEnum):
            if (min, max) != (None, None):
                raise mistake("Only a number has a range. Take out min and max.")
        elif min is None or max is None or not -_LARGEST <= min <= default <= max <= _LARGEST:
            raise mistake(f"Give it a min and a max, of up to 9 digits, with {default} between.")
        self._description, self._default, self._range = description, default, (min, max)
        self._members: list[StrEnum] = list(type(default)) if isinstance(default, StrEnum) else []

    def _on(self, table: Table) -> V:
        number = table.state.numbers[self.name]
        kind: Any = type(self._default)
        value: V = kind(self._members[number - 1] if self._members else number)
        return value

    def _take_from(self, config: Message, state: State) -> None:
        # A config that was stored before this option was added lacks it.
        given = getattr(config, self.name) if config.HasField(self.name) else self._number
        state.numbers[self.name] = int(given)

    @property
    def _number(self) -> int:
        default = self._default
        return self._members.index(default) + 1 if isinstance(default, StrEnum) else default

    @property
    def _for_engine(self) -> engine.Option:
        return engine.Option(self.name, self._description, self._number, *self._range)

    def _add_to(self, file: FileDescriptorProto) -> None:
        if self.name in _TAKEN or not re.fullmatch("[a-z][a-z0-9_]*", self.name):
            why = "is a setting of every match" if self.name in _TAKEN else "is not in a-z"
            raise mistake(f"The name {self.name} {why}. Give the option another.", self.where)
        config = file.message_type[0]
        field = config.field.add(name=self.name, number=len(config.field) + 1)
        field.label, field.proto3_optional = FieldDescriptorProto.LABEL_OPTIONAL, True
        field.oneof_index = len(config.oneof_decl)
        config.oneof_decl.add(name=f"_{self.name}")
        if self._members:
            enum = file.enum_type.add(name=self.name.title().replace("_", ""))
            for number, name in enumerate(["UNSPECIFIED", *(each.name for each in self._members)]):
                enum.value.add(name=f"{self.name}_{name}".upper(), number=number)
            field.type, field.type_name = field.TYPE_ENUM, f".{file.package}.{enum.name}"
        else:
            field.type = field.TYPE_BOOL if isinstance(self._default, bool) else field.TYPE_SINT32


def config_type_of(game_id: str, options: Sequence[Option[Any]]) -> type[Message]:
    """What protoc would make of a .proto file with a field for each option, in their order."""
    package = f"tablefold.tabletop.game_{game_id.replace('-', '_')}"
    name = f"{package.replace('.', '/')}.proto"
    file = FileDescriptorProto(name=name, package=package, syntax="proto3")
    file.message_type.add(name="Config")
    for option in options:
        option._add_to(file)
    try:
        return _class_of(file.SerializeToString())
    except TypeError as error:
        raise mistake(
            f"Another game with the id {game_id} is loaded, and has other options."
            " Give this one an `id` of its own."
        ) from error


def _class_of(file: bytes) -> type[Message]:
    described = descriptor_pool.Default().AddSerializedFile(file)
    kind: type[Message] = message_factory.GetMessageClass(described.message_types_by_name["Config"])
    # No module has this class, so a config goes to a worker process with its description.
    copyreg.pickle(kind, lambda config: (_unpickled, (file, config.SerializeToString())))
    return kind


def _unpickled(file: bytes, config: bytes) -> Message:
    return _class_of(file).FromString(config)
