from typing import Annotated

import typer

from tablefold.cli import flags
from tablefold.cli.failure import WrongCall


def register(app: typer.Typer) -> None:
    app.command()(bot)


def bot(
    match_id: flags.MatchId,
    seats: Annotated[
        int | None,
        typer.Option(min=1, max=1000, metavar="N", help="How many seats to take. By default, 1."),
    ] = None,
    delay: Annotated[
        float | None,
        flags.seconds_option("--delay", "The usual reaction time. By default, a human's."),
    ] = None,
    at_random: Annotated[bool, typer.Option("--random", help="Play any legal action.")] = False,
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="The name to show.")] = "",
    invitations: Annotated[
        list[str] | None,
        typer.Option("--invitation", metavar="CODE", help="An invitation code, for each seat."),
    ] = None,
    token: Annotated[
        str, typer.Option("--token", metavar="TOKEN", help="Take over the seat with this token.")
    ] = "",
    seed: Annotated[
        int | None, typer.Option("--seed", metavar="S", help="Fix the bot's own choices.")
    ] = None,
    server: flags.Server = None,
) -> None:
    """Seat bots in a match, and play them from here until it closes."""
    from tablefold.cli.bot_joining import run_bots
    from tablefold.cli.connection import connect_async
    from tablefold.cli.running import run

    if token and (invitations or seats not in (None, 1)):
        raise WrongCall("--token plays one seat that is already taken. Give it alone.")
    if invitations and seats not in (None, len(invitations)):
        raise WrongCall(f"Give one --invitation for each of the {seats} seats.")
    run(
        run_bots(
            connect_async(server),
            match_id,
            invitations=invitations or [""] * (seats or 1),
            token=token,
            name=name,
            at_random=at_random,
            reaction_seconds=delay,
            seed=seed,
        )
    )
