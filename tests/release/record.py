"""What a release promises to keep: `python -m tests.release.record`, just before it is made.

Promises are only added to. A released format's fixtures are never recorded again. Until it is
released, `--fixtures-only` records the newest format's, if its folder is missing, and likewise
the positions, and nothing else.
"""

import asyncio
import json
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from google.protobuf.json_format import MessageToDict

from tablefold.api.v1 import event_pb2, match_pb2
from tablefold.api.v1.move_pb2 import HostOrder, Move
from tablefold.engine import installed_games
from tablefold.engine.log.formats import FORMAT_VERSION
from tests.release.positions import POSITIONS, record_forks, record_shapes
from tests.release.surface import surface
from tests.support.playing import play_one_move
from tests.support.processes import RedisProcess, ServerProcess
from tests.support.redis_setups import retried
from tests.support.wire import Wire, eventually, talk

HERE = Path(__file__).parent
SURFACE = HERE / "surface.txt"
MOMENTS = 4
SHORT = {
    "mad": {"max_turns": 24},
    "franchise": {"rounds": 6},
    "domination": {"max_turns": 24},
}


def as_json(message):
    return MessageToDict(message, preserving_proto_field_name=True)


async def table_at(wire, table, token="", seq=0, **viewer):
    """What must never change of an update. Wording and the order of legal actions may."""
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
    await wire.submit(table, 1, talk("À bientôt", request_id="talk"))
    await wire.order(table, pause=HostOrder.Pause())
    return table


async def eventful_match(wire, server):
    """A closed one, with a stand-in, an outage, a return, a mute and a last word."""
    table = await wire.started(
        bank_seconds=1, out_of_time=match_pb2.OUT_OF_TIME_STAND_IN, last_word_seconds=2
    )

    async def has(kind):
        return kind in [event.kind for event in await wire.events(table)]

    await eventually(lambda: has(event_pb2.EVENT_KIND_TIMEOUT))
    server.pause()
    await asyncio.sleep(3)
    server.resume()
    await eventually(lambda: retried(lambda: has(event_pb2.EVENT_KIND_OUTAGE)))
    await wire.submit(table, 1, Move(request_id="back", come_back={}))
    await wire.order(table, mute={"seat": 2})
    await wire.submit(table, 2, Move(request_id="resign", resign={}))
    await wire.submit(table, 1, talk("Good game"))
    await wire.closed(table)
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
            tables = [lobby, await eventful_match(wire, server)]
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


def record_surface():
    promised = SURFACE.read_text().splitlines() if SURFACE.exists() else []
    SURFACE.write_text("".join(f"{line}\n" for line in sorted({*promised, *surface()})))
    buf, proto = Path(sys.executable).with_name("buf"), HERE.parents[1] / "proto"
    if (image := proto / "released.binpb").exists():
        subprocess.run([buf, "breaking", proto, "--against", image], check=True)
    subprocess.run([buf, "build", proto, "--exclude-source-info", "-o", image], check=True)


def main():
    if sys.argv[1:] != ["--fixtures-only"]:
        record_surface()
        record_shapes()
    if not (folder := HERE / f"format-{FORMAT_VERSION}").exists():
        folder.mkdir()
        asyncio.run(record_format(folder))
    if not POSITIONS.exists():
        POSITIONS.mkdir()
        record_shapes()
        record_forks(folder)


if __name__ == "__main__":
    main()
