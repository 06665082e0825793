"""Telling a game's author of an error that search plays on without."""

import logging
from traceback import walk_tb

log = logging.getLogger(__name__)

_warned_of: set[tuple[str, str, int]] = set()


def warn_of_dropped_playout(game_id: str, error: Exception) -> None:
    """Once for each line that raises, since one search may meet it thousands of times."""
    *_, (frame, line) = walk_tb(error.__traceback__)
    if (place := (game_id, frame.f_code.co_filename, line)) not in _warned_of:
        _warned_of.add(place)
        log.warning(
            "Search drops each playout of %s that raises the error below. If play can reach that"
            " position, the game or its bot has a bug. If not, rule the position out in"
            " resample_hidden, or in a Tabletop's is_possible.",
            game_id,
            exc_info=error,
        )
