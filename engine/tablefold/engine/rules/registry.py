"""Finding games, ours and other people's, through the `tablefold.games` entry-point group."""

import logging
from difflib import get_close_matches
from functools import cache
from importlib.metadata import EntryPoint

from tablefold.api.v1 import errors_pb2
from tablefold.engine.rules.errors import MatchError
from tablefold.engine.rules.game import AnyGame, Game
from tablefold.engine.rules.plugins import claims_in, warn_of_rivals
from tablefold.engine.rules.wording import plain

log = logging.getLogger(__name__)

_added: dict[str, AnyGame] = {}


@cache
def _entries() -> dict[str, list[EntryPoint]]:
    return claims_in("tablefold.games")


def add_game(game: AnyGame) -> None:
    """From now on, this process counts it among the installed games."""
    _added[game.id] = game


@cache
def find_game(game_id: str) -> AnyGame:
    """The installed game with this id."""
    if game_id in _added:
        return _added[game_id]
    entries = _entries()
    if game_id not in entries:
        nearest = get_close_matches(game_id[:100].lower(), installed_ids(), n=1)
        hint = f" Did you mean {nearest[0]}?" if nearest else ""
        raise _unknown(
            f"There is no game '{plain(game_id[:100])}'.{hint}"
            f" The games are: {', '.join(installed_ids())}."
        )
    entry = entries[game_id][-1]
    warn_of_rivals(entry, entries[game_id])
    try:
        game = entry.load()()
    except Exception as error:
        raise _unknown(f"The game {game_id} is installed, but fails to load: {error!r}.") from error
    if not isinstance(game, Game) or game.id != game_id:
        raise _unknown(f"The entry point {game_id} is not a Game with that id.")
    return game


def installed_ids() -> list[str]:
    """The games' ids, without loading any."""
    return sorted([*_entries(), *_added])


def installed_games() -> list[AnyGame]:
    """Every game that loads, by id. A broken one doesn't take the others with it."""
    games = []
    for game_id in installed_ids():
        try:
            games.append(find_game(game_id))
        except MatchError as error:
            log.warning("%s", error)
    return games


def _unknown(message: str) -> MatchError:
    return MatchError(errors_pb2.ERROR_REASON_UNKNOWN_GAME, message)
