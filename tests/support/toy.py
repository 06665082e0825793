"""The tutorial's game, installed as anyone's own game would be."""

import subprocess
import sys
from pathlib import Path

TUTORIAL = Path(__file__).resolve().parents[2] / "docs" / "tutorial"


def install_toy(folder: Path, source: Path = TUTORIAL) -> Path:
    """Build and install the package under `folder`. Put the result on PYTHONPATH."""
    target = folder / "toy-site"
    # With its cache, uv would rebuild only when pyproject.toml changes.
    install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--no-cache", "--no-deps"]
    subprocess.run([*install, "--python", sys.executable, "--target", target, source], check=True)
    return target
