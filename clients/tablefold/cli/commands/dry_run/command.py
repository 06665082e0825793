from typing import Annotated

import typer

from tablefold.cli.config import flags


def register(app: typer.Typer) -> None:
    app.command()(dry_run)


def dry_run(
    match_id: flags.MatchId,
    action: Annotated[str, typer.Argument(metavar="ACTION", help="Its type, such as Deploy.")],
    fields: Annotated[
        str, typer.Argument(metavar="JSON", help="Its fields, as in '{\"cut\": 3}'.")
    ] = "{}",
    seat: Annotated[
        int | None,
        typer.Option(min=1, max=1000, metavar="N", help="Which seat, if you have several."),
    ] = None,
    server: flags.Server = None,
    token: flags.Token = None,
    player_token: flags.PlayerToken = None,
    as_json: flags.Json = False,
) -> None:
    """Say why an action of yours would be refused now, without making it. If so, exit 1."""
    from tablefold.cli.commands.dry_run.checking import check
    from tablefold.cli.config.own_seats import Player
    from tablefold.cli.runtime.event_loop import run

    player = Player(seat=seat or 0, token=token or "", player_token=player_token or "")
    if not run(check(server, match_id, player, action, fields, as_json=as_json)):
        raise typer.Exit(1)
