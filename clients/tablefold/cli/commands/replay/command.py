from pathlib import Path
from typing import Annotated

import typer

from tablefold.cli.config import flags
from tablefold.cli.config.flags import Json, Kinds, PlayerToken, Seats, Server, Token

Target = Annotated[
    str, typer.Argument(metavar="MATCH-OR-FILE", help="A match's id, or an exported .tfm file.")
]
As = Annotated[
    str | None,
    typer.Option(
        "--as",
        metavar="SEAT|spectator|all",
        help="Whose eyes. By default all for a closed match, and your own for a live one.",
    ),
]
Layout = Annotated[
    bool, typer.Option("--layout", help="Use the game's layout, as a frontend would get it.")
]


def log(
    target: Target,
    as_: As = None,
    seats: Seats = None,
    kinds: Kinds = None,
    first: Annotated[
        int, typer.Option("--from", min=1, metavar="SEQ", help="The first event.")
    ] = 1,
    last: Annotated[
        int | None, typer.Option("--to", min=1, metavar="SEQ", help="The last event.")
    ] = None,
    game: flags.GameFiles = None,
    server: Server = None,
    token: Token = None,
    player_token: PlayerToken = None,
    as_json: Json = False,
) -> None:
    """List the events in plain words."""
    from tablefold.cli.commands.replay.opening import open_replay
    from tablefold.cli.commands.replay.reading import print_log

    with open_replay(target, server, token, player_token) as replay:
        print_log(
            replay,
            replay.viewer(as_),
            seats=seats or (),
            kinds=kinds or (),
            first=first,
            last=last,
            as_json=as_json,
        )


def show(
    target: Target,
    at: Annotated[
        int | None,
        typer.Option(min=1, metavar="SEQ", help="Just after this event. By default, the last."),
    ] = None,
    as_: As = None,
    layout: Layout = False,
    game: flags.GameFiles = None,
    server: Server = None,
    token: Token = None,
    player_token: PlayerToken = None,
    as_json: Json = False,
) -> None:
    """Draw the table at one moment."""
    from tablefold.cli.commands.replay.opening import open_replay
    from tablefold.cli.commands.replay.reading import print_table

    with open_replay(target, server, token, player_token) as replay:
        print_table(
            replay, replay.viewer(as_), at or replay.last_seq, layout=layout, as_json=as_json
        )


def diff(
    target: Target,
    first: Annotated[int, typer.Argument(metavar="A", help="An event's number.")],
    second: Annotated[int, typer.Argument(metavar="B", help="Another event's number.")],
    as_: As = None,
    game: flags.GameFiles = None,
    server: Server = None,
    token: Token = None,
    player_token: PlayerToken = None,
    as_json: Json = False,
) -> None:
    """List what changed on the table between two events."""
    from tablefold.cli.commands.replay.changes import print_changes
    from tablefold.cli.commands.replay.opening import open_replay

    with open_replay(target, server, token, player_token) as replay:
        print_changes(replay, replay.viewer(as_), first, second, as_json=as_json)


def races(
    target: Target,
    as_: As = None,
    game: flags.GameFiles = None,
    server: Server = None,
    token: Token = None,
    player_token: PlayerToken = None,
    as_json: Json = False,
) -> None:
    """List each race: who won, who lost and by how much, and what each saw and reported."""
    from tablefold.cli.commands.replay.opening import open_replay
    from tablefold.cli.commands.replay.races import print_races

    with open_replay(target, server, token, player_token) as replay:
        print_races(replay, replay.viewer(as_), as_json=as_json)


def browse(
    target: Target,
    at: Annotated[
        int | None,
        typer.Option(min=1, metavar="SEQ", help="The event to begin at. By default, the start."),
    ] = None,
    as_: As = None,
    layout: Layout = False,
    game: flags.GameFiles = None,
    server: Server = None,
    token: Token = None,
    player_token: PlayerToken = None,
    as_json: Json = False,
) -> None:
    """Step and jump through the match on the full screen, or print each update as JSON."""
    from tablefold.cli.commands.replay.browsing import browse_replay
    from tablefold.cli.commands.replay.opening import open_replay

    with open_replay(target, server, token, player_token) as replay:
        browse_replay(
            replay, replay.viewer(as_), at, server, player_token, layout=layout, as_json=as_json
        )


def verify(
    target: Target,
    cursor: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SEQ:MARK",
            help="A cursor that you kept, its mark in base64 or hex. Give any number.",
        ),
    ] = None,
    checkpoint: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The cursor that `watch --checkpoint` kept."),
    ] = None,
    game: flags.GameFiles = None,
    server: Server = None,
    token: Token = None,
    player_token: PlayerToken = None,
    as_json: Json = False,
) -> None:
    """Check a closed match: its commitment, its marks and every decision."""
    from tablefold.cli.commands.replay import verifying
    from tablefold.cli.commands.replay.opening import archive_of

    cursors = [verifying.parse_cursor(text) for text in cursor or ()]
    content = archive_of(target, server, token, player_token)
    verifying.verify(content, cursors, checkpoint, as_json=as_json)


def export(
    match_id: Annotated[str, typer.Argument(metavar="MATCH", help="The match's id.")],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Where to write it: NAME.tfm.")],
    server: Server = None,
    token: Token = None,
    player_token: PlayerToken = None,
    as_json: Json = False,
) -> None:
    """Save a closed match as a file, secrets included."""
    from tablefold.cli.commands.replay import verifying
    from tablefold.cli.commands.replay.opening import archive_of

    verifying.export(archive_of(match_id, server, token, player_token), file, as_json=as_json)


def fork(
    target: Target,
    at: Annotated[
        int | None,
        typer.Option(min=1, metavar="SEQ", help="Just after this event. By default, the start."),
    ] = None,
    redeal: Annotated[
        bool, typer.Option("--redeal", help="Deal again all that was hidden there.")
    ] = False,
    bots: Annotated[
        int,
        typer.Option(min=0, max=1000, metavar="N", help="Seats for the server, from the highest."),
    ] = 0,
    bot_seats: Annotated[
        list[int] | None,
        typer.Option(
            "--bot-seat", min=1, max=1000, metavar="N", help="Seat a bot here too. Give any number."
        ),
    ] = None,
    bot_level: Annotated[flags.Level | None, flags.level_option("--bot-level")] = None,
    bot_delay: Annotated[float | None, flags.delay_option("--bot-delay")] = None,
    seed: flags.Seed = None,
    game: flags.GameFiles = None,
    server: Server = None,
    token: Token = None,
    api_key: flags.ApiKey = None,
    player_token: PlayerToken = None,
    as_json: Json = False,
) -> None:
    """Create a match that plays on from one event of a closed match, and print its id."""
    from tablefold.cli.commands.replay.opening import open_replay
    from tablefold.cli.config.connection import connect
    from tablefold.cli.config.flag_values import bot_seat
    from tablefold.cli.config.hosting import announce

    seated = [bot_seat(bot_level, bot_delay, seat) for seat in [*(bot_seats or ()), *[0] * bots]]
    with open_replay(target, server, token, player_token) as replay:
        replay.require_event(at or 1)
        parent = replay.as_parent()
    with connect(server, api_key, player_token=player_token) as client:
        created = client.fork_match(*parent, seq=at or 0, redeal=redeal, seed=seed, bots=seated)
        if as_json:
            client.load_types()
        announce(client, created, as_json=as_json)


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="Read, check, export or fork a match's log.")
    for command in (log, show, diff, races, browse, verify, export, fork):
        group.command()(command)
    app.add_typer(group, name="replay")
