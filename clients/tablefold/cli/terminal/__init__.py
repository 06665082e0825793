"""What a person sees, in any command: lines, drawings and the parts of a full screen."""

import os
import sys


def has_terminal() -> bool:
    """Whether a full screen can be used. Textual reads stdin, and draws on stderr."""
    streams = (sys.stdin, sys.stdout, sys.stderr)
    return all(each and each.isatty() for each in streams) and os.environ.get("TERM") != "dumb"
