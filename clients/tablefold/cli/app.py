"""Runs a command, and turns its failure into a sentence and an exit code."""

import atexit
import gc
import io
import os
import sys

from tablefold.cli.failure import Failure, as_failure, drop_stdout


def _report(failure: Failure) -> None:
    from tablefold.cli.terminal.output import note

    try:
        sys.stdout.flush()
    except OSError:
        drop_stdout()
    note(f"error: {failure}")


def main() -> None:
    # Imports make many objects and no garbage. Python would scan them over and over, and at exit.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    # gRPC's core would write its own lines between ours.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        # Importing takes a moment, in which Ctrl-C must be caught too.
        from tablefold.cli.assembly import build_app

        build_app(*sys.argv[1:2])(prog_name="tablefold")
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        if os.environ.get("TABLEFOLD_DEBUG"):
            raise
        failure = as_failure(error)
        _report(failure)
        sys.exit(failure.exit_code)
