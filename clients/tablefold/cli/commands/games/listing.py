"""Games, in words."""

import shutil
import textwrap
from collections.abc import Iterable
from itertools import takewhile

from tablefold.api.v1.lobby_pb2 import GameInfo, OptionInfo
from tablefold.cli.config.connection import connect
from tablefold.cli.terminal.output import note, say, say_columns
from tablefold.client import DEFAULT_ADDRESS, UnavailableError


def games_at(server: str | None) -> list[GameInfo]:
    """A newcomer asks what there is to play before starting a server, and should be told."""
    try:
        with connect(server) as client:
            return list(client.list_games())
    except UnavailableError:
        if server:
            raise
    from tablefold.engine import installed_games
    from tablefold.service.api.catalogue import game_info

    note(f"No server answers at {DEFAULT_ADDRESS}. These games are installed here.")
    return [game_info(game, with_descriptors=False) for game in installed_games()]


def say_games(games: Iterable[GameInfo]) -> None:
    rows = [(game.game, _players(game), game.title) for game in games]
    say_columns([("GAME", "PLAYERS", "TITLE"), *rows])


def say_game(game: GameInfo) -> None:
    say(f"{game.title} ({game.game}), for {_players(game)} players")
    for paragraph in filter(None, (game.summary, game.credit, *game.rules.split("\n\n"))):
        say()
        _say_wrapped(paragraph)
    if game.options:
        say()
        say("Options, for -o KEY=VALUE or --config FILE:")
    for option in game.options:
        say(f"  {option.name}{_allowed(option)}")
        _say_wrapped(option.description, indent=" " * 6)


def _players(game: GameInfo) -> str:
    return "-".join(map(str, sorted({game.min_players, game.max_players})))


def _allowed(option: OptionInfo) -> str:
    default, choices = option.default_value, list(option.choices)
    if len(choices) > 1:
        # An enum's names share a prefix, which nobody has to type.
        words = zip(*(name.split("_")[:-1] for name in choices), strict=False)
        cut = sum(len(same[0]) + 1 for same in takewhile(lambda each: len(set(each)) == 1, words))
        default, *choices = (name[cut:].lower() for name in (default, *choices))
    parts = [f"default {default}"] if default else []
    if choices:
        parts.append(" | ".join(choices))
    elif option.HasField("min") and option.HasField("max"):
        parts.append(f"{option.min:.10g} to {option.max:.10g}")
    elif option.HasField("min"):
        parts.append(f"at least {option.min:.10g}")
    elif option.HasField("max"):
        parts.append(f"at most {option.max:.10g}")
    return f" ({'; '.join(parts)})" if parts else ""


def _say_wrapped(text: str, indent: str = "") -> None:
    width = max(40, min(shutil.get_terminal_size().columns, 100))
    for line in textwrap.wrap(text, width, initial_indent=indent, subsequent_indent=indent):
        say(line)
