"""Every list in a request has a limit, which is checked before anything else in the request.

So each request here is also wrong in another way, which is named only if the list is short enough.
"""

from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablefold.api.v1 import admin_pb2, lobby_pb2, play_pb2
from tablefold.service.api.counting import refuse_if_crowded
from tablefold.service.api.routes import SERVICES
from tests.support.wire import ADMIN_KEY, AS_OPERATOR, fails, unpack


def labels(count):
    return {str(number): "" for number in range(count)}


async def create_with_bots(wire, count):
    await wire.create("no such game", bots=[{}] * count)


async def create_with_labels(wire, count):
    await wire.create("no such game", labels=labels(count))


async def fork_with_bots(wire, count):
    await wire.lobby.ForkMatch(lobby_pb2.ForkMatchRequest(match_id="none", bots=[{}] * count))


async def fork_with_labels(wire, count):
    request = lobby_pb2.ForkMatchRequest(match_id="none", settings={"labels": labels(count)})
    await wire.lobby.ForkMatch(request)


async def list_matches(wire, count):
    request = lobby_pb2.ListMatchesRequest(game="no such game", labels=labels(count))
    await wire.lobby.ListMatches(request)


async def watch_matches(wire, count):
    request = play_pb2.WatchMatchesRequest(game="no such game", labels=labels(count))
    await wire.play.WatchMatches(request).read()


async def watch_results(wire, count):
    await wire.results((), game="no such game", labels=labels(count))


async def list_all_matches(wire, count):
    request = admin_pb2.ListAllMatchesRequest(query={"game": "no such", "labels": labels(count)})
    await wire.admin.ListAllMatches(request, metadata=AS_OPERATOR)


async def watch(wire, count):
    async for _ in wire.play.Watch(play_pb2.WatchRequest(subscriptions=[{}] * count)):
        pass


async def play(name, item, wire, count):
    """Its first two subscriptions have one id."""
    frame = play_pb2.PlayRequest(**{name: [item] * count})
    match_id = (await wire.create()).id
    del frame.subscribe[:2]
    for _ in range(2):
        frame.subscribe.insert(0, play_pb2.Subscription(match_id=match_id))
    async for _ in wire.play.Play(iter([frame])):
        pass


LISTS = {
    "CreateMatchRequest.bots": (1000, create_with_bots, "UNKNOWN_GAME"),
    "CreateMatchRequest.settings.labels": (16, create_with_labels, "UNKNOWN_GAME"),
    "ForkMatchRequest.bots": (1000, fork_with_bots, "UNKNOWN_MATCH"),
    "ForkMatchRequest.settings.labels": (16, fork_with_labels, "UNKNOWN_MATCH"),
    "ListMatchesRequest.labels": (1000, list_matches, "UNKNOWN_GAME"),
    "WatchMatchesRequest.labels": (1000, watch_matches, "UNKNOWN_GAME"),
    "WatchResultsRequest.labels": (1000, watch_results, "UNKNOWN_GAME"),
    "ListAllMatchesRequest.query.labels": (1000, list_all_matches, "UNKNOWN_GAME"),
    "WatchRequest.subscriptions": (20_000, watch, "UNKNOWN_MATCH"),
    "PlayRequest.subscribe": (20_000, partial(play, "subscribe", {}), "INVALID_REQUEST"),
    "PlayRequest.moves": (20_000, partial(play, "moves", {}), "INVALID_REQUEST"),
    "PlayRequest.unsubscribe": (20_000, partial(play, "unsubscribe", 1), "INVALID_REQUEST"),
}


async def assert_limit(wire, path, most):
    _, send, otherwise = LISTS[path]
    with fails("TOO_LARGE", f"may have {most:,}."):
        await send(wire, most + 1)
    with fails(otherwise):
        await send(wire, most)


@pytest.mark.parametrize("path", LISTS)
async def test_a_list_is_refused_first_at_one_over_its_limit(wire, path):
    await assert_limit(wire, path, LISTS[path][0])


async def test_a_limit_rises_with_the_setting_that_needs_it(start_clocked):
    wire = await start_clocked(max_labels=1500, max_subscriptions=21_000, admin_key=ADMIN_KEY)
    for path in LISTS:
        if not path.endswith("bots"):
            await assert_limit(wire, path, 1500 if path.endswith("labels") else 21_000)


@pytest.mark.parametrize("path", ["PlayRequest.moves", "CreateMatchRequest.settings.labels"])
async def test_a_list_far_over_its_limit_is_refused_before_it_is_parsed(wire, path):
    with fails("TOO_LARGE", "over 60,100 items"):
        await LISTS[path][1](wire, 70_000)


@given(st.binary(max_size=200))
@settings(derandomize=True, max_examples=300, deadline=None)
def test_counting_leaves_any_other_bytes_to_the_parser(data):
    assert set(refuse_if_crowded(lobby_pb2.CreateMatchRequest.DESCRIPTOR, data, 100)) <= {None}


def lists_in(message, path):
    for field in message.fields:
        if field.is_repeated:
            yield f"{path}.{field.name}"
        if field.message_type:
            yield from lists_in(field.message_type, f"{path}.{field.name}")


def test_every_list_of_every_request_is_tested_here():
    requests = [method.input_type for service in SERVICES.values() for method in service.methods]
    assert {path for each in requests for path in lists_in(each, each.name)} == set(LISTS)


async def test_a_card_with_a_great_many_effects_is_refused_uncounted(wire):
    table = await wire.create("domination")
    config = unpack(table.created.match.config)
    card = next(card for card in config.card_set.cards if card.effects)
    card.effects.extend([type(card.effects[0])()] * 100_000)
    with fails("INVALID_OPTION", "far too large"):
        await wire.create("domination", config)
