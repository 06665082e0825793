from typing import Annotated

import typer

from tablefold.cli.config import flags
from tablefold.cli.failure import WrongCall


def register(app: typer.Typer) -> None:
    app.command()(bot)


def bot(
    match_id: flags.MatchId,
    seats: Annotated[
        int | None,
        typer.Option(min=1, max=1000, metavar="N", help="How many seats to take. By default, 1."),
    ] = None,
    level: Annotated[
        flags.Level | None,
        typer.Option(
            case_sensitive=False,
            metavar="sensible|random",
            help="How well bots play. By default, sensibly. For search, use `host MATCH add-bot`.",
        ),
    ] = None,
    delay: Annotated[float | None, flags.delay_option("--delay")] = None,
    name: flags.Name = "",
    invitations: Annotated[
        list[str] | None,
        typer.Option("--invitation", metavar="CODE", help="An invitation code, for each seat."),
    ] = None,
    token: Annotated[
        str, typer.Option("--token", metavar="TOKEN", help="Take over the seat with this token.")
    ] = "",
    seed: Annotated[
        int | None,
        typer.Option(min=0, max=2**64 - 1, metavar="S", help="Fix the bot's own choices."),
    ] = None,
    server: flags.Server = None,
) -> None:
    """Seat bots in a match, and play them from here until it closes."""
    from tablefold.cli.commands.bot.joining import run_bots
    from tablefold.cli.config.connection import connect_async
    from tablefold.cli.runtime.event_loop import run

    if token and (invitations or seats not in (None, 1)):
        raise WrongCall("--token plays one seat that is already taken. Give it alone.")
    if level == "search":
        raise WrongCall(
            "A search bot looks ahead from positions that only the server can deal, so it runs"
            " there. Seat one with `tablefold host MATCH add-bot --bot-level search`."
        )
    if invitations and seats not in (None, len(invitations)):
        raise WrongCall(f"Give one --invitation for each of the {seats} seats.")
    run(
        run_bots(
            connect_async(server),
            match_id,
            invitations=invitations or [""] * (seats or 1),
            token=token,
            name=name,
            at_random=level == "random",
            reaction_seconds=delay,
            seed=seed,
        )
    )
