"""Packs clients/typescript, and installs the packed file in a project, as a user would."""

import fcntl
import subprocess
from pathlib import Path

from tests.support.tools import require

CLIENT = Path(__file__).parents[2] / "clients/typescript"
_QUIET = ("--no-audit", "--no-fund", "--ignore-scripts")


def installed_project(folder):
    """The first process to ask makes it, and the others wait for that.

    It has only the client. Scripts that run in it find the tests' tools in the folder above.
    """
    require("node")
    require("npm")
    project = folder / "project"
    project.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (tools := folder / "node_modules").exists():
            _npm(CLIENT, "install", "--no-save", *_QUIET)
            _npm(CLIENT, "pack", "--pack-destination", folder)
            (project / "package.json").write_text('{"type": "module"}')
            _npm(project, "install", "--offline", *_QUIET, *folder.glob("*.tgz"))
            tools.symlink_to(CLIENT / "node_modules")
    return project


def _npm(folder, *arguments):
    done = subprocess.run(["npm", *arguments], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
