"""The arguments and flags that several commands share."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

Level = Literal["sensible", "random", "search"]


def match_id_from(typed: str) -> str:
    """A match's id is in lower case, and a pasted one often brings a space with it."""
    return typed.strip().lower()


GameId = Annotated[str, typer.Argument(metavar="GAME", help="The game's id.")]
GameOrFile = Annotated[str, typer.Argument(metavar="GAME", help="The game's id, or its FILE.py.")]


def _load_games(files: list[Path] | None) -> None:
    for file in files or ():
        from tablefold._input.game_files import load_game_file

        load_game_file(file)


GameFiles = Annotated[
    list[Path] | None,
    typer.Option(
        "--game",
        metavar="FILE.py",
        help="Run this file, to know its game too. Give any number.",
        callback=_load_games,
    ),
]
MATCH_ARGUMENT = typer.Argument(
    metavar="MATCH", help="The match's id.", callback=lambda typed: typed and match_id_from(typed)
)
MatchId = Annotated[str, MATCH_ARGUMENT]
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
AdminKey = Annotated[
    str | None,
    typer.Option(
        "--admin-key", envvar="TABLEFOLD_ADMIN_KEY", metavar="KEY", help="The server's admin key."
    ),
]
PlayerToken = Annotated[
    str | None,
    typer.Option(
        "--player-token",
        envvar="TABLEFOLD_PLAYER_TOKEN",
        metavar="JWT",
        help="Sign in with this token from the site's login.",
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
Lines = Annotated[
    bool, typer.Option("--lines", help="Numbered choices, in place of the full screen.")
]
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
Workers = Annotated[
    int | None,
    typer.Option(
        "--workers", min=1, max=256, metavar="N", help="Processes. By default, one a core."
    ),
]
Labels = Annotated[
    list[str] | None,
    typer.Option("--label", metavar="KEY=VALUE", help="A label of the match. Give any number."),
]
Kinds = Annotated[
    list[str] | None,
    typer.Option(
        "--kind", metavar="KIND", help="Only events of this kind, such as talk. Give any number."
    ),
]
Seats = Annotated[
    list[int] | None,
    typer.Option("--seat", min=0, metavar="N", help="Only this seat's events. Give any number."),
]
CheckpointFile = Annotated[
    Path | None,
    typer.Option("--checkpoint", metavar="FILE", help="Keep the place here, and resume from it."),
]
Part = Annotated[
    str | None,
    typer.Option(
        "--partition", metavar="I/N", help="Only part I of N of the matches. Part N is part 0."
    ),
]
OnlyGame = Annotated[str, typer.Option("--game", metavar="GAME", help="Only matches of this game.")]
Status = Annotated[
    Literal["lobby", "playing", "paused", "ended", "closed"] | None,
    typer.Option("--status", case_sensitive=False, help="Only matches with this status."),
]
PlayerId = Annotated[
    str | None, typer.Option("--player", metavar="ID", help="Only matches with this player id.")
]
Since = Annotated[
    str | None,
    typer.Option("--since", metavar="TIME", help="Only those created from this ISO date or time."),
]
Until = Annotated[
    str | None,
    typer.Option(
        "--until", metavar="TIME", help="Only those created before this time, or by this day's end."
    ),
]
Limit = Annotated[
    int | None, typer.Option("--limit", min=1, max=10**9, metavar="N", help="Only the newest N.")
]
Name = Annotated[str, typer.Option("--name", metavar="NAME", help="The name to show.")]


def level_option(name: str) -> Any:
    return typer.Option(
        name, case_sensitive=False, help="How well bots play. By default, sensibly."
    )


def delay_option(name: str) -> Any:
    about = "A bot's usual reaction time. By default, a human's."
    return typer.Option(name, min=0, max=60, metavar="SECONDS", help=about)
