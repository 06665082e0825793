from typing import Annotated, Literal

import typer

from tablefold._input.complaints import warn
from tablefold.cli.config import flags
from tablefold.cli.failure import Failure, WrongCall


def register(app: typer.Typer) -> None:
    app.command()(host)


def host(
    match_id: flags.MatchId,
    order: Annotated[
        Literal["start", "pause", "resume", "remove", "replace-token", "abort", "delete"],
        typer.Argument(metavar="ORDER", case_sensitive=False, help="What to do."),
    ],
    seat: Annotated[
        int | None,
        typer.Argument(metavar="SEAT", min=1, max=1000, help="For remove and replace-token."),
    ] = None,
    token: flags.Token = None,
    server: flags.Server = None,
    as_json: flags.Json = False,
) -> None:
    """Start, pause, resume, abort or delete a match; remove a player, or give them a new token."""
    if (order in ("remove", "replace-token")) != (seat is not None):
        raise WrongCall(f"{order} takes no seat." if seat else f"{order} needs a seat's number.")

    from tablefold.cli.config import tokens
    from tablefold.cli.config.connection import connect
    from tablefold.cli.terminal.output import say, say_json, to_dict
    from tablefold.cli.terminal.reports import note_passes, status_of

    data: dict[str, object]
    with connect(server) as client:
        if not (token := token or tokens.recall(match_id, "host")):
            client.get_match(match_id)
            raise Failure(
                f"No host token is remembered for match {match_id}. Give it with --token."
            )
        if as_json:
            client.load_types()
        if order == "delete":
            client.delete_match(match_id, token)
            tokens.forget(match_id)
            line, data = f"Match {match_id} is deleted.", {}
        elif order == "replace-token":
            line = client.replace_token(match_id, token, seat or 0)
            data = {"seat_token": line}
        else:
            if seat is not None:
                match = client.remove_player(match_id, token, seat)
                line = f"The player in seat {seat} is removed."
            else:
                match = getattr(client, f"{order}_match")(match_id, token)
                line = f"Match {match_id}: {status_of(match)}."
            data = {"match": to_dict(match, client.descriptor_pool)} if as_json else {}
            if order == "start":
                for warning in match.warnings:
                    warn(warning)
            elif order == "remove" and match.settings.invitation_only:
                free = client.get_match(match_id, token).invitations
                if codes := {each.seat: each.code for each in free if each.seat == seat}:
                    note_passes("", codes)
                    data["invitation_code"] = codes[seat or 0]
    if as_json:
        say_json({"match_id": match_id} | data)
    else:
        say(line)
