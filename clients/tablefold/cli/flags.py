"""The flags that several commands share. Each defaults to `None`, or for `Json` to `False`."""

from pathlib import Path
from typing import Annotated, Any

import typer

MatchId = Annotated[str, typer.Argument(metavar="MATCH", help="The match's id.")]
Server = Annotated[
    str | None,
    typer.Option(
        "--server",
        envvar="TABLEFOLD_SERVER",
        metavar="HOST:PORT",
        help="The server, or several with commas between. Put tls:// in front for TLS.",
    ),
]
ApiKey = Annotated[
    str | None,
    typer.Option(
        "--api-key", envvar="TABLEFOLD_API_KEY", metavar="KEY", help="The server's API key."
    ),
]
Token = Annotated[
    str | None,
    typer.Option(
        "--token",
        envvar="TABLEFOLD_TOKEN",
        metavar="TOKEN",
        help="A token of the match's, in place of the remembered one.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]
Options = Annotated[
    list[str] | None,
    typer.Option(
        "--option",
        "-o",
        metavar="KEY=VALUE",
        help="An option of the game or the match. `tablefold games GAME` lists them.",
    ),
]
ConfigFile = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="Options from a TOML or JSON file. -o wins."),
]
Players = Annotated[
    int | None,
    typer.Option("--players", min=1, max=1000, metavar="N", help="The number of seats."),
]
Seed = Annotated[
    int | None,
    typer.Option("--seed", min=0, max=2**64 - 1, metavar="S", help="Fix every shuffle and die."),
]
Labels = Annotated[
    list[str] | None,
    typer.Option("--label", metavar="KEY=VALUE", help="A label of the match. Give any number."),
]


def seconds_option(name: str, about: str) -> Any:
    """A flag for a bot's reaction time."""
    return typer.Option(name, min=0, max=60, metavar="SECONDS", help=about)
