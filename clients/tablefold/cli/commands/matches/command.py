from itertools import islice
from typing import Annotated, Literal

import typer

from tablefold.cli.config import flags


def register(app: typer.Typer) -> None:
    app.command()(matches)


def matches(
    game: Annotated[str, typer.Option("--game", metavar="GAME", help="Only of this game.")] = "",
    status: Annotated[
        Literal["lobby", "playing", "paused", "ended", "closed"] | None,
        typer.Option(case_sensitive=False, help="Only with this status."),
    ] = None,
    labels: flags.Labels = None,
    limit: Annotated[
        int | None, typer.Option(min=1, max=10**9, metavar="N", help="Only the newest N.")
    ] = None,
    server: flags.Server = None,
    api_key: flags.ApiKey = None,
    as_json: flags.Json = False,
) -> None:
    """List the listed matches, newest first."""
    from tablefold._input.pairs import read_labels
    from tablefold.api.v1.match_pb2 import MatchStatus
    from tablefold.cli.commands.matches.listing import say_matches
    from tablefold.cli.config.connection import connect
    from tablefold.cli.config.flag_values import game_to_filter_by
    from tablefold.cli.terminal.output import say_json

    with connect(server, api_key) as client:
        found = client.list_matches(
            game=game_to_filter_by(client, game),
            status=MatchStatus.Value(f"MATCH_STATUS_{status or 'unspecified'}".upper()),
            labels=read_labels(labels),
        )
        if as_json:
            for match in islice(found, limit):
                say_json(match)
        else:
            say_matches(islice(found, limit))
