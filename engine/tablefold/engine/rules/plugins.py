"""Entry points, by which packages add games, bots and tables."""

import logging
from collections import defaultdict
from functools import cache
from importlib.metadata import EntryPoint, entry_points

log = logging.getLogger(__name__)


def claims_in(group: str) -> dict[str, list[EntryPoint]]:
    """Each name's entry points, in the order of `sys.path`."""
    claims = defaultdict(list)
    for entry in entry_points(group=group):
        claims[entry.name].append(entry)
    return dict(claims)


def first_named(group: str, name: str) -> EntryPoint | None:
    if not (claims := claims_in(group).get(name)):
        return None
    warn_of_rivals(claims[0], claims)
    return claims[0]


def warn_of_rivals(used: EntryPoint, claims: list[EntryPoint]) -> None:
    if ignored := [_source(entry) for entry in claims if entry.value != used.value]:
        _warn_once(
            f"Several packages claim the name {used.name} in {used.group}."
            f" Using {_source(used)}, and not {' or '.join(ignored)}."
        )


def _source(entry: EntryPoint) -> str:
    return f"{entry.value} from {entry.dist.name}" if entry.dist else entry.value


@cache
def _warn_once(text: str) -> None:
    log.warning("%s", text)
