"""A game's options, and the settings that every match has: defaults and ranges."""

from collections.abc import Iterable

from google.protobuf.message import Message
from msgspec import Struct

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.match_pb2 import MatchSettings
from tablefold.engine.rules.errors import OptionError

DEFAULT_MAX_LAG_SECONDS = 0.15
DEFAULT_MAX_TIMEOUTS = 3
SHORTEST_TURN_SECONDS = 0.05


class Option(Struct, frozen=True):
    """A field of a game's config. Declare a scalar one `optional`, so that zero is a value."""

    name: str
    description: str
    default: bool | int | float | str | None = None
    """With none, `Game.configure` works it out. For an enum, the value's number."""
    min: float | None = None
    max: float | None = None
    formerly: bool | int | float | str | Message | None = None
    """For an option that came with new rules: the value that plays as the old ones did."""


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


def spell_out_former_rules(config: Message, options: Iterable[Option]) -> None:
    """A stored config lacks the options that are newer than it, whose defaults are new rules."""
    stored = {field.name for field, _ in config.ListFields()}
    for option in options:
        if option.formerly is not None and option.name not in stored:
            config.MergeFrom(type(config)(**{option.name: option.formerly}))


def apply_settings(settings: MatchSettings, min_players: int, max_players: int) -> None:
    """Fill in the defaults, and check the ranges."""
    settings.players = settings.players or min_players
    check_range("players", settings.players, min_players, max_players)
    if settings.turn_seconds:
        check_range("turn_seconds", settings.turn_seconds, SHORTEST_TURN_SECONDS, 2_592_000)
    _check_enum(settings, "arbitration")
    _check_enum(settings, "spectators")
    settings.arbitration = settings.arbitration or match_pb2.ARBITRATION_ARRIVAL
    settings.spectators = settings.spectators or match_pb2.SPECTATORS_ANYONE
    settings.max_lag_seconds = settings.max_lag_seconds or DEFAULT_MAX_LAG_SECONDS
    check_range("max_lag_seconds", settings.max_lag_seconds, 0.01, 1)
    check_range("last_word_seconds", settings.last_word_seconds, 0, 600)
    _apply_clock_settings(settings)


def _apply_clock_settings(settings: MatchSettings) -> None:
    if settings.bank_seconds:
        check_range("bank_seconds", settings.bank_seconds, 1, 31_536_000)
    check_range("increment_seconds", settings.increment_seconds, 0, 2_592_000)
    if settings.increment_seconds and not settings.bank_seconds:
        raise OptionError("increment_seconds adds to a bank, so it needs bank_seconds.")
    check_range("max_timeouts", settings.max_timeouts, 0, 1000)
    _check_enum(settings, "out_of_time")
    has_penalty = settings.out_of_time > match_pb2.OUT_OF_TIME_DEFAULT_MOVE
    if has_penalty and not (settings.turn_seconds or settings.bank_seconds):
        raise OptionError("out_of_time needs a clock: set turn_seconds or bank_seconds.")
    if settings.rated and settings.out_of_time == match_pb2.OUT_OF_TIME_STAND_IN:
        raise OptionError("A rated match can't have stand-ins. Let out_of_time be a forfeit.")
    if has_penalty or settings.end_when_abandoned:
        settings.max_timeouts = settings.max_timeouts or DEFAULT_MAX_TIMEOUTS
    elif settings.max_timeouts:
        raise OptionError("max_timeouts leads to nothing: set out_of_time or end_when_abandoned.")
