from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from tablefold.cli.config import flags
from tablefold.cli.config.flags import AdminKey, Json, MatchId, Server
from tablefold.cli.failure import WrongCall


def register(app: typer.Typer) -> None:
    admin = typer.Typer(
        no_args_is_help=True, help="Find and end any match, back up, restore and import."
    )
    for command in (matches, abort, remove, delete, backup, restore, rebuild_ratings):
        admin.command()(command)
    admin.command("import")(import_files)
    app.add_typer(admin, name="admin")


def _required(admin_key: str | None) -> str:
    if not admin_key:
        raise WrongCall(
            "This needs the key that the server was started with. Give it with --admin-key, or in"
            " TABLEFOLD_ADMIN_KEY."
        )
    return admin_key


def matches(
    game: flags.OnlyGame = "",
    status: flags.Status = None,
    labels: flags.Labels = None,
    player: flags.PlayerId = None,
    since: flags.Since = None,
    until: flags.Until = None,
    limit: flags.Limit = None,
    server: Server = None,
    admin_key: AdminKey = None,
    as_json: Json = False,
) -> None:
    """List all matches, unlisted ones too, newest first."""
    from tablefold.cli.config.connection import connect
    from tablefold.cli.config.match_filters import match_filters
    from tablefold.cli.terminal.match_list import say_matches

    with connect(server, admin_key=_required(admin_key)) as client:
        filters = match_filters(server, game, status, labels, player, since, until)
        say_matches(islice(client.admin.list_matches(**filters), limit), as_json=as_json)


def abort(
    match_id: MatchId, server: Server = None, admin_key: AdminKey = None, as_json: Json = False
) -> None:
    """End a match with no standings."""
    from tablefold.cli.commands.admin.reporting import say_done
    from tablefold.cli.config.connection import connect

    with connect(server, admin_key=_required(admin_key)) as client:
        match = client.admin.abort_match(match_id)
        say_done(client, match, f"Match {match_id} is aborted.", as_json=as_json)


def remove(
    match_id: MatchId,
    seat: Annotated[int, typer.Argument(metavar="SEAT", min=1, max=1000, help="Their seat.")],
    server: Server = None,
    admin_key: AdminKey = None,
    as_json: Json = False,
) -> None:
    """Remove a player: free their seat in the lobby, or resign it in play."""
    from tablefold.cli.commands.admin.reporting import say_done
    from tablefold.cli.config.connection import connect

    with connect(server, admin_key=_required(admin_key)) as client:
        match = client.admin.remove_player(match_id, seat)
        say_done(client, match, f"The player in seat {seat} is removed.", as_json=as_json)


def delete(
    match_id: MatchId, server: Server = None, admin_key: AdminKey = None, as_json: Json = False
) -> None:
    """Delete a closed or unreadable match, for good. Its result stays."""
    from tablefold.cli.config import tokens
    from tablefold.cli.config.connection import connect
    from tablefold.cli.terminal.output import say, say_json

    with connect(server, admin_key=_required(admin_key)) as client:
        client.admin.delete_match(match_id)
    tokens.forget(match_id)
    if as_json:
        say_json({"match_id": match_id})
    else:
        say(f"Match {match_id} is deleted.")


def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to write.")],
    force: Annotated[bool, typer.Option("--force", help="Replace FILE if it exists.")] = False,
    server: Server = None,
    admin_key: AdminKey = None,
    as_json: Json = False,
) -> None:
    """Save every match and result, with the secrets of running matches, while play goes on."""
    from tablefold.cli.commands.admin.transfers import back_up
    from tablefold.cli.config.connection import connect_async
    from tablefold.cli.runtime.event_loop import run

    client = connect_async(server, admin_key=_required(admin_key))
    run(back_up(client, file, overwrite=force, as_json=as_json))


def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A file from `admin backup`.")],
    server: Server = None,
    admin_key: AdminKey = None,
    as_json: Json = False,
) -> None:
    """Load a backup into a server that has no matches or results."""
    from tablefold.cli.commands.admin.reporting import say_contents
    from tablefold.cli.config.connection import connect

    with connect(server, admin_key=_required(admin_key)) as client:
        say_contents("Restored", file, client.admin.restore(file), as_json=as_json)


def rebuild_ratings(
    server: Server = None, admin_key: AdminKey = None, as_json: Json = False
) -> None:
    """Work out every rating again from the results, while play goes on."""
    from tablefold.cli.commands.admin.reporting import say_rebuilt
    from tablefold.cli.config.connection import connect

    with connect(server, admin_key=_required(admin_key)) as client:
        say_rebuilt(client.admin.rebuild_ratings(), as_json=as_json)


def import_files(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="Exported .tfm files.")],
    server: Server = None,
    admin_key: AdminKey = None,
    as_json: Json = False,
) -> None:
    """Verify exported matches, and add them to the archive."""
    from tablefold.cli.commands.admin.transfers import import_each
    from tablefold.cli.config.connection import connect

    with connect(server, admin_key=_required(admin_key)) as client:
        import_each(client, files, as_json=as_json)
