"""What programs may rely on, one promise to a line."""

import inspect
import subprocess
from enum import Enum
from hashlib import sha256
from importlib import import_module
from pathlib import Path

import typer.main

from tablefold.cli.assembly import build_app
from tablefold.engine import Outcome, installed_games
from tablefold.service.archive import migrations
from tablefold.tabletop import dice, grid, table, values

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
    "tablefold.client.AsyncPlayers",
    "tablefold.client.AsyncSubscription",
    "tablefold.client.Players",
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
# A part's own attributes are private. The rules use those of what it reads as, as in `self.dice`.
READS_AS = {
    dice.Dice: dice.Faces,
    dice.SeatDice: dice.SeatFaces,
    grid.Grid: grid.Board,
    values.Score: values.SeatValues,
    values.SeatValue: values.SeatValues,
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
        if each.default is not each.empty or each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{name}({each.name}) is optional"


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
    ours = [base for base in kind.__mro__ if base.__module__.startswith("tablefold.")]
    members = {member for base in ours for member in (*vars(base), *inspect.get_annotations(base))}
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
    # An enum's signature is Python's own, and differs between its versions.
    if name not in NOT_CONSTRUCTED and not issubclass(thing, Enum):
        yield from _arguments(name, thing)
    if issubclass(thing, table.Part):
        yield from _members(name, READS_AS.get(thing, object))
    elif not name.startswith("tablefold.games.") and name != "tablefold.engine.layout.Element":
        yield from _members(name, thing)


def _commands(name, command):
    yield name
    for parameter in command.params:
        flags = [f for f in (*parameter.opts, *parameter.secondary_opts) if f.startswith("-")]
        yield from (f"{name} {flag}" for flag in flags)
        if parameter.envvar:
            yield f"{name} {flags[0]} is ${parameter.envvar}"
        for choice in parameter.type_descriptor.choices or ():
            yield " ".join([name, *flags[:1], str(choice)])
    for word, inner in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", inner)


def surface():
    for package in public_packages():
        for name in package.__all__:
            yield from _python(f"{package.__name__}.{name}", getattr(package, name))
    yield from _commands("tablefold", typer.main.get_command(build_app()))
    for file in (Path(migrations.__file__).parent / "versions").glob("*.py"):
        yield f"migration {file.name} has SHA-256 {sha256(file.read_text().encode()).hexdigest()}"


def newly_required(recorded, now):
    """The arguments that a call written against `recorded` lacks, and can't do without."""
    added = {line.partition(" ")[0] for line in now - recorded if "(" in line}
    known = {line.partition(" ")[0] for line in recorded}
    return sorted(
        argument
        for argument in added - known
        if argument.partition("(")[0] in known and f"{argument} is optional" not in now
    )


def typescript_surface(project):
    """`project` has the packed client installed."""
    script = Path(__file__).with_name("typescript_names.mjs").read_text()
    command = ["node", "--input-type=module", "--eval", script]
    done = subprocess.run(command, cwd=project, stdout=subprocess.PIPE, text=True, check=True)
    return done.stdout.splitlines()
