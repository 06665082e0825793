"""`tablefold serve`. Its flags are the fields of the server's `Settings`."""

import re
from dataclasses import fields
from enum import StrEnum
from inspect import Parameter, Signature
from typing import Annotated, Any

import typer

from tablefold._input.usage import variable_behind
from tablefold.cli.config.flags import GameFiles
from tablefold.cli.failure import Failure, WrongCall
from tablefold.service import Settings, StartError
from tablefold.service.platforms import require_unix


class LogLevel(StrEnum):
    DEBUG = "debug"
    INFO = "info"
    WARNING = "warning"
    ERROR = "error"


def serve(context: typer.Context, log_level: LogLevel, game: GameFiles, **flags: Any) -> None:
    """Run a server. Each flag but --game is also a variable, such as TABLEFOLD_REDIS_URL."""
    require_unix()
    from tablefold.service import Server, process

    def announce(server: Server) -> None:
        print(f"Serving gRPC on {server.address}", flush=True)
        if server.web_address:
            print(f"Serving gRPC-Web and Connect on {server.web_address}", flush=True)
        if settings.web_app:
            scheme = "https" if settings.tls_cert else "http"
            print(f"Serving the page on {scheme}://{server.web_address}/", flush=True)
        if server.metrics_address:
            print(f"Serving metrics on {server.metrics_address}", flush=True)

    try:
        settings = Settings(**flags)
    except StartError as error:
        raise WrongCall(_naming_variables(str(error), context)) from error
    try:
        process.serve(settings, log_level, announce)
    except StartError as error:
        raise Failure(_naming_variables(str(error), context)) from error


def _naming_variables(message: str, context: typer.Context) -> str:
    """The server speaks of flags, but a setting may have come from the environment."""
    behind = {each.opts[0]: variable_behind(context, each) for each in context.command.params}
    named = re.sub(r"--[a-z-]+", lambda flag: behind.get(flag[0]) or flag[0], message)
    if named == message and (variables := ", ".join(filter(None, behind.values()))):
        return f"{message}\nSet in the environment: {variables}."
    return named


def _flag(name: str, kind: Any, default: Any, about: str) -> Parameter:
    # A switch that is off by default needs no --no- form.
    names = [f"--{name.replace('_', '-')}"] if default is False else []
    option = typer.Option(
        *names,
        help=about,
        metavar="LEVEL" if kind is LogLevel else None,
        envvar=f"TABLEFOLD_{name.upper()}",
        show_envvar=False,
        show_default=default != "",
    )
    annotation = Annotated[kind, option]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def register(app: typer.Typer) -> None:
    flags = [_flag(f.name, f.type, f.default, f.metadata["about"]) for f in fields(Settings)]
    flags.append(
        _flag("log_level", LogLevel, LogLevel.INFO, "On stderr: debug, info, warning or error.")
    )
    flags.append(Parameter("game", Parameter.KEYWORD_ONLY, default=None, annotation=GameFiles))
    flags.append(Parameter("context", Parameter.KEYWORD_ONLY, annotation=typer.Context))
    serve.__signature__ = Signature(flags)  # type: ignore[attr-defined]
    serve.__annotations__ = {flag.name: flag.annotation for flag in flags}
    app.command()(serve)
