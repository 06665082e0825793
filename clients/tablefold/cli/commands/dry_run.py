from typing import Annotated

import typer

from tablefold.cli.config import flags
from tablefold.cli.failure import Failure, WrongCall


def register(app: typer.Typer) -> None:
    app.command()(dry_run)


def dry_run(
    match_id: flags.MatchId,
    action: Annotated[str, typer.Argument(metavar="ACTION", help="Its type, such as Deploy.")],
    fields: Annotated[
        str, typer.Argument(metavar="JSON", help="Its fields, as in '{\"cut\": 3}'.")
    ] = "{}",
    token: flags.Token = None,
    server: flags.Server = None,
    as_json: flags.Json = False,
) -> None:
    """Say why an action of yours would be refused now, without making it. If so, exit 1."""
    from google.protobuf import json_format

    from tablefold._input.names import loose, nearest
    from tablefold.cli.config import tokens
    from tablefold.cli.config.connection import connect
    from tablefold.cli.terminal.output import say, say_json, to_dict

    with connect(server) as client:
        game_id = client.get_match(match_id).match.game
        if not (token := token or tokens.recall(match_id, "seat")):
            raise Failure(f"No seat is remembered for match {match_id}. Give its --token.")
        client.load_types()
        types = next(game.action_types for game in client.list_games() if game.game == game_id)
        names = {each.rpartition(".")[2]: each for each in types}
        name = next((each for each in names if loose(each) == loose(action)), None)
        if name is None:
            raise WrongCall(
                f"{game_id} has no action '{action}'.{nearest(action, names)}"
                f" Its actions are: {', '.join(names)}."
            )
        try:
            message = json_format.Parse(fields, client.message_type(names[name])())
        except json_format.ParseError as error:
            why = " ".join(str(error).split())
            raise WrongCall(f"Those are not the fields of {name}, as JSON. {why}") from None
        answer = client.check_move(match_id, token, message)
        refused = answer.refused
        if as_json:
            say_json({"match_id": match_id} | to_dict(answer, client.descriptor_pool))
        else:
            say(f"{refused.reason}: {refused.message}" if refused.reason else "It is allowed.")
    if answer.WhichOneof("verdict"):
        raise typer.Exit(1)
