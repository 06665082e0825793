"""The names, arguments, commands, flags and choices that programs may rely on, one to a line."""

import inspect
from importlib import import_module

import typer.main

from tablefold.cli.assembly import build_app
from tablefold.engine import Outcome, installed_games

PACKAGES = [
    "bots",
    "cli",
    "client",
    "engine",
    "engine.kit",
    "engine.layout",
    "rl",
    "search",
    "service",
    "tabletop",
    "testing",
]
# Programs are only given these, so their constructors may change.
NOT_CONSTRUCTED = {
    "tablefold.client.Admin",
    "tablefold.client.AsyncAdmin",
    "tablefold.client.AsyncSubscription",
    "tablefold.client.Subscription",
    "tablefold.engine.AuditReport",
    "tablefold.engine.Context",
    "tablefold.engine.layout.Element",
    "tablefold.search.Situation",
    "tablefold.service.Server",
    "tablefold.tabletop.Action",
    "tablefold.tabletop.Pieces",
    "tablefold.tabletop.Timer",
    "tablefold.testing.CheckReport",
}


def public_packages():
    games = [type(game).__module__.rpartition(".")[0] for game in installed_games()]
    return [import_module(name) for name in [*(f"tablefold.{p}" for p in PACKAGES), *games]]


def _arguments(name, thing):
    try:
        parameters = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return
    for place, each in enumerate(parameters):
        how = "by name" if each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD) else f"at {place}"
        yield f"{name}({each.name}) {how}"


def _is_function(thing):
    """A plain one, a bound classmethod, or one behind a decorator such as `cache`."""
    return inspect.ismethod(thing) or inspect.isfunction(inspect.unwrap(thing))


def _error_attributes(kind):
    """They are set by the constructor, so only an instance shows them."""
    if not inspect.isfunction(kind.__init__):
        return []
    # Any value will do for the others, and `UnknownFact` needs a message.
    return vars(kind(*(Outcome() for _ in inspect.signature(kind).parameters)))


def _members(name, kind):
    members = {*vars(kind), *inspect.get_annotations(kind)}
    if issubclass(kind, Exception):
        members.update(_error_attributes(kind))
    for member in sorted(members):
        if not member.startswith("_"):
            yield f"{name}.{member}"
            if _is_function(method := getattr(kind, member, None)):
                yield from _arguments(f"{name}.{member}", method)


def _python(name, thing):
    yield name
    if not getattr(thing, "__module__", "").startswith("tablefold."):
        return
    if not inspect.isclass(thing):
        if _is_function(thing):
            yield from _arguments(name, thing)
        return
    if name not in NOT_CONSTRUCTED:
        yield from _arguments(name, thing)
    if not name.startswith("tablefold.games."):
        yield from _members(name, thing)


def _commands(name, command):
    yield name
    for parameter in command.params:
        flags = [f for f in (*parameter.opts, *parameter.secondary_opts) if f.startswith("-")]
        yield from (f"{name} {flag}" for flag in flags)
        for choice in parameter.type_descriptor.choices or ():
            yield " ".join([name, *flags[:1], str(choice)])
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", inner)


def surface():
    for package in public_packages():
        for name in package.__all__:
            yield from _python(f"{package.__name__}.{name}", getattr(package, name))
    yield from _commands("tablefold", typer.main.get_command(build_app()))
