"""A game's options, and the settings that every match has: defaults and ranges."""

from collections.abc import Iterable

from google.protobuf.message import Message
from msgspec import Struct

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.match_pb2 import MatchSettings
from tablefold.engine.rules.errors import OptionError

DEFAULT_MAX_LAG_SECONDS = 0.15


class Option(Struct, frozen=True):
    """A field of a game's config. Declare a scalar one `optional`, so that zero is a value."""

    name: str
    description: str
    default: bool | int | float | str | None = None
    """With none, `Game.configure` works it out. For an enum, the value's number."""
    min: float | None = None
    max: float | None = None


def check_range(name: str, value: float, low: float | None, high: float | None) -> None:
    # Written so that NaN fails.
    if (low is None or value >= low) and (high is None or value <= high):
        return
    if low is None or high is None:
        allowed = f"at most {high:,}" if low is None else f"at least {low:,}"
    else:
        allowed = f"{low:,}" if low == high else f"from {low:,} to {high:,}"
    raise OptionError(f"{name} must be {allowed}, not {value:,.10g}.")


def _check_enum(message: Message, name: str) -> None:
    field = message.DESCRIPTOR.fields_by_name[name]
    if field.enum_type is None or field.is_repeated:
        return
    if (value := getattr(message, name)) not in field.enum_type.values_by_number:
        names = ", ".join(known.name for known in field.enum_type.values if known.number)
        raise OptionError(f"{name} must be one of {names}, not {value}.")


def apply_options(config: Message, options: Iterable[Option]) -> None:
    """Fill in the defaults, and check the ranges."""
    for option in options:
        field = config.DESCRIPTOR.fields_by_name[option.name]
        if field.is_repeated or field.message_type is not None:
            continue
        _check_enum(config, option.name)
        value = getattr(config, option.name)
        zero_is_a_value = field.has_presence and field.enum_type is None
        if config.HasField(option.name) if zero_is_a_value else value:
            check_range(option.name, value, option.min, option.max)
        elif option.default is not None:
            setattr(config, option.name, option.default)


def apply_settings(settings: MatchSettings, min_players: int, max_players: int) -> None:
    """Fill in the defaults, and check the ranges."""
    settings.players = settings.players or min_players
    check_range("players", settings.players, min_players, max_players)
    if settings.turn_seconds:
        check_range("turn_seconds", settings.turn_seconds, 0.05, 2_592_000)
    _check_enum(settings, "arbitration")
    _check_enum(settings, "spectators")
    settings.arbitration = settings.arbitration or match_pb2.ARBITRATION_ARRIVAL
    settings.spectators = settings.spectators or match_pb2.SPECTATORS_ANYONE
    settings.max_lag_seconds = settings.max_lag_seconds or DEFAULT_MAX_LAG_SECONDS
    check_range("max_lag_seconds", settings.max_lag_seconds, 0.01, 1)
