"""Puts the commands together."""

import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated, Any

import typer

from tablefold._input.usage import AdvisingGroup
from tablefold.cli import commands
from tablefold.cli.failure import drop_stdout


class _Commands(AdvisingGroup):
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


def build_app(asked_for: str = "") -> typer.Typer:
    """Leaves the other commands out if a module has the name that is asked for, to start sooner."""
    app = typer.Typer(
        cls=_Commands,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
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

    names = [module.name for module in iter_modules(commands.__path__)]
    for name in [asked_for] if asked_for in names else names:
        import_module(f"{commands.__name__}.{name}").register(app)
    return app
