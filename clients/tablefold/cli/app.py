"""Puts the commands together, and turns their failures into a sentence and an exit code."""

import io
import os
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from tablefold.cli import commands
from tablefold.cli.failure import Failure, as_failure, drop_stdout


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
        except BrokenPipeError:
            # The reader has all that it wants, as with `| head`, so this is no failure.
            drop_stdout()
            raise typer.Exit from None
        return result


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"tablefold {version('tablefold')}")
        raise typer.Exit


def build_app() -> typer.Typer:
    app = typer.Typer(
        cls=_Commands,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    @app.callback()
    def tablefold(
        version: Annotated[
            bool,
            typer.Option(
                "--version", help="Print the version.", callback=_print_version, is_eager=True
            ),
        ] = False,
    ) -> None:
        """A referee for card and board games."""

    for module in iter_modules(commands.__path__):
        import_module(f"{commands.__name__}.{module.name}").register(app)
    return app


def _report(failure: Failure) -> None:
    from tablefold.cli.output import note

    try:
        sys.stdout.flush()
    except OSError:
        drop_stdout()
    note(f"error: {failure}")


def main() -> None:
    # gRPC's core would write its own lines between ours.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        build_app()(prog_name="tablefold")
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        if os.environ.get("TABLEFOLD_DEBUG"):
            raise
        failure = as_failure(error)
        _report(failure)
        sys.exit(failure.exit_code)
