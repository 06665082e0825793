"""The Python names, arguments, commands and flags that programs may rely on, one to a line."""

import inspect
from importlib import import_module

import typer.main

from tablefold.cli.assembly import build_app
from tablefold.engine import installed_games

PACKAGES = ["bots", "cli", "client", "engine", "engine.kit", "service", "testing"]


def public_packages():
    games = [type(game).__module__.rpartition(".")[0] for game in installed_games()]
    return [import_module(name) for name in [*(f"tablefold.{p}" for p in PACKAGES), *games]]


def _arguments(name, thing):
    try:
        parameters = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return
    for place, each in enumerate(parameters):
        how = "by name" if each.kind is each.KEYWORD_ONLY else f"at {place}"
        yield f"{name}({each.name}) {how}"


def _python(name, thing):
    yield name
    if not getattr(thing, "__module__", "").startswith("tablefold."):
        return
    if inspect.isfunction(thing) or inspect.isclass(thing):
        yield from _arguments(name, thing)
    if inspect.isclass(thing) and not name.startswith("tablefold.games."):
        for member in sorted({*vars(thing), *inspect.get_annotations(thing)}):
            if not member.startswith("_"):
                yield f"{name}.{member}"
                if inspect.isfunction(method := vars(thing).get(member)):
                    yield from _arguments(f"{name}.{member}", method)


def _commands(name, command):
    yield name
    for parameter in command.params:
        yield from (f"{name} {flag}" for flag in parameter.opts if flag.startswith("-"))
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", inner)


def surface():
    for package in public_packages():
        for name in package.__all__:
            yield from _python(f"{package.__name__}.{name}", getattr(package, name))
    yield from _commands("tablefold", typer.main.get_command(build_app()))
