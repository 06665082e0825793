"""`replay browse`, for a person or a program. Only the first loads Textual."""

from tablefold.cli.commands.replay.from_file import FileReplay
from tablefold.cli.commands.replay.reading import say_update
from tablefold.cli.commands.replay.source import Replay
from tablefold.cli.failure import WrongCall
from tablefold.cli.runtime.event_loop import run
from tablefold.cli.terminal import has_terminal


def browse_replay(
    replay: Replay,
    viewer: int,
    at: int | None,
    server: str | None,
    player_token: str | None,
    *,
    layout: bool,
    as_json: bool,
) -> None:
    replay.require_event(at or 1)
    if as_json:
        for update in replay.updates(viewer, (at or 1) - 1, with_layout=layout):
            say_update(replay, update)
    elif has_terminal():
        from tablefold.cli.commands.replay.browser import Browser

        has_server = bool(server) or not isinstance(replay, FileReplay)
        browser = Browser(replay, viewer, at, layout=layout, has_server=has_server)
        run(browser.run_to_the_end())
        if browser.seating is not None:
            from tablefold.cli.commands.replay.playing_on import play_on

            run(play_on(replay, browser.seating, server, player_token, has_server=has_server))
    else:
        raise WrongCall(
            "Browsing needs a terminal. Without one, use `replay log`, `replay show --at SEQ`"
            " or `replay browse --json`."
        )
