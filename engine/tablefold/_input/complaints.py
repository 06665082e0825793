"""How a command says that it failed, or that it doubts what it was given."""

import sys
from collections.abc import Callable

Warn = Callable[[str], None]


class Failure(Exception):
    """A sentence for stderr, and exit code 1."""

    exit_code = 1


class WrongCall(Failure):
    """The command was called wrongly: exit code 2."""

    exit_code = 2


def warn(text: str) -> None:
    # `--help` loads this module, and must not wait for the engine.
    from tablefold.engine.rules.wording import plain

    print(f"warning: {plain(text)}", file=sys.stderr, flush=True)
