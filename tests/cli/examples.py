"""The fenced examples of a page of the docs, and running one as a reader would."""

import os
import re
import signal
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tests.cli.shell import Run

ROOT = Path(__file__).parents[2]

_HEADING_OR_BLOCK = re.compile(r"(?ms)^#+ ([^\n]+)|^```(\w*)\n(.*?)^```")
_RUNNERS = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}


class Example(NamedTuple):
    language: str
    code: str

    def run(self, address, folder):
        """Its temporary files go in `folder` too, where a test can see what is left."""
        command = [*_RUNNERS[self.language], self.code.replace("localhost:50051", address)]
        path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
        env = os.environ | {"PATH": path, "TABLEFOLD_SERVER": address, "TMPDIR": str(folder)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        with subprocess.Popen(command, cwd=folder, env=env, process_group=0, **pipes) as process:
            try:
                out, err = process.communicate(timeout=90)
            finally:
                # A broken example may loop for ever, or leave a job in the background.
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        assert process.returncode == 0, f"{self.code}\n{err}"
        return Run(process.returncode, out, err)


def examples_in(page):
    """Each example by its page, its heading, and its number under that heading."""
    text, found = (ROOT / "docs" / page).read_text("utf-8"), {}
    for title, language, code in _HEADING_OR_BLOCK.findall(text):
        if title:
            heading, number = title, 0
        elif language in _RUNNERS:
            number += 1
            found[page, heading, number] = Example(language, code)
    return found
