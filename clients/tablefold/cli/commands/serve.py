"""`tablefold serve`. Its flags are the fields of the server's `Settings`."""

from dataclasses import fields
from enum import StrEnum
from inspect import Parameter, Signature
from typing import Annotated, Any

import typer

from tablefold.cli.failure import Failure, WrongCall
from tablefold.service import Settings, StartError


class LogLevel(StrEnum):
    DEBUG = "debug"
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"


def serve(log_level: LogLevel, **flags: Any) -> None:
    """Run a server. Each flag is also an environment variable, such as TABLEFOLD_REDIS_URL."""
    from tablefold.service import Server, process

    def announce(server: Server) -> None:
        print(f"Serving gRPC on {server.address}", flush=True)
        if server.web_address:
            print(f"Serving gRPC-Web and Connect on {server.web_address}", flush=True)
        if server.metrics_address:
            print(f"Serving metrics on {server.metrics_address}", flush=True)

    try:
        settings = Settings(**flags)
    except StartError as error:
        raise WrongCall(str(error)) from error
    try:
        process.serve(settings, log_level, announce)
    except StartError as error:
        raise Failure(str(error)) from error


def _flag(name: str, kind: Any, default: Any, about: str) -> Parameter:
    panel = "Limits" if name.startswith("max_") else None
    option = typer.Option(
        help=about,
        envvar=f"TABLEFOLD_{name.upper()}",
        show_envvar=False,
        show_default=default != "",
        rich_help_panel=panel,
    )
    annotation = Annotated[kind, option]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def register(app: typer.Typer) -> None:
    flags = [_flag(f.name, f.type, f.default, f.metadata["about"]) for f in fields(Settings)]
    flags.append(_flag("log_level", LogLevel, LogLevel.INFO, "How much to log, on stderr."))
    serve.__signature__ = Signature(flags)  # type: ignore[attr-defined]
    serve.__annotations__ = {flag.name: flag.annotation for flag in flags}
    app.command()(serve)
