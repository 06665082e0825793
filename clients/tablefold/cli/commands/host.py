from typing import Annotated, Literal

import typer

from tablefold._input.complaints import warn
from tablefold.cli.config import flags
from tablefold.cli.failure import Failure, WrongCall

_Order = Literal[
    "start", "pause", "resume", "remove", "replace-token", "abort", "delete",
    "mute", "unmute", "add-bot",
]  # fmt: skip
_NEED_A_SEAT = ("remove", "replace-token", "mute", "unmute")


def register(app: typer.Typer) -> None:
    app.command()(host)


def host(
    match_id: flags.MatchId,
    order: Annotated[
        _Order,
        typer.Argument(metavar="ORDER", case_sensitive=False, help="What to do."),
    ],
    seat: Annotated[
        int | None,
        typer.Argument(
            metavar="SEAT",
            min=1,
            max=1000,
            help="For remove, replace-token, mute, unmute or add-bot.",
        ),
    ] = None,
    name: Annotated[str, typer.Option(metavar="NAME", help="For add-bot, its name.")] = "",
    bot_level: Annotated[flags.Level | None, flags.level_option("--bot-level")] = None,
    bot_delay: Annotated[float | None, flags.delay_option("--bot-delay")] = None,
    token: flags.Token = None,
    server: flags.Server = None,
    as_json: flags.Json = False,
) -> None:
    """Start, pause, resume, abort or delete a match; add a bot; or manage a player's seat."""
    if order != "add-bot":
        if (order in _NEED_A_SEAT) != (seat is not None):
            raise WrongCall(
                f"{order} takes no seat." if seat else f"{order} needs a seat's number."
            )
        if name or bot_level or bot_delay is not None:
            raise WrongCall("--name, --bot-level and --bot-delay are for add-bot.")

    from tablefold.cli.config import tokens
    from tablefold.cli.config.connection import connect
    from tablefold.cli.config.flag_values import bot_seat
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
            if order == "add-bot":
                bot = bot_seat(bot_level, bot_delay, seat or 0)
                bot.name = name
                match = client.add_bot(match_id, token, bot)
                taken = f"{len(match.players)} of {match.settings.players} seats are taken"
                line = f"A bot is seated, and {taken}."
            elif seat is not None:
                match = getattr(client, f"{order}_player")(match_id, token, seat)
                line = f"The player in seat {seat} is {order}d."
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
