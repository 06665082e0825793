from typing import Annotated

import typer

from tablefold.cli.config import flags
from tablefold.cli.failure import WrongCall


def register(app: typer.Typer) -> None:
    app.command()(play)


def play(
    target: Annotated[
        str, typer.Argument(metavar="GAME-OR-MATCH", help="A game to start, or a match to join.")
    ],
    bots: Annotated[
        int | None,
        typer.Option(
            min=0, max=1000, metavar="N", help="How many bots to play. By default, the fewest."
        ),
    ] = None,
    bot_level: Annotated[flags.Level | None, flags.level_option("--bot-level")] = None,
    bot_delay: Annotated[float | None, flags.delay_option("--bot-delay")] = None,
    options: flags.Options = None,
    config_file: flags.ConfigFile = None,
    seed: flags.Seed = None,
    name: flags.Name = "",
    seat: Annotated[
        int | None,
        typer.Option(min=1, max=1000, metavar="N", help="Which seat. By default, the lowest free."),
    ] = None,
    invitation: Annotated[
        str, typer.Option("--invitation", metavar="CODE", help="Your invitation code.")
    ] = "",
    lines: flags.Lines = False,
    server: flags.Server = None,
    token: flags.Token = None,
    api_key: flags.ApiKey = None,
    player_token: flags.PlayerToken = None,
) -> None:
    """Play in the terminal: a game against bots, which needs no server, or a match by its id."""
    from tablefold._input.names import looks_like_a_game
    from tablefold.cli.commands.play.new_match import NewMatch, play_game
    from tablefold.cli.commands.play.sitting import play_match
    from tablefold.cli.config.own_seats import Player
    from tablefold.cli.runtime.event_loop import run

    player = Player(name, seat or 0, invitation, token or "", lines, player_token or "")
    if bots is not None or looks_like_a_game(target):
        if invitation:
            raise WrongCall("--invitation is for joining a match. Give the match's id.")
        new = NewMatch(target, bots, bot_level, bot_delay, options, config_file, seed)
        run(play_game(server, api_key, new, player))
    elif options or any(each is not None for each in (bot_level, bot_delay, config_file, seed)):
        raise WrongCall(
            "-o, --config, --seed, --bot-level and --bot-delay are for a new match."
            " Give a game, and --bots."
        )
    else:
        run(play_match(server, api_key, flags.match_id_from(target), player))
