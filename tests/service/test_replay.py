"""ReplayService, on matches that are longer than any of its pages."""

from tablefold.service.store.logs import PAGE
from tests.support.playing import talk_until


async def test_a_view_is_given_on_each_side_of_a_page_of_the_log(wire):
    table = await wire.started("domination")
    await talk_until(wire, table, 2 * PAGE + 2)
    for seq in (PAGE - 1, PAGE, PAGE + 1, 2 * PAGE, 2 * PAGE + 1):
        assert (await wire.update_at(table, seq=seq)).cursor.seq == seq
    assert (await wire.update_at(table)).cursor == await wire.head(table)
