"""JSON is converted at once, in a slice or by a worker, according to its size."""

import http.client
import json
from contextlib import closing

import pytest
from google.protobuf import json_format

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import lobby_pb2, replay_pb2
from tablefold.api.v1.match_pb2 import Cursor
from tablefold.service.transport.json_forms import read_now
from tablefold.service.transport.json_writer import STEP_BYTES
from tests.support.playing import finished
from tests.support.wire import new_token, pack

SIZES = (512, 513, 8192, 8193)


def post(web, method, text):
    with closing(http.client.HTTPConnection("127.0.0.1", web.web_port)) as connection:
        headers = {"content-type": "application/json"}
        connection.request("POST", f"/tablefold.api.v1.{method}", text, headers)
        return json.load(connection.getresponse())


def answer_at_every_size(web, method, text):
    assert len(text.encode()) <= min(SIZES)
    first, *others = (post(web, method, text.encode().ljust(size)) for size in SIZES)
    assert others == [first] * len(others)
    return first


def test_a_request_means_the_same_at_every_size(web):
    request = lobby_pb2.CreateMatchRequest(
        game="takeover", config=pack(takeover.Config(decks=2)), host_token=new_token()
    )
    request.settings.labels["venue"] = "Café 語"
    text = json_format.MessageToJson(request, ensure_ascii=False)
    match = answer_at_every_size(web, "LobbyService/CreateMatch", text)["match"]
    assert (match["config"]["decks"], match["settings"]["labels"]) == (2, {"venue": "Café 語"})


@pytest.mark.parametrize("text", ['{"gmae": "takeover"}', '{"game": 1}'])
def test_a_mistake_gets_the_same_error_at_every_size(web, text):
    error = answer_at_every_size(web, "LobbyService/CreateMatch", text)
    assert error["code"] == "invalid_argument" and "That JSON is not a" in error["message"]


async def test_a_response_of_every_size_is_the_one_that_grpc_gives(web, wire):
    table, sizes = await finished(wire, seed=1), []
    for page_size in (1, 1000):
        request = replay_pb2.ListEventsRequest(match_id=table.id, after_seq=1, page_size=page_size)
        expected = await wire.replay.ListEvents(request)
        given = post(web, "ReplayService/ListEvents", json_format.MessageToJson(request))
        assert given == json_format.MessageToDict(expected)
        sizes.append(expected.ByteSize())
    assert sizes[0] <= STEP_BYTES < sizes[1]


@pytest.mark.parametrize(("item", "values"), [(0, 1), ([[{"a": 0}]], 4)], ids=["flat", "nested"])
def test_json_may_have_100_000_values(web, item, values):
    def error_with(count):
        # The object and its list are values too.
        items, rest = divmod(count - 2, values)
        text = json.dumps({"unknown": [item] * items + [0] * rest})
        return post(web, "LobbyService/ListGames", text)["message"]

    assert 'no field named "unknown"' in error_with(100_000)
    assert error_with(100_001) == "That JSON has 100,001 values, and may have 100,000."


def test_commas_in_a_string_are_not_values(web):
    error = post(web, "LobbyService/ListGames", json.dumps({"pageToken": "," * 200_000}))
    assert "page_token is not one that this call gave" in error["message"]


@pytest.mark.parametrize("mark", [b"++//", b"--__"])
def test_bytes_are_read_in_either_alphabet_of_base64_with_no_warning(web, mark):
    text = b'{"mark": "%s"}' % mark
    assert Cursor.FromString(read_now(Cursor.DESCRIPTOR, text)).mark == b"\xfb\xef\xff"

    answer_at_every_size(web, "LobbyService/JoinMatch", f'{{"entropy": "{mark.decode()}"}}')
    assert "Base64" not in web.log()
