"""Which key picks which line of a list."""

import re
from collections.abc import Collection, Sequence

from tablefold.cli.commands.play.menu import Entry

# The letters that are left out are the table's own.
KEYS = "1234567890adfghijklmopsuvwyz"


def keyed(entries: Sequence[Entry], taken: Collection[str] = ()) -> list[tuple[str, Entry]]:
    """The lines with their keys, in the order to show them. Those past the last key have none."""
    usable = [key for key in KEYS if key not in taken]
    places = _places(entries, usable)
    own = _numbers(entries) or [entry.key for entry in entries]
    wanted = [key or place for key, place in zip(own, places, strict=True)]
    free = (key for key in usable if key not in wanted)
    lines = [(key or next(free, ""), entry) for key, entry in zip(wanted, entries, strict=True)]
    return sorted(lines, key=lambda line: KEYS.find(line[0])) if any(places) else lines


def _numbers(entries: Sequence[Entry]) -> list[str]:
    """Where lines differ only in a number, as wagers do, it is their key."""
    split = [re.fullmatch(r"(\D*) (\d+)", entry.label) for entry in entries]
    numbers = [found[2] for found in split if found]
    stems = {found[1] for found in split if found}
    if len(stems) != 1 or not len(set(numbers)) == len(entries) > 1:
        return []
    letters = (key for key in KEYS if not key.isdigit())
    return [number if len(number) == 1 else next(letters, "") for number in numbers]


def _places(entries: Sequence[Entry], keys: Sequence[str]) -> list[str]:
    """A square or a card keeps the key of its place, whichever of its neighbours may be picked."""
    spots = [entry.spot for entry in entries if entry.spot]
    is_one_group = len({spot.group for spot in spots}) == 1 and len(set(spots)) == len(spots)
    if not is_one_group or len(entries) - len(spots) + spots[0].of > len(keys):
        return [""] * len(entries)
    return [keys[entry.spot.at] if entry.spot else "" for entry in entries]
