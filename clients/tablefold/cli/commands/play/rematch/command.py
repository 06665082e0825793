from typing import Annotated

import typer

from tablefold.cli.config import flags


def register(app: typer.Typer) -> None:
    app.command()(rematch)


def rematch(
    match_id: flags.MatchId,
    decline: Annotated[bool, typer.Option("--decline", help="Refuse it, for everyone.")] = False,
    name: Annotated[
        str, typer.Option("--name", metavar="NAME", help="Who you were, if you had several seats.")
    ] = "",
    seat: Annotated[
        int | None, typer.Option(min=1, max=1000, metavar="N", help="Or which seat you had.")
    ] = None,
    lines: flags.Lines = False,
    server: flags.Server = None,
    token: flags.Token = None,
    api_key: flags.ApiKey = None,
    player_token: flags.PlayerToken = None,
    as_json: flags.Json = False,
) -> None:
    """Offer or accept a rematch of a finished match. It starts when all have agreed."""
    from tablefold.cli.commands.play.rematch.answering import answer
    from tablefold.cli.config.own_seats import Player
    from tablefold.cli.runtime.event_loop import run

    player = Player(name, seat or 0, "", token or "", lines, player_token or "")
    run(answer(server, api_key, match_id, player, declines=decline, as_json=as_json))
