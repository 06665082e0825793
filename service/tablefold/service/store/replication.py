"""Holding back Redis's answer until its replicas have everything that the answer could show.

WAIT covers only the writes of its own connection, but an answer may show what another server
wrote, or an earlier call whose WAIT timed out. So a write that changes nothing goes between the
command and the WAIT. Replicas get writes in order: one that has this write has all the others.
"""

from typing import Any

from redis import exceptions
from redis.asyncio import Redis, RedisCluster
from redis.asyncio.cluster import PipelineCommand

from tablefold.service.store.layout import shard_keys_beside

_EMPTY_WRITE = """#!lua flags=allow-oom
redis.call('ZADD', KEYS[1], '+inf', '')
redis.call('ZREM', KEYS[1], '')
"""


async def call_and_wait(
    client: Redis | RedisCluster, command: tuple[Any, ...], replicas: int, seconds: float
) -> Any:
    """One round trip on one connection, so that no failover can come between its parts."""
    first_key = command[3 if command[0].startswith("EVAL") else 1]
    key = shard_keys_beside(first_key).deadlines
    commands = [command, ("EVAL", _EMPTY_WRITE, 1, key), ("WAIT", replicas, round(seconds * 1000))]
    if isinstance(client, RedisCluster):
        results = await _on_its_node(client, key, commands)
    else:
        pipeline = client.pipeline(transaction=False)
        for each in commands:
            pipeline.execute_command(*each)
        results = await pipeline.execute(raise_on_error=False)
    for result in results:
        if isinstance(result, Exception):
            raise result
    answer, _, reached = results
    if reached < replicas:
        raise exceptions.RedisError(
            f"WAIT reached {reached} of the {replicas} replicas that --redis-replicas asks for."
        )
    return answer


async def _on_its_node(
    cluster: RedisCluster, key: bytes, commands: list[tuple[Any, ...]]
) -> list[Any]:
    """The Cluster client's own pipeline would send a redirected command on without its WAIT."""
    await cluster.initialize()
    node = cluster.get_node_from_key(key.decode())
    assert node is not None
    queued = [PipelineCommand(position, *each) for position, each in enumerate(commands)]
    try:
        await node.execute_pipeline(queued)
    except (exceptions.ConnectionError, exceptions.TimeoutError):
        await cluster.nodes_manager.initialize(last_failed_node_name=node.name)
        raise
    if isinstance(queued[0].result, exceptions.MovedError):
        await cluster.nodes_manager.move_slot(queued[0].result)
    return [each.result for each in queued]
