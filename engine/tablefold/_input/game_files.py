"""A Python file that stands for a game. Only a name that the user typed ever gets here."""

import shlex
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from tablefold._input.complaints import Failure, WrongCall
from tablefold.api.v1 import errors_pb2
from tablefold.engine import AnyGame, Game, MatchError, listed
from tablefold.engine.rules.registry import add_game, installed_ids

_MOST_BYTES = 1 << 20


class GameFile(NamedTuple):
    """A worker gets the text as it was read, so that a later edit can't give it other rules."""

    path: Path
    source: bytes


_loaded: dict[GameFile, AnyGame] = {}


def is_game_file(typed: str | Path) -> bool:
    return str(typed).lower().endswith(".py")


def load_game_file(file: Path) -> AnyGame:
    """Run the file, and make its game known to this process by its id."""
    if not is_game_file(file):
        raise WrongCall(f"A game's file is named FILE.py, and {file} is not.")
    try:
        with file.expanduser().open("rb") as opened:
            source = opened.read(_MOST_BYTES + 1)
    except FileNotFoundError:
        raise WrongCall(f"There is no {file}. To start one: tablefold game new {file}") from None
    except OSError as error:
        raise WrongCall(f"Can't read {file}: {error.strerror}.") from None
    if len(source) > _MOST_BYTES:
        raise Failure(f"{file} is too large: a game's file may have {_MOST_BYTES >> 20} MiB.")
    return _load(GameFile(file.expanduser().resolve(), source))


def loaded_files() -> list[GameFile]:
    return list(_loaded)


def load_again(files: Iterable[GameFile]) -> None:
    """In a worker process, given its parent's `loaded_files`."""
    for file in files:
        _load(file)


def typed_name(game: AnyGame) -> str:
    """What stands for the game in a command: its file, or else its id."""
    return shlex.quote(str(_file_of(game.id) or game.id))


def _file_of(game_id: str) -> Path | None:
    return next((file.path for file, each in _loaded.items() if each.id == game_id), None)


def if_its_file_changed(game_id: str) -> str:
    """A sentence to follow a failed audit, or nothing for an installed game."""
    file = _file_of(game_id)
    return f" Any change to the rules in {file} since the match would cause this." if file else ""


@contextmanager
def asking_for_its_file() -> Iterator[None]:
    """Around opening a replay, which names its game but holds no code."""
    try:
        yield
    except MatchError as error:
        if error.reason != errors_pb2.ERROR_REASON_UNKNOWN_GAME:
            raise
        hint = "If it is a game in a file that you trust, add --game FILE.py."
        raise MatchError(error.reason, f"{error.message} {hint}") from None


def _load(file: GameFile) -> AnyGame:
    if file in _loaded:
        return _loaded[file]
    path = file.path
    # The name is the same in every process, so that its classes can be pickled.
    module = ModuleType(f"game_file_{blake2b(bytes(path), digest_size=8).hexdigest()}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    try:
        exec(compile(file.source, path, "exec", dont_inherit=True), vars(module))
        game = _only_game(module)()
        game_id = game.id
    except Failure:
        raise
    except (Exception, SystemExit) as error:
        raise Failure(_located(error, file)) from error
    if game_id in installed_ids():
        rival = _file_of(game_id) or "an installed game"
        raise Failure(f'{path}: {rival} has the id {game_id}. Add `id = "my-{game_id}"` to yours.')
    add_game(game)
    _loaded[file] = game
    return game


def _only_game(module: ModuleType) -> type[AnyGame]:
    """A class that another of the file's builds on doesn't count."""
    classes = dict.fromkeys(each for each in vars(module).values() if isinstance(each, type))
    own = [c for c in classes if issubclass(c, Game) and c.__module__ == module.__name__]
    games = [game for game in own if not any(game in other.__mro__[1:] for other in own)]
    if not games:
        raise Failure(
            f"{module.__file__} has no game. It needs a subclass of tablefold.tabletop.Tabletop,"
            " such as `tablefold game new` writes."
        )
    if len(games) > 1:
        names = listed(game.__name__ for game in games)
        raise Failure(f"{module.__file__} has several games, {names}. Give each its own file.")
    return games[0]


def _located(error: BaseException, file: GameFile) -> str:
    """The error, after the last line of the file that led to it."""
    path = str(file.path)
    if str(error).startswith(path):
        return str(error)
    if isinstance(error, SyntaxError | ValueError) and not _is_utf8(file.source):
        return f"{path} is not in UTF-8, as Python files must be. Save it as that."
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == path]
    said = str(error)
    if isinstance(error, SyntaxError) and error.filename == path:
        lines, said = [error.lineno], error.msg
    return f"{path}{f':{lines[-1]}' if lines else ''}: {type(error).__name__}: {said}"


def _is_utf8(source: bytes) -> bool:
    return b"\0" not in source and source.decode(errors="replace").encode() == source
