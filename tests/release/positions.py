"""What stored positions depend on: the shapes of the games' states, and a fork of each game."""

from pathlib import Path

from msgspec import inspect

from tablefold.bots import sensible_bot
from tablefold.engine import find_game, read_archive, write_archive
from tablefold.engine.referee.lobby import configured
from tablefold.search.headless import step
from tablefold.tabletop.state import State
from tests.games.ours import GAMES
from tests.support.forking import branch_of, closed, started

POSITIONS = Path(__file__).parent / "positions"
SHAPES = POSITIONS / "shapes.txt"
_RECORDS = inspect.StructType | inspect.DataclassType | inspect.NamedTupleType


def shape_of(kind, path, within=()):
    """A line for each thing that may be stored at each place, and each field with no default."""
    if isinstance(kind, inspect.UnionType):
        for each in kind.types:
            yield from shape_of(each, path, within)
    elif isinstance(kind, _RECORDS):
        yield from _shape_of_record(kind, path, within)
    elif isinstance(kind, inspect.DictType):
        yield from shape_of(kind.key_type, f"{path}{{key}}", within)
        yield from shape_of(kind.value_type, f"{path}{{}}", within)
    elif isinstance(kind, inspect.CollectionType):
        yield from shape_of(kind.item_type, f"{path}[]", within)
    elif isinstance(kind, inspect.TupleType):
        for place, each in enumerate(kind.item_types):
            yield from shape_of(each, f"{path}[{place} of {len(kind.item_types)}]", within)
    elif isinstance(kind, inspect.EnumType):
        yield from (f"{path} = {each.value!r}" for each in kind.cls)
    elif isinstance(kind, inspect.LiteralType):
        yield from (f"{path} = {each!r}" for each in kind.values)
    elif isinstance(kind, inspect.CustomType):
        yield f"{path}: {kind.cls.DESCRIPTOR.full_name}"
    else:
        yield f"{path}: {type(kind).__name__.removesuffix('Type').lower()}"


def _shape_of_record(kind, path, within):
    path += f"<{kind.tag}>" if getattr(kind, "tag", None) else ""
    yield f"{path}: record"
    by_place = isinstance(kind, inspect.NamedTupleType) or getattr(kind, "array_like", False)
    for place, field in enumerate(() if kind.cls in within else kind.fields):
        name = f"{path}.{place if by_place else ''}{field.encode_name}"
        yield from shape_of(field.type, name, (*within, kind.cls))
        if field.required:
            yield f"{name} is required"


def shapes():
    yield from shape_of(inspect.type_info(State), "tabletop")
    for game in map(find_game, GAMES):
        config = game.config_type.FromString(configured(game, None, game.min_players).value)
        state = game.initial_state(config, game.min_players)
        yield from shape_of(inspect.type_info(type(state)), game.id)


def breaks(recorded, now):
    """What an old position could hold and a state no longer can, or must have and could lack."""
    gone = [line for line in recorded - now if not line.endswith(" is required")]
    required = [line for line in now - recorded if line.endswith(" is required")]
    return sorted(gone + [r for r in required if f"{r.rpartition('.')[0]}: record" in recorded])


def record_forks(parents, folder):
    """Each is played on from its parent's middle, so a field that changes its meaning shows."""
    for game in GAMES:
        log = read_archive((parents / f"{game}.tfm").read_bytes())
        fork = started(branch_of(log, len(log) // 2))
        while fork.table.outcome is None and fork.seq < 40:
            step(fork, [sensible_bot(game)] * len(fork.table.seats))
        (folder / f"{game}.tfm").write_bytes(write_archive(closed(fork)))
