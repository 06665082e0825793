"""A game's options, given as keywords."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from google.protobuf.message import Message

from tablefold.engine import AnyGame, OptionError


def config_with(game: AnyGame, config: Message | None, options: Mapping[str, Any]) -> Message:
    """A copy of `config`, or an empty one, with the options merged into it."""
    kind = game.config_type
    if config is not None and not isinstance(config, kind):
        raise OptionError(f"config must be a {kind.DESCRIPTOR.full_name}.")
    whole: Message = kind() if config is None else copy(config)
    for name, value in options.items():
        if name not in (known := kind.DESCRIPTOR.fields_by_name):
            raise OptionError(f"{game.id} has no option {name}. It has: {', '.join(known)}.")
        try:
            whole.MergeFrom(kind(**{name: value}))
        except (TypeError, ValueError) as error:
            raise OptionError(f"The option {name} can't be {value!r:.100}: {error}") from None
    return whole
