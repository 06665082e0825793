"""What running a script costs, for the guide's user, when Redis has it and when it has not."""

import pytest

from tablefold.service.store.connection import Connection, Script
from tablefold.service.store.endpoint import open_endpoint
from tablefold.service.store.layout import SHARD_KEYS, clock_key
from tests.support.redis_setups import (
    SYNCS_AT_ONCE,
    address_of,
    ask,
    guide_block,
    replicate,
    start_cluster,
)


def successes(redis):
    """How often each command was called and didn't fail, since the last time of asking."""
    with redis.client() as client:
        stats = client.info("commandstats")
        client.config_resetstat()
    return {
        name.removeprefix("cmdstat_"): count
        for name, each in stats.items()
        if name.startswith(("cmdstat_eval", "cmdstat_script", "cmdstat_time"))
        and (count := each["calls"] - each["failed_calls"])
    }


@pytest.mark.parametrize("kind", ["single", "replicated", "cluster"])
async def test_a_script_runs_once_and_is_sent_only_if_redis_lacks_it(start_redis, kind):
    if kind == "cluster":
        [redis] = start_cluster(start_redis, [(0, 16383)])
    else:
        redis = start_redis(*SYNCS_AT_ONCE)
    if replicas := int(kind == "replicated"):
        # A replica that is writing its first append-only file refuses to stop.
        await replicate(start_redis("--appendonly", "no"), redis)
    ask(redis, *guide_block("ACL SETUSER").split())
    # The script calls TIME once, which counts its runs.
    script, keys = Script("due.lua"), [clock_key(0), SHARD_KEYS[0].deadlines]

    async with open_endpoint(f"redis://tablefold:PASSWORD@{address_of(redis)}", 10) as endpoint:
        connection = Connection(endpoint, replicas)

        async def cost_of_a_run():
            successes(redis)
            await connection.run(script, keys, [1, 0, 0])
            return successes(redis)

        try:
            for _ in range(2):
                ask(redis, "SCRIPT", "FLUSH")
                # Each wait for replicas is one more EVAL.
                assert await cost_of_a_run() == {"time": 1, "eval": 1 + 2 * replicas}
                cost = await cost_of_a_run()
                assert cost.pop("eval", 0) == replicas
                assert cost == {"time": 1, "evalsha": 1}
        finally:
            await connection.close()
