from pathlib import Path
from typing import Annotated

import typer

from tablefold.cli.config.flags import GameFiles
from tablefold.cli.failure import WrongCall
from tablefold.service.platforms import require_unix

# A browser keeps its seats by the page's address, so this is fixed. `serve` usually has 8080.
_PORT = 8642


def register(app: typer.Typer) -> None:
    app.command()(web)


def web(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="An exported match to replay, or a game's FILE.py."),
    ] = None,
    game: GameFiles = None,
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help="Listen here. 0.0.0.0 lets your network join."),
    ] = "127.0.0.1",
    port: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=65535,
            metavar="N",
            help=f"The page's port. By default {_PORT}, or with a file a free one.",
        ),
    ] = None,
    data_dir: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", help="Keep matches here. By default, ~/.local/share/tablefold-web."
        ),
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the page's address.")
    ] = False,
) -> None:
    """Play, watch and replay in the browser, on a server that runs until Ctrl-C."""
    require_unix()
    from tablefold._input.game_files import is_game_file, load_game_file

    game_id = ""
    if file is not None and is_game_file(file):
        game_id, file = load_game_file(file).id, None
    if file is not None and data_dir is not None:
        raise WrongCall("A file is opened with nothing stored, so it takes no --data-dir.")
    from tablefold.cli.commands.web.serving import Place, serve_file, serve_games
    from tablefold.cli.runtime.event_loop import run

    if file is None:
        run(
            serve_games(
                Place(host, _PORT if port is None else port, not no_browser), data_dir, game_id
            )
        )
    else:
        run(serve_file(Place(host, port or 0, not no_browser), file))
