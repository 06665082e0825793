"""Flags that take KEY=VALUE, once for each pair."""

import re
import shlex
from collections.abc import Iterable

from tablefold._input.complaints import WrongCall, warn

_BEFORE_A_KEY = re.compile(r"[,;\s]+(?=[^\W\d][\w.-]*=)")


def split_pairs(pairs: Iterable[str] | None, flag: str) -> dict[str, str]:
    """The keys and values of a repeated flag."""
    table = {}
    for pair in pairs or ():
        key, equals, value = pair.partition("=")
        if not equals or not key.strip():
            raise WrongCall(f"{flag} takes KEY=VALUE, not '{pair}'.")
        table[key.strip()] = value.strip()
    return table


def read_labels(pairs: Iterable[str] | None) -> dict[str, str]:
    labels = split_pairs(pairs, "--label")
    for key, value in labels.items():
        if apart := taken_apart("--label", key, value):
            warn(f"the label {key} is all of '{value}'. For several labels, write: {apart}")
    return labels


def taken_apart(flag: str, key: str, value: str) -> str:
    """If the value seems to hold more pairs, each with a flag of its own. Otherwise nothing."""
    first, *others = _BEFORE_A_KEY.split(value)
    pairs = [f"{key}={first}", *others] if others else []
    return " ".join(f"{flag} {shlex.quote(pair)}" for pair in pairs)
