"""`--bot` and `--bot-level`: which bots are named, and whether they load."""

import sys
from contextlib import redirect_stdout

from tablefold._input.complaints import warn
from tablefold.bots import RandomBot, sensible_bot
from tablefold.cli.failure import Failure, WrongCall
from tablefold.engine import AnyGame
from tablefold.search import find_bot

_LEVELS = ("sensible", "random", "search")


def bots_named(game: AnyGame, bots: list[str], levels: str | None) -> list[str]:
    if bots and levels is not None:
        raise WrongCall("Give either --bot or --bot-level.")
    typed = ",".join(bots) if bots else "sensible" if levels is None else levels
    names = [_tidied(name) for name in typed.split(",")]
    if not bots and not set(names) <= set(_LEVELS):
        raise WrongCall(
            f"--bot-level takes search, sensible or random, with commas between, not '{typed}'."
            " For other bots, give --bot."
        )
    if not all(names):
        raise WrongCall(f"--bot takes names with commas between, not '{typed}'.")
    if "sensible" in names and not _has_own_bot(game):
        names = ["random" if name == "sensible" else name for name in names]
        who = "every seat plays" if set(names) == {"random"} else "a sensible seat plays"
        warn(f"{game.id} has no bot of its own, so {who} at random.")
    # What a bot's module prints must stay out of the results.
    with redirect_stdout(sys.stderr):
        for name in dict.fromkeys(names):
            find_bot(name, game.id)
    return names


def _tidied(name: str) -> str:
    name = name.strip()
    is_ours = name.rstrip("0123456789").removesuffix(":").lower() in _LEVELS
    return name.lower() if is_ours else name


def _has_own_bot(game: AnyGame) -> bool:
    try:
        return type(sensible_bot(game.id)) is not RandomBot
    except Exception as error:
        raise Failure(f"The bot of {game.id} fails to load: {error!r}.") from error
