"""Runs boardgame.io's side, which needs Node and npm."""

import asyncio
import json
import shutil
import subprocess
from pathlib import Path

FOLDER = Path(__file__).parent / "boardgame_io"


async def run(suite, give_way):
    """bench.js prints an empty line when it gives way, and goes on when it is sent one."""
    if not shutil.which("npm"):
        raise SystemExit("boardgame.io's side needs Node and npm. Install them, or use --only.")
    if not (FOLDER / "node_modules").exists():
        subprocess.run(["npm", "ci", "--silent"], cwd=FOLDER, check=True)
    pipe = subprocess.PIPE
    node = await asyncio.create_subprocess_exec(
        "node", "bench.js", suite, cwd=FOLDER, stdin=pipe, stdout=pipe
    )
    try:
        while (line := await node.stdout.readline()) == b"\n":
            await give_way()
            node.stdin.write(b"\n")
    finally:
        node.stdin.close()
        code = await node.wait()
    if code:
        raise SystemExit(f"boardgame.io's side failed, with exit code {code}.")
    return json.loads(line)
