from pathlib import Path
from typing import Annotated

import typer


def register(app: typer.Typer) -> None:
    app.command()(protos)


def protos(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", file_okay=False, help="It is made if it is missing.")
    ],
) -> None:
    """Write out the .proto files, to generate a client in any language."""
    from tablefold import api
    from tablefold.cli.files import write_whole
    from tablefold.cli.output import say

    shipped = Path(api.__file__).parent
    for source in sorted(shipped.rglob("*.proto")):
        target = folder / "tablefold" / "api" / source.relative_to(shipped)
        target.parent.mkdir(parents=True, exist_ok=True)
        write_whole(target, source.read_bytes())
        say(str(target))
