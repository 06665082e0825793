"""Making an action from its name and its JSON, and asking the server about it."""

from google.protobuf import json_format
from google.protobuf.message import Message

from tablefold._input.names import loose, nearest
from tablefold.cli.config.connection import connect_async
from tablefold.cli.config.flag_values import game_info
from tablefold.cli.config.own_seats import Player, as_seated_guest, own_token
from tablefold.cli.failure import WrongCall
from tablefold.cli.terminal.output import say, say_json, to_dict
from tablefold.client import AsyncClient


async def check(
    server: str | None, match_id: str, player: Player, action: str, fields: str, *, as_json: bool
) -> bool:
    """Whether the action is allowed."""
    player = await as_seated_guest(server, match_id, player)
    async with connect_async(server, player_token=player.player_token) as client:
        token = await own_token(client, match_id, player)
        game_id = (await client.get_match(match_id)).match.game
        message = await _action_from(client, game_id, action, fields)
        answer = await client.check_move(match_id, token, message)
        if as_json:
            say_json({"match_id": match_id} | to_dict(answer, client.descriptor_pool))
        elif answer.HasField("refused"):
            say(f"{answer.refused.reason}: {answer.refused.message}")
        else:
            say(
                "Another move got there first."
                if answer.HasField("race_lost")
                else "It is allowed."
            )
    return not answer.WhichOneof("verdict")


async def _action_from(client: AsyncClient, game_id: str, typed: str, fields: str) -> Message:
    game = await game_info(client, game_id)
    names = {each.rpartition(".")[2]: each for each in game.action_types}
    name = next((each for each in names if loose(each) == loose(typed)), None)
    if name is None:
        raise WrongCall(
            f"{game_id} has no action '{typed}'.{nearest(typed, names)}"
            f" Its actions are: {', '.join(names)}."
        )
    action: Message = client.message_type(names[name])()
    try:
        return json_format.Parse(fields, action)
    except json_format.ParseError as error:
        why = " ".join(str(error).split())
        raise WrongCall(f"Those are not the fields of {name}, as JSON. {why}") from None
