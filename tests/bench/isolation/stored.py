"""Logs that are only in Redis, as after a restart: one real match, copied under new ids."""

import base64
import secrets

import redis

from tablefold.service.store.layout import log_key
from tests.bench.generator import Generator
from tests.support.wire import Table

_ORIGINAL = "isolation:original"


async def _played(target, events):
    """The id of a match of M.A.D., played at random until it has at least so many events."""
    async with Generator([target], multiplexed=True) as generator:
        while True:
            [table] = await generator.open(1, "mad", 5)
            while (update := table.players[0].update).prompts:
                if update.cursor.seq >= events:
                    return table.match.id
                # The pause keeps its seats under their rate.
                await generator.play([table], 50, pause_seconds=0.002)


async def copier(target, events):
    """Gives a function that stores any number of logs, each with so many events."""
    store = redis.Redis.from_url(target.redis_url, socket_timeout=60)
    entries = store.xrange(log_key(await _played(target, events)), count=events)
    with store.pipeline() as pipeline:
        for id_, fields in entries:
            pipeline.xadd(_ORIGINAL, fields, id=id_)
        pipeline.execute()

    def copies(number):
        ids = [base64.b32encode(secrets.token_bytes(10)).decode().lower() for _ in range(number)]
        for match_id in ids:
            store.copy(_ORIGINAL, log_key(match_id))
        return [Table(match_id, "", {}, None) for match_id in ids]

    return copies
