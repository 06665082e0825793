"""Recording a format: an exported match of each game, and a Redis data set with matches in play."""

import json
import random
import shutil
import tempfile
from pathlib import Path

from google.protobuf.json_format import MessageToDict

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.engine import installed_games
from tests.support.playing import play_one_move
from tests.support.processes import RedisProcess, ServerProcess
from tests.support.wire import Wire, talk

MOMENTS = 4
SHORT = {
    "mad": {"max_turns": 24},
    "franchise": {"rounds": 6},
    "domination": {"max_turns": 24},
}


def as_json(message):
    return MessageToDict(message, preserving_proto_field_name=True)


def as_recorded(now, recorded):
    """`now` without the fields that later releases have added."""
    if isinstance(now, dict) and isinstance(recorded, dict):
        return {key: as_recorded(now[key], recorded[key]) for key in now if key in recorded}
    if isinstance(now, list) and isinstance(recorded, list) and len(now) == len(recorded):
        return [as_recorded(*pair) for pair in zip(now, recorded, strict=True)]
    return now


async def table_at(wire, table, token="", seq=0, **viewer):
    """What must never change of an update. Wording and the order of legal actions may."""
    installed_games()  # JSON needs their messages.
    update = as_json(await wire.update_at(table, token, seq, **viewer))
    return {
        "cursor": update["cursor"],
        "facts": update["event"].get("facts", []),
        "view": update.get("view", {}),
    }


async def closed_match(wire, game, folder):
    """Server bots play it, under reaction arbitration where that means anything."""
    players = max(game.min_players, min(3, game.max_players))
    table = await wire.create(
        game.id,
        config=game.config_type(**SHORT.get(game.id, {})),
        bots=[match_pb2.BotSeat(reaction_seconds=0.005)] * players,
        players=players,
        arbitration=match_pb2.ARBITRATION_REACTION if game.contested else None,
        max_lag_seconds=0.01,
    )
    await wire.closed(table)
    (folder / f"{game.id}.tfm").write_bytes(await wire.export(table))
    last = (await wire.head(table)).seq
    views = [
        {"viewer": viewer, **await table_at(wire, table, seq=last * n // MOMENTS, **viewer)}
        for n in range(1, MOMENTS + 1)
        for viewer in ({"seat": 0}, {"seat": 1}, {"all": True})
    ]
    (folder / f"{game.id}.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in views))
    return table


async def open_match(wire, game):
    """Left in the middle. It is paused, or its clocks would end it."""
    players, rng = game.min_players, random.Random(1)
    config = game.config_type(**SHORT.get(game.id, {}))
    table = await wire.started(
        game.id, players, config=config, bank_seconds=86_400, increment_seconds=5
    )
    for _ in range(20):
        await play_one_move(wire, table, rng)
    if (await wire.get(table)).match.HasField("outcome"):
        # Random play can end a match this soon.
        await wire.closed(table)
        await wire.delete(table)
        return await open_match(wire, game)
    await wire.submit(table, 1, talk("À bientôt", request_id="talk"))
    await wire.order(table, pause=HostOrder.Pause())
    return table


async def record_format(folder):
    with (
        tempfile.TemporaryDirectory() as scratch,
        RedisProcess(scratch) as redis,
        ServerProcess(scratch, redis.url, "--lobby-seconds", 0) as server,
    ):
        async with Wire(server.address) as wire:
            lobby = await wire.create(players=3, bots=[match_pb2.BotSeat(reaction_seconds=0)])
            await wire.join(lobby, name="Zoë")
            tables = [lobby]
            for game in installed_games():
                tables += [await closed_match(wire, game, folder), await open_match(wire, game)]
            manifest = [
                {
                    "id": table.id,
                    "host": table.host,
                    "tokens": table.tokens,
                    "seats": {s: await table_at(wire, table, t) for s, t in table.tokens.items()},
                }
                for table in tables
            ]
        with redis.client() as client:
            client.save()
        shutil.copy(Path(scratch) / "dump.rdb", folder / "redis.rdb")
    (folder / "redis.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in manifest))
