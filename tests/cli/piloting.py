"""Sitting at the terminal table in a test, with Textual's pilot for fingers."""

import asyncio
from contextlib import asynccontextmanager

from tablefold.api.v1.match_pb2 import BotSeat
from tablefold.cli.commands.play.joining import take_seat
from tablefold.cli.commands.play.table import Table
from tablefold.cli.config.own_seats import Player
from tablefold.cli.terminal.widgets import Ask
from tests.support.polling import pauses


def screen_of(app):
    """Every character on the screen, as the terminal would be sent it."""
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def until(condition):
    pause = pauses()
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(next(pause))


async def shown(app, words):
    try:
        await until(lambda: words in screen_of(app))
    except TimeoutError:
        raise AssertionError(f"{words!r} is not on the screen:\n{screen_of(app)}") from None


async def in_dialog(pilot, opener, *keys):
    """Press `opener`, and then these keys once its dialog is there to take them."""
    app = pilot.app
    await until(lambda: len(app.screen_stack) == 1)
    await pilot.press(opener)
    await until(lambda: len(app.screen_stack) == 2 and app.screen.is_mounted)
    await until(lambda: app.focused or not isinstance(app.screen, Ask))
    await pilot.press(*keys)


async def against_bots(client, game, bots, *, delay=0, seed=1, **options):
    """The id of a new match, with seat 1 free."""
    await client.load_types()
    [info] = [each async for each in client.list_games() if each.game == game]
    created = await client.create_match(
        game,
        players=bots + 1,
        config=client.message_type(info.config_type)(**options),
        bots=[BotSeat(reaction_seconds=delay)] * bots,
        seed=seed,
    )
    return created.match.match_id


@asynccontextmanager
async def sitting_at(client, match_id, size=(80, 24), **player):
    table = Table(await take_seat(client, match_id, Player(**player)))
    async with table.run_test(size=size) as pilot:
        await until(lambda: table.on_screen.seat)
        yield table, pilot


async def settled(table):
    """Wait until the table shows the verdict on all that was sent, or asks for a number."""
    seat = table.seat
    await until(
        lambda: (
            isinstance(table.screen, Ask)
            or not (table.moves_in_flight or seat.is_behind or table.on_screen is not seat.now)
        )
    )


async def press_any(table, pilot, chance):
    """Wait for a choice, and press the key of any line."""
    await until(lambda: table.seat.now.is_over or table.choices.entries)
    if keys := [key for key in table.choices.keys if key]:
        await pilot.press(chance.choice(keys))
        await settled(table)
    if isinstance(table.screen, Ask):
        await pilot.press("1", "enter")
        await until(lambda: not isinstance(table.screen, Ask))
        await settled(table)
