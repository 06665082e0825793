"""The games, as `ListGames` describes them."""

from typing import Any

from google.protobuf import descriptor_pb2

from tablefold.api.v1.lobby_pb2 import GameInfo, OptionInfo
from tablefold.engine import AnyGame, Option


def game_info(game: AnyGame, *, with_descriptors: bool) -> GameInfo:
    info = GameInfo(
        game=game.id,
        title=game.title,
        summary=game.summary,
        credit=game.credit,
        rules=game.rules,
        min_players=game.min_players,
        max_players=game.max_players,
        rules_version=game.rules_version,
        options=[_option_info(game, option) for option in game.options],
        config_type=game.config_type.DESCRIPTOR.full_name,
        view_type=game.view_type.DESCRIPTOR.full_name,
        action_types=[kind.DESCRIPTOR.full_name for kind in game.actions],
        fact_types=[kind.DESCRIPTOR.full_name for kind in game.facts],
    )
    if with_descriptors:
        files: dict[str, descriptor_pb2.FileDescriptorProto] = {}
        for kind in (game.config_type, game.view_type, *game.actions, *game.facts):
            _add_file(files, kind.DESCRIPTOR.file)
        info.descriptors.file.extend(files.values())
    return info


def _option_info(game: AnyGame, option: Option) -> OptionInfo:
    info = OptionInfo(
        name=option.name, description=option.description, min=option.min, max=option.max
    )
    enum = game.config_type.DESCRIPTOR.fields_by_name[option.name].enum_type
    if enum is not None:
        info.choices.extend(value.name for value in enum.values if value.number)
    if isinstance(option.default, bool):
        info.default_value = "on" if option.default else "off"
    elif option.default is not None:
        default = enum.values_by_number[option.default].name if enum else option.default
        info.default_value = str(default)
    return info


def _add_file(files: dict[str, descriptor_pb2.FileDescriptorProto], file: Any) -> None:
    if file.name not in files:
        for imported in file.dependencies:
            _add_file(files, imported)
        files[file.name] = added = descriptor_pb2.FileDescriptorProto.FromString(file.serialized_pb)
        for message in added.message_type:
            _add_json_names(message, file.message_types_by_name[message.name])


def _add_json_names(message: descriptor_pb2.DescriptorProto, known: Any) -> None:
    """Generated Python leaves them out, and some runtimes can't write JSON without them."""
    for field in message.field:
        field.json_name = known.fields_by_name[field.name].json_name
    for nested in message.nested_type:
        _add_json_names(nested, known.nested_types_by_name[nested.name])
