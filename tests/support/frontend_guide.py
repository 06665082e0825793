"""Takes examples from the frontend guides, and runs them as a reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.tools import require

DOCS = Path(__file__).parents[2] / "docs"
PAGES = ("writing-a-frontend", "contract", "any-language")
PAGE = "\n##".join((DOCS / f"{name}.md").read_text("utf-8") for name in PAGES)


def example(heading, language):
    section = PAGE.split(f"# {heading}\n")[1].split("\n##")[0]
    return "".join(re.findall(rf"(?ms)^```{language}\n(.*?)^```$", section))


def aimed(code, usual_address, ours):
    assert code.count("127.0.0.1") == code.count(usual_address) == 1
    return code.replace(usual_address, ours)


def run(command, folder, **variables):
    """What the command prints. It must succeed, with no warning."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = {**os.environ, "PATH": path, **variables}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=590)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout + done.stderr
    return done.stdout


def run_script(script, folder, **variables):
    return run([require("bash"), "-euo", "pipefail", "-c", script], folder, **variables)
