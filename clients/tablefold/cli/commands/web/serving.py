"""Running the server behind the page, and taking the user there."""

import asyncio
import webbrowser
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import NamedTuple
from urllib.parse import quote

from tablefold.cli.commands.web.addresses import page_addresses
from tablefold.cli.commands.web.opening import open_file
from tablefold.cli.terminal.output import note, say
from tablefold.engine.log.records import read_charter
from tablefold.service.clock import Clock
from tablefold.service.runtime.file_hub import FileHub
from tablefold.service.runtime.hub import Hub
from tablefold.service.server import serving
from tablefold.service.settings import Settings, data_folder
from tablefold.service.transport.listening import require_free_port


class Place(NamedTuple):
    host: str
    port: int
    opens_browser: bool


async def serve_games(place: Place, folder: Path | None, game_id: str = "") -> None:
    """With a game's id, the page opens at that game."""
    # A folder takes one server at a time, so `serve` keeps its own and can run beside this.
    folder = folder or data_folder(Settings()).with_name("tablefold-web")
    await _serve(
        place, folder, Hub, game_id and f"#/game/{game_id}", f"Matches are kept in {folder}."
    )


async def serve_file(place: Place, file: Path) -> None:
    log, is_verified = open_file(file)
    hub = partial(FileHub, log=log)
    match_id = quote(read_charter(log[0].data)[0].match_id, safe="")
    route = f"#/replay/{match_id}?verified={'yes' if is_verified else 'no'}"
    with TemporaryDirectory(prefix="tablefold-") as folder:
        await _serve(place, Path(folder), hub, route, "Nothing is kept.")


async def _serve(
    place: Place, folder: Path, make_hub: Callable[..., Hub], route: str, keeping: str
) -> None:
    require_free_port(place.host, place.port, "--port")
    settings = Settings(
        host=place.host,
        port=0,
        web_port=place.port,
        web_app=True,
        data_dir=folder,
        drain_seconds=1,
        # On a busy machine, slow is better than failed.
        redis_timeout_seconds=10,
    )
    async with serving(settings, Clock(), make_hub) as server:
        assert server.web_address is not None
        port = int(server.web_address.rpartition(":")[2])
        urls = [f"http://{address}/{route}" for address in page_addresses(place.host, port)]
        for url in urls:
            say(url)
        note(f"{keeping} Ctrl-C stops the server.")
        if place.opens_browser:
            # Some browsers keep the call waiting until they quit.
            Thread(target=_browse, args=(urls[0],), daemon=True).start()
        await asyncio.Event().wait()


def _browse(url: str) -> None:
    if not webbrowser.open(url):
        note("No browser could be started, so open that address yourself.")
