"""ListMatches past each of its page sizes."""

import asyncio

from tablefold.api.v1 import lobby_pb2
from tablefold.service.api import finding
from tests.support.wire import Wire


async def create_many(wire, count, **settings):
    tables = []
    for done in range(0, count, 100):
        creations = (wire.create(**settings) for _ in range(min(100, count - done)))
        tables += await asyncio.gather(*creations)
    return {table.id for table in tables}


async def pages_of(wire, **fields):
    request = lobby_pb2.ListMatchesRequest(**fields)
    pages = [await wire.lobby.ListMatches(request)]
    while pages[-1].next_page_token:
        request.page_token = pages[-1].next_page_token
        pages.append(await wire.lobby.ListMatches(request))
    return [[info.match_id for info in page.matches] for page in pages]


async def test_the_largest_labels_make_pages_that_a_default_client_takes(start_server):
    labels = {chr(0x1F600 + number) * 64: "😀" * 64 for number in range(16)}
    async with Wire(start_server().address) as wire:
        ids = await create_many(wire, 501, labels=labels)
        pages = await pages_of(wire, page_size=500)
    assert len(pages) > 2
    assert sorted(each for page in pages for each in page) == sorted(ids)


async def test_pages_and_scans_end_where_they_should(start_server):
    async with Wire(start_server().address) as wire:
        oldest = await create_many(wire, 1, labels={"rare": "yes"})
        await create_many(wire, 999)
        assert [len(page) for page in await pages_of(wire)] == [100] * 10
        assert [len(page) for page in await pages_of(wire, page_size=9999)] == [500, 500]
        await create_many(wire, 1)
        assert [len(page) for page in await pages_of(wire, page_size=500)] == [500, 500, 1]
        await create_many(wire, 1000)
        assert await pages_of(wire, labels={"rare": "yes"}) == [[*oldest]]


async def test_a_search_that_passes_over_too_many_goes_on_in_the_next_page(
    clocked, clock, monkeypatch
):
    monkeypatch.setattr(finding, "MOST_PASSED_OVER", 50)
    rare = []
    for _ in range(4):
        rare += await create_many(clocked, 1, labels={"rare": "yes"})
        clock.advance(1)
        await create_many(clocked, 200)
        clock.advance(1)
    pages = await pages_of(clocked, labels={"rare": "yes"}, page_size=10)
    assert len(pages) > 1 and [each for page in pages for each in page] == rare[::-1]


async def test_only_the_thing_asked_for_is_found_and_not_its_look_alikes(clocked):
    long = "😀" * 64
    labelled = {"empty": {"a": ""}, "long": {long: long}, "other": {"a": "ann", "ann": ""}}
    ids = {name: [*await create_many(clocked, 1, labels=each)] for name, each in labelled.items()}
    for name, labels in labelled.items():
        assert await pages_of(clocked, labels=labels) == [ids[name]]
    seated, named = await clocked.create(), await clocked.create(labels={"ann": "ann"})
    await clocked.join(seated, player_id="ann")
    await clocked.join(named, name="ann", player_id="anna")
    assert await pages_of(clocked, player_id="ann") == [[seated.id]]
