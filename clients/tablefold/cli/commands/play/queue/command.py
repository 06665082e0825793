from typing import Annotated

import typer

from tablefold.cli.config import flags


def register(app: typer.Typer) -> None:
    app.command()(queue)


def queue(
    game: flags.GameId,
    players: flags.Players = None,
    name: flags.Name = "",
    bots_after: Annotated[
        float | None,
        typer.Option(
            min=0, max=86_400, metavar="SECONDS", help="After this long, bots take the empty seats."
        ),
    ] = None,
    lines: flags.Lines = False,
    server: flags.Server = None,
    api_key: flags.ApiKey = None,
    player_token: flags.PlayerToken = None,
    as_json: flags.Json = False,
) -> None:
    """Wait for opponents, and take a seat with them. Unless signed in, you are a guest."""
    from tablefold.cli.commands.play.queue.waiting import Ticket, queue_up
    from tablefold.cli.config.own_seats import Player
    from tablefold.cli.runtime.event_loop import run

    player = Player(name, in_lines=lines, player_token=player_token or "")
    run(queue_up(server, api_key, Ticket(game, players or 0, bots_after), player, as_json=as_json))
