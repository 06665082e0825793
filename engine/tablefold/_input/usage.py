"""Better words than Typer's own, in its help and for a value that it refuses."""

import os
import re
from typing import Any

import typer
from typer.core import TyperGroup

from tablefold._input.numbers import comma_advice

_SERVICE_LINK = re.compile(r"(tcp|udp|sctp)://\S+:[0-9]+")
_REDIS_URL = re.compile(r"((?:rediss?(?:\+sentinel)?|unix)://).*[^\s'\").]")


class AdvisingGroup(TyperGroup):
    """Use it with `rich_markup_mode=None`: Typer's tables cut long flags short."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings)
        _keep_summaries_whole(self)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except typer.BadParameter as error:
            _add_comma_advice(error)
            _blame_variable(error)
            _hide_redis_url(error)
            raise
        except typer.TyperException as error:
            _hide_redis_url(error)
            raise


def _keep_summaries_whole(group: TyperGroup) -> None:
    """A list of commands cuts each one's help to a line, unless it has a summary of its own."""
    for command in group.commands.values():
        command.short_help = " ".join((command.help or "").partition("\n\n")[0].split())
        if isinstance(command, TyperGroup):
            _keep_summaries_whole(command)


def variable_behind(context: Any, parameter: Any) -> str:
    """The environment variable that a parameter's value came from, if it came from one."""
    source = context.get_parameter_source(parameter.name)
    return str(parameter.envvar) if source and source.name == "ENVIRONMENT" else ""


def _hide_redis_url(error: Any) -> None:
    """Typer quotes what it can't use, and a Redis URL may hold a password."""
    if message := getattr(error, "message", None):
        error.message = _REDIS_URL.sub(r"\1***", message)


def _add_comma_advice(error: typer.BadParameter) -> None:
    # Typer checks values with pydantic, which takes too long to import for `--help`.
    from pydantic import ValidationError

    if isinstance(error.__cause__, ValidationError):
        problem = error.__cause__.errors()[0]
        if problem["type"] in ("int_parsing", "float_parsing") and "," in problem["input"]:
            advice = comma_advice(problem["input"], whole=problem["type"] == "int_parsing")
            if not advice and error.param is not None and error.param.multiple:
                advice = f" Give {error.param.opts[0]} once for each."
            error.message = f"{error.message.rstrip('.')}.{advice}"


def _blame_variable(error: typer.BadParameter) -> None:
    if not (error.ctx and error.param and (variable := variable_behind(error.ctx, error.param))):
        return
    error.param_hint = f"the variable {variable}"
    if variable.endswith("_PORT") and _SERVICE_LINK.fullmatch(value := os.environ[variable]):
        service = variable.removesuffix("_PORT").lower().replace("_", "-")
        error.message = (
            f"{value} is not a port's number. Kubernetes sets this variable for a Service named"
            f" {service}. Put `enableServiceLinks: false` in the pod's spec,"
            f" or give {error.param.opts[0]}."
        )
