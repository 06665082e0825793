"""Layouts live and in history, for those who ask, and nothing new for those who don't."""

import asyncio
import random

import pytest

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import play_pb2, replay_pb2
from tablefold.api.v1.layout_pb2 import LAYOUT_MODE_CHANGES, LAYOUT_MODE_WHOLE
from tablefold.api.v1.match_pb2 import Cursor
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.engine import find_game
from tests.support.layouts import applied
from tests.support.playing import play_one_move
from tests.support.wire import fails, move, talk


async def following(wire, table, token="", **fields):
    """A task that gives all of a subscription's updates. It has begun when this returns."""
    deliveries = wire.watch(table, token, **fields)
    first = await anext(deliveries)

    async def rest():
        return [first.update] + [each.update async for each in deliveries]

    return asyncio.create_task(rest())


@pytest.mark.parametrize(
    "game", [find_game("takeover"), find_game("mad")], ids=lambda game: game.id
)
async def test_changes_give_the_whole_layout_live_and_in_history(start_clocked, game):
    here, there, rng = await start_clocked(), await start_clocked(), random.Random(1)
    table = await here.create(game.id, seed=1)
    await here.join(table)
    token, both = table.tokens[1], {"with_view": True, "with_legal_actions": True}
    whole = await following(here, table, token, layout=LAYOUT_MODE_WHOLE)
    changes = await following(here, table, token, layout=LAYOUT_MODE_CHANGES, **both)
    released = await following(here, table, token, **both)
    spectator = await following(there, table, layout=LAYOUT_MODE_CHANGES)
    while len(table.tokens) < game.min_players:
        await here.join(table)
    for number in range(30):
        # Through both servers, so that some events are rolled back and some only folded.
        await asyncio.gather(there.submit(table, 1, talk()), here.submit(table, 2, talk()))
        await play_one_move(rng.choice((here, there)), table, rng)
        if number == 10:
            late = await following(there, table, token, after=Cursor(), layout=LAYOUT_MODE_CHANGES)
    await here.order(table, abort=HostOrder.Abort())

    tables, sent = applied(await whole), await changes
    assert len(tables) > 90 and applied(sent) == tables
    assert sum(update.layout.whole for update in sent) < len(tables) / 2
    assert applied(await late).items() <= tables.items() and len(applied(await late)) > 50
    pages = await there.pages_of_views(table, token, layout=LAYOUT_MODE_CHANGES, page_size=40)
    assert applied(update for page in pages for update in page) == tables
    assert [sum(update.layout.whole for update in page) for page in pages] == [1, 1, 1]
    public = await here.pages_of_views(table, layout=LAYOUT_MODE_WHOLE)
    assert applied(await spectator) == applied(update for page in public for update in page)
    for seq in (50, max(tables)):
        request = replay_pb2.GetViewRequest(
            match_id=table.id, token=token, seq=seq, with_layout=True
        )
        assert applied([(await here.replay.GetView(request)).update]) == {seq: tables[seq]}

    assert all(prompt.text for update in sent for prompt in update.prompts)
    assert all(action.picks for update in sent for action in update.legal_actions.actions)
    for update in sent:
        update.ClearField("layout")
        for prompt in update.prompts:
            prompt.ClearField("text")
        for action in update.legal_actions.actions:
            action.ClearField("picks")
            for number in action.ranges:
                number.ClearField("field_number")
    assert sent == await released


async def test_a_removed_player_is_left_with_a_spectators_table(clocked):
    table = await clocked.started(players=3)
    await following(clocked, table, layout=LAYOUT_MODE_CHANGES)
    deliveries = clocked.watch(table, table.tokens[1], layout=LAYOUT_MODE_CHANGES)
    updates = [(await anext(deliveries)).update]
    await clocked.order(table, remove=HostOrder.Remove(seat=1))
    updates.append((await anext(deliveries)).update)
    [public] = await clocked.pages_of_views(table, layout=LAYOUT_MODE_WHOLE)
    seq = updates[-1].cursor.seq
    assert applied(updates)[seq] == applied(public)[seq]
    await clocked.order(table, abort=HostOrder.Abort())


async def test_a_number_can_be_chosen_without_the_games_messages(clocked):
    table = await clocked.started(seed=1)
    await clocked.act(table, 1, takeover.DeclareWar())
    request = play_pb2.ListLegalActionsRequest(
        match_id=table.id, token=table.tokens[1], with_picks=True
    )
    listed = await clocked.play.ListLegalActions(request)
    [offer] = [each for each in listed.legal_actions.actions if each.ranges]
    assert [pick.choice for pick in offer.picks] == ["Offer a treaty"]
    offer.action.value += bytes([offer.ranges[0].field_number << 3, 7])
    assert (await clocked.submit(table, 1, move(offer.action, listed.cursor))).HasField("accepted")
    view = (await clocked.update_at(table, table.tokens[1])).view
    assert takeover.View.FromString(view.value).treaty.cut == 7


async def test_an_unknown_mode_is_refused(clocked):
    table = await clocked.started()
    with fails("INVALID_REQUEST", "layout"):
        await anext(clocked.watch(table, layout=7))
    with fails("INVALID_REQUEST", "layout"):
        await clocked.pages_of_views(table, layout=7)
