"""Recording a site: its Redis, its SQLite archive, a backup, and what could be read of them.

Between them, its matches hold each of the referee's facts and fields that came after format 1.
"""

import asyncio
import json
import random
import sqlite3
import tempfile
from contextlib import closing
from itertools import product
from pathlib import Path
from shutil import copy

import jwt
from google.protobuf.any_pb2 import Any

from tablefold.api.domination.v1 import domination_pb2
from tablefold.api.soldier_spy.v1 import soldier_spy_pb2
from tablefold.api.takeover.v1 import takeover_pb2
from tablefold.api.v1 import admin_pb2, event_pb2, lobby_pb2, match_pb2, players_pb2
from tablefold.api.v1.log_pb2 import Record
from tablefold.api.v1.move_pb2 import Move
from tablefold.bots import RandomBot
from tablefold.engine import find_game, read_archive, write_archive
from tablefold.engine.log.formats import FORMATS, newest_format
from tablefold.search.headless import facts_in, start_match, step
from tablefold.service.runtime.outages import SHORTEST_OUTAGE_SECONDS
from tablefold.service.store.layout import pulse_keys, site_key
from tablefold.testing import Scene
from tests.archive.steps import back_up, import_file, left_redis
from tests.players.steps import last_word, leave, queued, won_by
from tests.release.formats import as_json
from tests.release.medley import Medley
from tests.release.promised import HERE
from tests.release.sites import FLAGS, contents, seat_of
from tests.support.clock import soon
from tests.support.forking import closed
from tests.support.login import as_guest, bearing, signed_in
from tests.support.playing import play_one_move
from tests.support.processes import RedisProcess, ServerProcess
from tests.support.stream import Stream
from tests.support.wire import AS_OPERATOR, Table, Wire, eventually, talk, unpack

SEALED = soldier_spy_pb2.Config(wagers=soldier_spy_pb2.WAGERS_SEALED)
# Those of the games' later rules, which a short match by bots may lack.
RARE_FACTS = [
    ("domination", None, domination_pb2.StepDeclined),
    ("soldier-spy", SEALED, soldier_spy_pb2.WagerSealed),
    ("takeover", None, takeover_pb2.ForcesSpent),
]
# These describe a match to a caller, and no log has them.
NEVER_STORED = {"MatchInfo.imported", "MatchInfo.warnings", "Player.muted", "Player.stood_in"}


def table_of(info):
    return Table(info.match_id, "", {}, None)


def export_with(game_id, config, fact):
    """A short match that is ended as soon as it has the fact."""
    game = find_game(game_id)
    for most_events, seed in product((30, 120), range(50)):
        match = start_match(game, 2, seed, config)
        while match.table.outcome is None and match.seq < most_events:
            step(match, [RandomBot()] * 2)
            if fact in map(type, facts_in(match, match.entries_after(match.seq - 1))):
                return write_archive(closed(match))
    raise AssertionError(f"no seed leads to {fact.__name__}")


def record_exports(folder):
    """Of matches that no server played."""
    for game_id, config, fact in RARE_FACTS:
        (folder / f"{game_id}.tfm").write_bytes(export_with(game_id, config, fact))
    scene = Scene(Medley(), players=3)
    with scene.given():
        pass
    scene.load_dice(6, 6)
    for seat in (1, 2, 3):
        scene.act(seat, scene.legal(seat)[0])
    scene.export(folder / "scene.tfm")


async def has(wire, table, kind):
    return kind in [event.kind for event in await wire.events(table)]


async def cause_outage(wire, server, redis):
    """The server is stopped. A frozen one would wake to find that its calls to Redis timed out."""
    await asyncio.to_thread(server.stop)
    with redis.client() as client:
        pulse_seconds = client.zscore(pulse_keys(0)[0], "last") / 1e6
        await soon(lambda: client.time()[0] > pulse_seconds + SHORTEST_OUTAGE_SECONDS, "an outage")
    await asyncio.to_thread(server.start)
    await wire.channel.channel_ready()


async def eventful_match(wire, server, redis):
    """It has a stand-in, an outage, a mute, a return and a last word."""
    table = await wire.started(
        bank_seconds=1, out_of_time=match_pb2.OUT_OF_TIME_STAND_IN, last_word_seconds=2
    )
    await eventually(lambda: has(wire, table, event_pb2.EVENT_KIND_TIMEOUT), "a stand-in")
    await cause_outage(wire, server, redis)
    await eventually(lambda: has(wire, table, event_pb2.EVENT_KIND_OUTAGE), "the outage's event")
    await wire.order(table, mute={"seat": 2})
    await wire.order(table, unmute={"seat": 2})
    # In one frame, so that no clock can run out between them.
    moves = Move(request_id="back", come_back={}), Move(request_id="resign", resign={}), talk("Bye")
    stream = await Stream(wire).subscribe({1: table}, seat=1)
    results = await stream.answers([(1, move) for move in moves])
    assert all(result.HasField("accepted") for result in results), results
    return table


async def forfeited_match(wire):
    clocks = {"bank_seconds": 1, "increment_seconds": 0.1, "count_outages": True}
    forfeit = match_pb2.OUT_OF_TIME_FORFEIT
    return await wire.started("domination", out_of_time=forfeit, no_talk=True, **clocks)


