"""`replay browse`, for a person or a program. Only the first loads Textual."""

from tablefold.cli.commands.replay.reading import say_update
from tablefold.cli.commands.replay.source import Replay
from tablefold.cli.failure import WrongCall
from tablefold.cli.runtime.event_loop import run
from tablefold.cli.terminal import has_terminal


def browse_replay(
    replay: Replay, viewer: int, at: int | None, *, layout: bool, as_json: bool
) -> None:
    replay.require_event(at or 1)
    if as_json:
        for update in replay.updates(viewer, (at or 1) - 1, with_layout=layout):
            say_update(replay, update)
    elif has_terminal():
        from tablefold.cli.commands.replay.browser import Browser

        run(Browser(replay, viewer, at, layout=layout).run_to_the_end())
    else:
        raise WrongCall(
            "Browsing needs a terminal. Without one, use `replay log`, `replay show --at SEQ`"
            " or `replay browse --json`."
        )
