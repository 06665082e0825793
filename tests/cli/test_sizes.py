"""Each size in the command line and the terminal, at its edge and crossed twice."""

import re
from unittest.mock import patch

import pytest

from tablefold.cli.commands.replay.browser import Browser
from tablefold.cli.commands.replay.from_file import FileReplay
from tablefold.client import AsyncClient, Client
from tablefold.engine import ALL, find_game
from tests.cli.piloting import screen_of, shown, sitting_at, until
from tests.cli.shell import tablefold
from tests.support.sitting import Sitting
from tests.support.stream import Stream
from tests.support.wire import Wire, talk


async def test_the_browsers_feed_has_the_last_200_events():
    sitting = Sitting(find_game("takeover"))
    while sitting.seq < 401:
        sitting.talk(1, "hello")
    browser = Browser(FileReplay(sitting.archive()), ALL, 199)
    async with browser.run_test(size=(80, 260)) as pilot:
        for keys, seq in [
            ([], 199),
            (["right"], 200),
            (["right"], 201),
            (["g", *"400", "enter"], 400),
            (["right"], 401),
        ]:
            await pilot.press(*keys)
            await shown(browser, f"{seq} P1 says")
            listed = map(int, re.findall(r"(\d+) P1 says", screen_of(browser)))
            # The first four events set the table.
            assert list(listed) == list(range(max(5, seq - 199), seq + 1))


async def test_the_tables_page_of_events_has_the_last_500(server):
    async with Wire(server.address) as wire, AsyncClient(server.address) as client:
        match, talkers = await wire.create(players=3), Stream(wire)
        for seat in (1, 2):
            await wire.join(match)
            await talkers.subscribe({seat: match}, seat)
        async with sitting_at(client, match.id) as (table, pilot):
            for last in (499, 500, 501, 1001):
                numbers = range((await wire.head(match)).seq + 1, last + 1)
                await talkers.answers([(1 + n % 2, talk(f"number {n}")) for n in numbers])
                await shown(table, f'"number {last}"')
                await pilot.press("e")
                await shown(table, "PgUp PgDn")
                await shown(table, f'"number {last}"')
                first = (await wire.events(match))[-500:][0]
                await pilot.press("home")
                await shown(table, first.text)
                await pilot.wait_for_scheduled_animations()
                assert screen_of(table).splitlines()[1].strip() == first.text
                await pilot.press("escape")
                await until(lambda: len(table.screen_stack) == 1)


@pytest.mark.parametrize("size", [65_535, 65_536, 65_537, 131_072, 131_073])
def test_a_line_of_any_length_is_one_answer(server, tmp_path, size):
    (path := tmp_path / "answers").write_text("x" * size + "\nsay next\n")
    with path.open() as file, patch("sys.stdin", file):
        run = tablefold("play", "franchise", "--bot-delay", 60, "--server", server.address)
    assert run.out.count("is not a choice") == 1
    assert 'says: "next"' in run.out


def test_a_file_of_4_mib_is_read_to_its_last_byte_and_a_larger_is_refused(server, tmp_path):
    def create(size, code):
        (path := tmp_path / "config.json").write_text('{"jokers_per_deck": 3}'.rjust(size))
        return tablefold("new", "takeover", "--config", path, "--server", server.address, code=code)

    with Client(server.address) as client:
        match = client.get_match(create(4 << 20, 0).out.strip()).match
        assert client.unpack(match.config).jokers_per_deck == 3
    for size in ((4 << 20) + 1, (8 << 20) + 1):
        assert "over 4 MB" in create(size, 1).err
