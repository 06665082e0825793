"""`-o KEY=VALUE` and `--config FILE`, as a game's config and a match's settings."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from tablefold.api.v1.match_pb2 import MatchSettings
from tablefold.cli.failure import WrongCall
from tablefold.cli.fields import fields_of, find_field, names_any, set_field, set_path, split_pairs
from tablefold.cli.files import read_data
from tablefold.cli.output import note
from tablefold.engine import AnyGame, Game


def read_options(
    game: AnyGame,
    pairs: Iterable[str] | None = None,
    file: Path | None = None,
    players: int | None = None,
) -> tuple[Message, MatchSettings]:
    """The config and settings that were asked for. Defaults and ranges are the engine's job."""
    config: Message = game.config_type()
    settings = fill_config(config, game, pairs, file)
    settings.players = players or settings.players
    return config, settings


def fill_config(
    config: Message, game: AnyGame | None, pairs: Iterable[str] | None, file: Path | None
) -> MatchSettings:
    """As `read_options`, also for a game that only the server has."""
    settings = MatchSettings()
    if file is not None:
        named: dict[str, str] = {}
        for key, value in _options_in(file, config).items():
            try:
                name = _set(config, settings, game, key, value, file)
                if named.setdefault(name, key) != key:
                    raise WrongCall(f"{name} is given twice, as '{named[name]}' and '{key}'.")
            except WrongCall as mistake:
                raise WrongCall(f"{file}: {mistake}") from None
    for key, value in split_pairs(pairs, "-o").items():
        _set(config, settings, game, key, value, None)
    return settings


def _options_in(file: Path, config: Message) -> dict[str, Any]:
    """A file that is itself the value of an option, as a card set is, stands for that option."""
    data = read_data(file)
    if not data:
        note(f"warning: {file} sets no options.")
    if not names_any(data, config.DESCRIPTOR.fields_by_name):
        for field in filter(_takes_a_table, fields_of(config)):
            assert field.message_type is not None
            is_it = names_any(data, field.message_type.fields_by_name)
            if is_it and not names_any(data, MatchSettings.DESCRIPTOR.fields_by_name):
                return {field.name: data}
    return data


def _set(
    config: Message,
    settings: MatchSettings,
    game: AnyGame | None,
    key: str,
    value: Any,
    file: Path | None,
) -> str:
    """Set one option, and give its proper name."""
    first, dot, rest = key.partition(".")
    field = find_field(fields_of(config) + fields_of(settings), first)
    owner = settings if field.containing_type is settings.DESCRIPTOR else config
    if dot or owner is settings or not _takes_a_table(field):
        set_path(owner, field.name + dot + rest, value)
        return field.name + dot + rest
    source = str(file)
    if isinstance(value, str):
        if not value:
            raise WrongCall(f"{field.name} needs the name of a TOML or JSON file.")
        path = (file.parent if file else Path()) / Path(value).expanduser()
        value, source = read_data(path), str(path)
        if field.is_repeated and list(value) == [field.name]:
            # A TOML file can't be a bare list.
            value = value[field.name]
    elif not isinstance(value, Mapping | list):
        raise WrongCall(f"{field.name} must be a table or the name of a file, not {value!r}.")
    config.ClearField(field.name)
    if game is not None and type(game).parse_option is not Game.parse_option:
        game.parse_option(config, field.name, value, source)
    else:
        # The default parser is protobuf's, which wants enums' full names and suggests nothing.
        set_field(config, field, value, field.name)
    return field.name


def _takes_a_table(field: FieldDescriptor) -> bool:
    return field.message_type is not None and not field.message_type.GetOptions().map_entry
