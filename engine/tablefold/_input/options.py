"""`-o KEY=VALUE` and `--config FILE`, as a game's config and a match's settings."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from tablefold._input.complaints import Failure, Warn, WrongCall, warn
from tablefold._input.fields import fields_of, find_field, is_map, set_field, set_path
from tablefold._input.files import read_data
from tablefold._input.names import loose, names_any
from tablefold._input.pairs import split_pairs, taken_apart
from tablefold.api.v1.match_pb2 import MatchSettings
from tablefold.engine import AnyGame, Game

# Flags that stand beside the options on a command line, and so get taken for them.
_FLAGS = ("--seed", "--bots", "--bot-level", "--bot-delay", "--games", "--workers", "--server")


def read_options(
    game: AnyGame,
    pairs: Iterable[str] | None = None,
    file: Path | None = None,
    players: int | None = None,
    warn: Warn = warn,
) -> tuple[Message, MatchSettings]:
    """The config and settings that were asked for. Defaults and ranges are the engine's job."""
    config: Message = game.config_type()
    settings = fill_config(config, game, pairs, file, warn)
    settings.players = players or settings.players
    return config, settings


def fill_config(
    config: Message,
    game: AnyGame | None,
    pairs: Iterable[str] | None,
    file: Path | None,
    warn: Warn = warn,
) -> MatchSettings:
    """As `read_options`, also for a game that only the server has."""
    reader = _Reader(config, game, warn)
    if file is not None:
        reader.read_file(file)
    for key, value in split_pairs(pairs, "-o").items():
        reader.read_pair(key, value)
    return reader.settings


class _Reader:
    def __init__(self, config: Message, game: AnyGame | None, warn: Warn) -> None:
        self.settings = MatchSettings()
        self._config = config
        self._game = game
        self._warn = warn
        self._fields = fields_of(config) + fields_of(self.settings)

    def read_file(self, file: Path) -> None:
        named: dict[str, str] = {}
        for key, value in self._options_in(file).items():
            try:
                name = self._set(key, value, file)
                if named.setdefault(name, key) != key:
                    raise WrongCall(f"{name} is given twice, as '{named[name]}' and '{key}'.")
            except WrongCall as mistake:
                raise WrongCall(f"{file}: {mistake}") from None
        for label in sorted(self.settings.labels):
            if self._is_option(label) or _flag_named(label):
                self._warn(
                    f"{file}: {label} is among the labels, so it is only a label and sets nothing."
                    " An option goes above [labels]."
                )

    def read_pair(self, key: str, value: str) -> None:
        apart = taken_apart("-o", key, value)
        try:
            name = self._set(key, value, None)
        except Failure:
            if apart:
                raise WrongCall(f"-o takes one option at a time. Write: {apart}") from None
            raise
        if apart:
            self._warn(f"{name} is all of '{value}'. For several options, write: {apart}")

    def _is_option(self, name: str) -> bool:
        return names_any([name], (field.name for field in self._fields))

    def _options_in(self, file: Path) -> dict[str, Any]:
        """A file that is itself an option's value, as a card set is, stands for that option."""
        data = read_data(file, self._warn)
        if not data:
            self._warn(f"{file} sets no options.")
        if not any(map(self._is_option, data)):
            for field in filter(_takes_a_table, fields_of(self._config)):
                assert field.message_type is not None
                if names_any(data, field.message_type.fields_by_name):
                    return {field.name: data}
        return data

    def _set(self, key: str, value: Any, file: Path | None) -> str:
        """Set one option, and give its proper name."""
        first, dot, rest = key.partition(".")
        if not self._is_option(first) and (flag := _flag_named(first)):
            raise WrongCall(
                f"'{first}' is not an option. Give it as the flag {flag}, to a command that has it."
            )
        field = find_field(self._fields, first)
        is_setting = field.containing_type is self.settings.DESCRIPTOR
        if dot or is_setting or not _takes_a_table(field):
            set_path(self.settings if is_setting else self._config, field.name + dot + rest, value)
        else:
            self._set_table(field, value, file)
        return field.name + dot + rest

    def _set_table(self, field: FieldDescriptor, value: Any, file: Path | None) -> None:
        source = str(file)
        if isinstance(value, str):
            if not value:
                raise WrongCall(f"{field.name} needs the name of a TOML or JSON file.")
            path = (file.parent if file else Path()) / Path(value).expanduser()
            value, source = read_data(path, self._warn), str(path)
            if field.is_repeated and list(value) == [field.name]:
                # A TOML file can't be a bare list.
                value = value[field.name]
        elif not isinstance(value, Mapping | list):
            raise WrongCall(f"{field.name} must be a table or the name of a file, not {value!r}.")
        self._config.ClearField(field.name)
        if self._game is not None and type(self._game).parse_option is not Game.parse_option:
            self._game.parse_option(self._config, field.name, value, source)
        else:
            # The default parser is protobuf's, which wants enums' full names and suggests nothing.
            set_field(self._config, field, value, field.name)


def _flag_named(name: str) -> str:
    return next((flag for flag in _FLAGS if loose(flag) == loose(name)), "")


def _takes_a_table(field: FieldDescriptor) -> bool:
    return field.message_type is not None and not is_map(field)
