"""Runs boardgame.io's side, which needs Node and npm."""

import json
import shutil
import subprocess
from pathlib import Path

FOLDER = Path(__file__).parent / "boardgame_io"


def run(suite):
    if not shutil.which("npm"):
        raise SystemExit("boardgame.io's side needs Node and npm. Install them, or use --only.")
    if not (FOLDER / "node_modules").exists():
        subprocess.run(["npm", "ci", "--silent"], cwd=FOLDER, check=True)
    command = ["node", "bench.js", suite]
    return json.loads(
        subprocess.run(command, cwd=FOLDER, check=True, stdout=subprocess.PIPE).stdout
    )
