"""ListMatches past each of its page sizes."""

import asyncio

from tablefold.api.v1 import lobby_pb2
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
        # A call looks at 1,010 matches at most.
        for more, empty_pages in ((9, 0), (1, 1), (1010, 2)):
            await create_many(wire, more)
            pages = await pages_of(wire, labels={"rare": "yes"})
            assert pages[: empty_pages + 1] == [[]] * empty_pages + [[*oldest]]
