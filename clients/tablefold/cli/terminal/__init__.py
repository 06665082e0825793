"""`tablefold play` and `replay browse`. They hold no rules: they draw views and offer actions."""

import os
import sys


def has_terminal() -> bool:
    """Whether a full screen can be used. Textual reads stdin, and draws on stderr."""
    streams = (sys.stdin, sys.stdout, sys.stderr)
    return all(each and each.isatty() for each in streams) and os.environ.get("TERM") != "dumb"
