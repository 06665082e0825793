"""`tablefold matches`: the listed matches."""

from itertools import islice

import typer

from tablefold.cli.config import flags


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
    server: flags.Server = None,
    api_key: flags.ApiKey = None,
    as_json: flags.Json = False,
) -> None:
    """List the listed matches, newest first."""
    from tablefold.cli.config.connection import connect
    from tablefold.cli.config.match_filters import match_filters
    from tablefold.cli.terminal.match_list import say_matches

    with connect(server, api_key) as client:
        filters = match_filters(server, game, status, labels, player, since, until)
        say_matches(islice(client.list_matches(**filters), limit), as_json=as_json)