async def aborted_match(wire):
    """It is unlisted, its host adds a bot, and the operator removes a player and ends it."""
    table = await wire.create(players=3, unlisted=True)
    await wire.order(table, add_bot={"level": match_pb2.BOT_LEVEL_SEARCH})
    await wire.join(table)
    removal = admin_pb2.RemovePlayerRequest(match_id=table.id, seat=max(table.tokens))
    await wire.admin.RemovePlayer(removal, metadata=AS_OPERATOR)
    abort = admin_pb2.AbortMatchRequest(match_id=table.id)
    await wire.admin.AbortMatch(abort, metadata=AS_OPERATOR)
    return table


async def played_out(wire, table):
    async def is_over():
        await play_one_move(wire, table, random.Random(1))
        return (await wire.get(table)).match.HasField("outcome")

    await eventually(is_over)
    return table


async def fork_of(wire, parent, players, **fields):
    request = lobby_pb2.ForkMatchRequest(match_id=parent.id, **fields)
    created = await wire.lobby.ForkMatch(request)
    fork = Table(created.match.match_id, created.host_token, {}, created)
    for headers in players:
        await wire.join(fork, headers)
    return fork


async def quick_match(wire, first, second):
    waiting = await queued(wire, first)
    joining = wire.players.Queue(players_pb2.QueueRequest(game="domination"), metadata=second)
    await last_word(joining)
    return table_of((await last_word(waiting)).match)


async def rematch_of(wire, match_id, headers):
    request = players_pb2.RematchRequest(match_id=match_id, answer="REMATCH_ANSWER_AGREE")
    return table_of((await wire.players.Rematch(request, metadata=headers)).match)


async def lasting_guest(wire, redis):
    """A guest's token as the server signs it, but good for a century and not a year."""
    [(_, token)] = await as_guest(wire)
    with redis.client() as client:
        secret = client.hget(site_key("site"), "secret")
    claims = jwt.decode(token, options={"verify_signature": False})
    return jwt.encode(claims | {"exp": claims["exp"] + 100 * 365 * 86_400}, secret, "HS256")


async def closed_matches(wire, server, redis):
    """The last is the one whose rematch is left waiting for Bo."""
    ann, cy = signed_in("ann"), signed_in("cy")
    tables = [await eventful_match(wire, server, redis), await forfeited_match(wire)]
    tables += [await aborted_match(wire), await played_out(wire, await wire.started("medley", 3))]
    await wire.closed(tables[-1])
    fork = await fork_of(wire, tables[-1], [ann, cy, ()], seq=6, redeal=True)
    tables.append(await played_out(wire, fork))
    imported = await import_file(wire, (HERE / "format-1/mad.tfm").read_bytes())
    tables.append(table_of(imported.match))
    tables.append(await quick_match(wire, ann, cy))
    await leave(wire, tables[-1].id, ann)
    rated = {"rated": True, "verified_only": True, "labels": {"league": "winter"}}
    deleted = await won_by(wire, "bo", "cy", **rated)
    await wire.closed(deleted)
    await wire.delete(deleted)
    tables.append(await won_by(wire, "ann", "bo", **rated))
    for table in tables:
        await wire.closed(table)
    return tables


def names_in(message):
    """The full names of the fields that are set in it, at any depth, and of what is packed."""
    if isinstance(message, Any):
        yield message.TypeName()
        if not message.TypeName().startswith("tablefold.api.v1."):
            return
        message = unpack(message)
    for field, value in message.ListFields():
        yield field.full_name
        if field.message_type and not field.message_type.GetOptions().map_entry:
            for part in value if field.is_repeated else [value]:
                yield from names_in(part)


def lacking(exports):
    """What came after format 1, and none of these logs has."""
    facts = newest_format().referee_facts - FORMATS[1].referee_facts
    facts |= {*Medley.facts, *Medley.actions}
    wanted = {fact.DESCRIPTOR.full_name for fact in facts} | FORMATS[1].later_fields
    wanted -= {f"tablefold.api.v1.{name}" for name in NEVER_STORED}
    records = (Record.FromString(entry.data) for file in exports for entry in read_archive(file))
    return sorted(wanted - {name for record in records for name in names_in(record)})


async def populate(wire, server, redis):
    """Gives what a test needs to read the site, and to play on."""
    tables = await closed_matches(wire, server, redis)
    assert not (missing := lacking([await wire.export(table) for table in tables])), missing
    await left_redis(redis, *tables)
    guest, ann = await lasting_guest(wire, redis), signed_in("ann")
    in_play = [
        await quick_match(wire, ann, bearing(guest)),
        await fork_of(wire, tables[-1], [ann, bearing(guest)]),
        await rematch_of(wire, tables[-1].id, ann),
    ]
    return {
        "guest_token": guest,
        "rematch_of": tables[-1].id,
        "cursors": {t.id: as_json((await seat_of(wire, t.id, ann)).cursor) for t in in_play},
        "contents": await contents(wire, guest),
    }


async def record_site(folder):
    record_exports(folder)
    with tempfile.TemporaryDirectory() as name, RedisProcess(scratch := Path(name)) as redis:
        archive = "--database-url", f"sqlite:///{scratch}/db", "--archive-after-seconds", 0
        with ServerProcess(scratch, redis.url, *FLAGS, *archive) as server:
            async with Wire(server.address) as wire:
                recorded = await populate(wire, server, redis)
                (folder / "backup.tfb").write_bytes((await back_up(wire))[0])
        with redis.client() as client:
            client.save()
        copy(scratch / "dump.rdb", folder / "redis.rdb")
        with closing(sqlite3.connect(scratch / "db")) as database:
            database.execute("VACUUM INTO ?", [str(folder / "archive.sqlite")])
    (folder / "site.json").write_text(json.dumps(recorded) + "\n")
