"""`Play` over a WebSocket: its encodings, and what it refuses."""

import pytest

from tests.support.playing import finished
from tests.support.sockets import BINARY, JSON, play_socket


@pytest.mark.parametrize("offered", [(), (JSON,), (BINARY,), ("chat", BINARY, JSON)])
async def test_a_subscriber_gets_a_whole_match(web, wire, offered):
    table = await finished(wire, seed=1)
    async with play_socket(web.web_port, *offered) as socket:
        assert (await socket.read()).server_time_micros
        await socket.send(subscribe=[{"id": 7, "match_id": table.id, "after": {}}])
        async for delivery in socket.deliveries():
            assert delivery.subscription_id == 7 and not delivery.HasField("error")
            if delivery.ended:
                break
        await socket.connection.send("{")
        frames, close = await socket.ending()
        assert close == (4003, "MALFORMED_MESSAGE") and frames[-1].error.code == 3
