"""The examples of the client's and the command line's pages, run as written."""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["command-line.md", "python-client.md", "spectating.md"])
def test_the_examples_run(page, start_server, tmp_path):
    address = start_server().address
    text = (ROOT / "docs" / page).read_text("utf-8").replace("localhost:50051", address)
    examples = re.findall(r"^```(sh|python)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert len(examples) >= 3
    (tmp_path / "clients").symlink_to(ROOT / "clients")
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    env = os.environ | {"PATH": path, "TABLEFOLD_SERVER": address}
    for language, code in examples:
        runner = ["sh", "-ec"] if language == "sh" else [sys.executable, "-c"]
        run = subprocess.run([*runner, code], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert run.returncode == 0, f"{code}\n{run.stderr}"
