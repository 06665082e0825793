"""Generate the Python code for the contracts: `python proto/generate.py [--check] [FOLDER]...`."""

import argparse
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent
SCRIPTS = Path(sysconfig.get_path("scripts"))


def generate(sources: list[Path], out: Path) -> None:
    def protoc(files: list[Path], *flags: str) -> None:
        if files:
            command = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT}", *flags]
            subprocess.run([*command, *map(str, files)], check=True)

    protoc(
        sources,
        f"--python_out={out}",
        f"--plugin=protoc-gen-mypy={SCRIPTS / 'protoc-gen-mypy'}",
        f"--mypy_out=quiet:{out}",
    )
    protoc(
        [source for source in sources if "\nservice " in source.read_text()],
        f"--grpc_python_out={out}",
        f"--plugin=protoc-gen-mypy_grpc={SCRIPTS / 'protoc-gen-mypy_grpc'}",
        f"--mypy_grpc_out=quiet:{out}",
    )


def generated_files(root: Path) -> dict[Path, bytes]:
    paths = [*root.rglob("*_pb2*.py"), *root.rglob("*_pb2*.pyi")]
    return {path.relative_to(root): path.read_bytes() for path in paths}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="only the .proto files under these")
    parser.add_argument("--check", action="store_true", help="fail if any generated file is stale")
    arguments = parser.parse_args()
    if not arguments.check:
        folders = [folder.resolve() for folder in arguments.folders] or [ROOT]
        generate(sorted(path for folder in folders for path in folder.rglob("*.proto")), ROOT)
        return 0
    with tempfile.TemporaryDirectory() as folder:
        generate(sorted(ROOT.rglob("*.proto")), Path(folder))
        fresh, committed = generated_files(Path(folder)), generated_files(ROOT)
    stale = sorted(path for path in fresh | committed if fresh.get(path) != committed.get(path))
    for path in stale:
        print(f"proto/{path} is stale: run python proto/generate.py", file=sys.stderr)
    return 1 if stale else 0


if __name__ == "__main__":
    sys.exit(main())
