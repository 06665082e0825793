from typing import Annotated

import typer

from tablefold.cli.config import flags


def register(app: typer.Typer) -> None:
    app.command()(games)


def games(
    game: Annotated[
        str | None, typer.Argument(metavar="GAME", help="Show its rules and options.")
    ] = None,
    server: flags.Server = None,
    as_json: flags.Json = False,
) -> None:
    """List the server's games, or describe one."""
    from tablefold.cli.commands.games import listing
    from tablefold.cli.config.flag_values import choose_game
    from tablefold.cli.terminal.output import say_json

    found = listing.games_at(server)
    if game is not None:
        found = [choose_game(found, game)]
    if as_json:
        for each in found:
            say_json(each)
    elif game is None:
        listing.say_games(found)
    else:
        listing.say_game(found[0])
