"""Puts the commands together, and turns their failures into a sentence and an exit code."""

import sys
from importlib import import_module
from pkgutil import iter_modules

import typer

from tablefold.cli import commands
from tablefold.cli.failure import Failure


def build_app() -> typer.Typer:
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

    @app.callback()
    def tablefold() -> None:
        """A referee for card and board games."""

    for module in iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def main() -> None:
    try:
        build_app()(prog_name="tablefold")
    except Failure as failure:
        print(f"error: {failure}", file=sys.stderr)
        sys.exit(failure.exit_code)
