from pathlib import Path
from typing import Annotated

import typer

from tablefold.cli.config import flags


def register(app: typer.Typer) -> None:
    app.command()(demo)


def demo(
    game_id: flags.GameOrFile = "takeover",
    players: flags.Players = None,
    seed: flags.Seed = None,
    fast: Annotated[bool, typer.Option("--fast", help="The bots don't pause.")] = False,
    export: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the match, as a .tfm file.")
    ] = None,
    options: flags.Options = None,
    config_file: flags.ConfigFile = None,
) -> None:
    """Watch bots play a match on a temporary server, and verify its log."""
    from tablefold._input.names import installed_game
    from tablefold._input.options import read_options
    from tablefold.cli.commands.demo.match import demonstrate
    from tablefold.cli.runtime.event_loop import run

    game = installed_game(game_id)
    config, settings = read_options(game, options, config_file, players)
    run(demonstrate(game, config, settings, seed, 0 if fast else None, export))
