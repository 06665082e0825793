from itertools import islice
from typing import Annotated

import typer

from tablefold.cli.config import flags
from tablefold.cli.failure import WrongCall


def register(app: typer.Typer) -> None:
    app.command()(matches)


def matches(
    game: flags.OnlyGame = "",
    status: flags.Status = None,
    labels: flags.Labels = None,
    player: flags.PlayerId = None,
    since: flags.Since = None,
    until: flags.Until = None,
    limit: flags.Limit = None,
    mine: Annotated[
        bool,
        typer.Option("--mine", help="Your own open matches, and whose turn it is."),
    ] = False,
    follow: Annotated[
        bool, typer.Option("--follow", help="With --mine, go on to print each change.")
    ] = False,
    server: flags.Server = None,
    api_key: flags.ApiKey = None,
    player_token: flags.PlayerToken = None,
    as_json: flags.Json = False,
) -> None:
    """List matches, except unlisted ones, or with --mine your own. The newest come first."""
    from tablefold.cli.commands.matches.mine import Mine
    from tablefold.cli.config.connection import connect
    from tablefold.cli.config.match_filters import match_filters
    from tablefold.cli.runtime.event_loop import run
    from tablefold.cli.terminal.match_list import say_matches

    if follow and (limit or not mine):
        raise WrongCall("--follow goes with --mine, and without --limit.")
    with connect(server, api_key, player_token=player_token) as client:
        filters = match_filters(server, game, status, labels, player, since, until)
        if mine:
            own = Mine(server, player_token, filters, as_json)
            run(own.follow() if follow else own.show(limit))
            return
        say_matches(islice(client.list_matches(**filters), limit), as_json=as_json)
