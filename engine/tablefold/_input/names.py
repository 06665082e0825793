"""Matching a name that was typed with those that are known."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from pathlib import Path

from tablefold._input.game_files import is_game_file, load_game_file
from tablefold.engine import AnyGame, find_game
from tablefold.engine.rules.registry import installed_ids


def loose(name: str) -> str:
    """A name without what people vary: its case, its width, and what is between its words."""
    # Normalizing a run of accents takes quadratic time, and no real name is this long.
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", name[:200])).casefold()


def names_any(typed: Iterable[str], known: Iterable[str]) -> bool:
    return not set(map(loose, typed)).isdisjoint(map(loose, known))


def nearest(name: str, known: Iterable[str]) -> str:
    by_loose = {loose(candidate): candidate for candidate in known}
    close = get_close_matches(loose(name)[:100], by_loose, n=1, cutoff=0.5)
    return f" Did you mean {by_loose[close[0]]}?" if close else ""


def game_id_among(typed: str, ids: Collection[str]) -> str:
    """The one id with the same letters and digits, as "mad" for "M.A.D.", or else `typed`."""
    alike = [each for each in ids if _letters(each) == _letters(typed)]
    return alike[0] if len(alike) == 1 else typed


def installed_game(typed: str) -> AnyGame:
    """The game that a user named, by its id or its file."""
    if is_game_file(typed):
        return load_game_file(Path(typed))
    return find_game(game_id_among(typed, installed_ids()))


def looks_like_a_game(target: str) -> bool:
    """A mistyped game should be told so, and not be looked for on a server as a match."""
    if is_game_file(target):
        return True
    ids = installed_ids()
    return bool(get_close_matches(game_id_among(target, ids).lower(), ids, 1, 0.75))


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, loose(name)))
