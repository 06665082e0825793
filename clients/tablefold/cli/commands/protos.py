import re
from pathlib import Path
from typing import Annotated, Literal

import typer

# C++ gives a repeated field `hand` the accessor `hand_size()`, so no field beside it can have that
# name. These were released with it: by file, each message and the repeated field.
CPP_COLLISIONS = {
    "domination.proto": [("SeatView", "hand"), ("SeatView", "deck"), ("SeatView", "discard")],
    "mad.proto": [("SeatView", "hand")],
    "soldier_spy.proto": [("View", "deck")],
    "takeover.proto": [("View", "deck"), ("SeatView", "hand")],
}


def register(app: typer.Typer) -> None:
    app.command()(protos)


def protos(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", file_okay=False, help="It is made if it is missing.")
    ],
    language: Annotated[
        Literal["cpp"] | None,
        typer.Option(
            "--for",
            help="Rename the few fields that C++ can't compile. Other languages need no flag.",
        ),
    ] = None,
) -> None:
    """Write out the .proto files, to generate a client in any language."""
    from tablefold import api
    from tablefold.cli.files import write_whole
    from tablefold.cli.terminal.output import say

    shipped = Path(api.__file__).parent
    for source in sorted(shipped.rglob("*.proto")):
        contract = source.read_bytes().decode()
        if language == "cpp":
            for message, pile in CPP_COLLISIONS.get(source.name, []):
                contract = _rename_size(contract, message, pile)
        target = folder / "tablefold" / "api" / source.relative_to(shipped)
        target.parent.mkdir(parents=True, exist_ok=True)
        write_whole(target, contract.encode())
        say(str(target))


def _rename_size(contract: str, message: str, pile: str) -> str:
    """The field keeps its number and its JSON name, which are all that is ever sent."""
    field = rf"(?ms)^(message {message} \{{.*?^  uint32) {pile}_size = (\d+);"
    return re.sub(field, rf'\1 cards_in_{pile} = \2 [json_name = "{pile}Size"];', contract)
