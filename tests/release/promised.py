"""Files of promises, one to a line. A release adds lines, and never takes one away."""

from pathlib import Path

HERE = Path(__file__).parent
SURFACE = HERE / "surface.txt"
JSON_SHAPES = HERE / "json_shapes.txt"
TYPESCRIPT = HERE / "typescript.txt"


def promised(file):
    return set(file.read_text().splitlines())


def broken(file, now):
    return sorted(promised(file) - set(now))


def promise(file, now):
    file.touch()
    file.write_text("".join(f"{line}\n" for line in sorted({*promised(file), *now})))
