import keyword
import re
import shlex
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from tablefold.cli.failure import Failure, WrongCall

_LONGEST_ID = 36


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Write a game of your own, in one file.", no_args_is_help=True)
    group.command()(new)
    app.add_typer(group, name="game")


def new(file: Annotated[Path, typer.Argument(metavar="FILE.py", help="A new file.")]) -> None:
    """Write a small working game, to change into yours."""
    from tablefold._input.game_files import is_game_file
    from tablefold.cli.terminal.output import note

    if not is_game_file(file):
        raise WrongCall(f"A game's file is named FILE.py. Did you mean {file}.py?")
    text = files(__package__).joinpath("starter.py").read_text(encoding="utf-8")
    try:
        with file.open("x", encoding="utf-8") as opened:
            opened.write(text.replace("class Starter(", f"class {_class_name(file.stem, text)}("))
    except FileExistsError:
        raise Failure(f"{file} exists, and is left as it is. Give a new name.") from None
    except OSError as error:
        raise Failure(f"Can't write {file}: {error.strerror}.") from None
    typed = shlex.quote(str(file))
    note(f"Wrote {file}. Try it:")
    for command in ("tablefold play", "tablefold web", "python -m tablefold.testing check"):
        note(f"  {command} {typed}")


def _class_name(stem: str, starter: str) -> str:
    """The game's id and title come from it: GoFish for go_fish.py."""
    from tablefold.engine.rules.registry import installed_ids

    words = re.findall("[a-z0-9]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", stem[:_LONGEST_ID]).lower())
    name = "".join(word.capitalize() for word in words[:4]) or "Game"
    is_taken = "-".join(words) in installed_ids() or re.search(rf"\b{name}\b", starter)
    return f"My{name}" if is_taken or keyword.iskeyword(name) or name[0].isdigit() else name
