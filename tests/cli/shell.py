"""Running `tablefold` for a test: in this process where that will do, since it is much quicker."""

import io
import json
import subprocess
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from tempfile import TemporaryFile
from typing import NamedTuple
from unittest.mock import patch

import pytest
import typer

from tablefold.cli import main
from tablefold.cli.assembly import build_app
from tests.support.processes import TABLEFOLD


class Run(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]


@cache
def _built_once(*asked_for):
    """Typer takes longer to make a command and its parsers than most commands take to run."""
    return typer.main.get_command(build_app(*asked_for))


def tablefold(*arguments, code=0):
    out, err = io.StringIO(), io.StringIO()
    with (
        patch("sys.argv", ["tablefold", *map(str, arguments)]),
        patch("tablefold.cli.assembly.build_app", _built_once),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as ending,
    ):
        main()
    run = Run(ending.value.code, out.getvalue(), err.getvalue())
    assert run.code == code, run
    assert "This is a bug" not in run.err
    return run


def answering(answers, *arguments, code=0):
    """With these lines on stdin, which `play` reads as a real file."""
    with TemporaryFile("w+", encoding="utf-8") as file, patch("sys.stdin", file):
        file.write(answers)
        file.seek(0)
        return tablefold(*arguments, code=code)


@contextmanager
def spawned(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*TABLEFOLD, *map(str, arguments)], **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


def new_match(*flags):
    return tablefold("new", "takeover", *flags).out.strip()


def finished_match(*flags):
    match_id = new_match("--bots", 2, "--bot-delay", 0, "--seed", 1, *flags)
    tablefold("watch", match_id, "--from-now")
    return match_id
