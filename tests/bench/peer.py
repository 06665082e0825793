"""Runs boardgame.io's or Colyseus's side, which need Node and npm."""

import asyncio
import json
import shutil
import subprocess
from pathlib import Path


async def run(peer, suite, give_way):
    """peer.js prints an empty line when it gives way, and goes on when it is sent one."""
    folder = Path(__file__).parent / peer
    if not shutil.which("npm"):
        raise SystemExit(f"{peer} needs Node and npm. Install them, or use --only.")
    if not (folder / "node_modules").exists():
        subprocess.run(["npm", "ci", "--silent"], cwd=folder, check=True)
    pipe = subprocess.PIPE
    node = await asyncio.create_subprocess_exec(
        "node", "bench.js", suite, cwd=folder, stdin=pipe, stdout=pipe
    )
    try:
        while (line := await node.stdout.readline()) == b"\n":
            await give_way()
            node.stdin.write(b"\n")
    finally:
        node.stdin.close()
        code = await node.wait()
    if code:
        raise SystemExit(f"{peer} failed, with exit code {code}.")
    return json.loads(line)
