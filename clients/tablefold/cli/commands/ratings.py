"""`tablefold ratings`: a game's leaderboard."""

from itertools import islice
from typing import Annotated

import typer

from tablefold.cli.config import flags
from tablefold.cli.failure import WrongCall

_HEADINGS = ("RANK", "RATING", "MATCHES", "FIRSTS", "PLAYER", "NAME")


def register(app: typer.Typer) -> None:
    app.command()(ratings)


def ratings(
    game: flags.GameId,
    player: Annotated[
        str | None, typer.Option("--player", metavar="ID", help="Only this player's.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, max=10**9, metavar="N", help="Only the highest N.")
    ] = None,
    server: flags.Server = None,
    api_key: flags.ApiKey = None,
    player_token: flags.PlayerToken = None,
    as_json: flags.Json = False,
) -> None:
    """List the ratings of a game's verified players, highest first."""
    from tablefold.cli.config.connection import connect
    from tablefold.cli.config.flag_values import choose_game
    from tablefold.cli.terminal.output import note, say_columns, say_json

    if player == "":
        raise WrongCall("--player needs a player's id.")
    with connect(server, api_key, player_token=player_token) as client:
        game = choose_game(client.list_games(), game).game
        found = list(islice(client.players.list_ratings(game, player_id=player or ""), limit))
    if as_json:
        for each in found:
            say_json(each)
    elif found:
        rows = (
            (each.rank, f"{each.rating:z.1f}", each.matches, each.firsts, each.player_id, each.name)
            for each in found
        )
        say_columns([_HEADINGS, *rows])
    else:
        note("No ratings. They come from rated matches between verified players.")
