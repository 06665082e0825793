"""A player whom the host removes is shut out."""

import pytest

from tablefold.api.v1 import event_pb2, lobby_pb2, match_pb2, play_pb2
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.engine import audit, read_archive
from tests.support.playing import play_out
from tests.support.wire import fails, talk


async def remove(wire, table, seat):
    await wire.order(table, remove=HostOrder.Remove(seat=seat))
    return table.tokens.pop(seat)


@pytest.mark.parametrize("seats", [3, 4], ids=["in play", "in the lobby"])
async def test_no_call_takes_a_removed_players_token(wire, seats):
    table = await wire.create(players=seats, spectators=match_pb2.SPECTATORS_NOBODY)
    for _ in range(3):
        await wire.join(table)
    stream = wire.watch(table, table.tokens[2])
    await anext(stream)
    token = await remove(wire, table, 2)
    await wire.submit(table, 1, talk("now that they have gone"))

    last = (await anext(stream)).update.event
    assert last.kind in (event_pb2.EVENT_KIND_RESIGNED, event_pb2.EVENT_KIND_LEFT)
    with fails("TOKEN_INVALID"):
        await anext(stream)
    for call in (
        lambda: wire.submit(table, token, talk()),
        lambda: anext(wire.watch(table, token)),
        lambda: wire.events(table, token),
        lambda: wire.update_at(table, token),
        lambda: wire.export(table, token),
        lambda: wire.get(table, token),
        lambda: wire.join(table, token=token),
        lambda: wire.pages_of_views(table, token),
    ):
        with fails("TOKEN_INVALID", "has been removed"):
            await call()


async def test_a_player_removed_from_play_has_nothing_to_do_and_learns_nothing_by_asking(wire):
    table = await wire.started(players=3)
    own = {"match_id": table.id, "token": await remove(wire, table, 2)}
    head = await wire.head(table)
    legal = await wire.play.ListLegalActions(play_pb2.ListLegalActionsRequest(**own))
    assert legal == play_pb2.ListLegalActionsResponse()
    await wire.lobby.LeaveMatch(lobby_pb2.LeaveMatchRequest(**own))
    assert await wire.head(table) == head


async def test_the_host_can_invite_someone_else_to_a_removed_players_seat(wire):
    table = await wire.create(players=2, invitation_only=True)
    first, other = (each.code for each in table.created.invitations)
    codes = [first]
    for _ in range(2):
        await wire.join(table, invitation_code=codes[-1])
        await remove(wire, table, 1)
        for old in codes:
            with fails("INVITATION_INVALID"):
                await wire.join(table, invitation_code=old)
        renewed, unchanged = (await wire.get(table, table.host)).invitations
        assert (renewed.seat, unchanged.code) == (1, other)
        codes.append(renewed.code)
    assert (await wire.join(table, invitation_code=codes[-1])).seat == 1
    assert not (await wire.get(table, table.tokens[1])).invitations
    assert not (await wire.get(table)).invitations
    await wire.join(table, invitation_code=other)
    await play_out(wire, table)
    assert audit(read_archive(await wire.export(table))).passed


async def test_a_player_who_left_may_come_back_with_the_same_code(wire):
    table = await wire.create(players=2, invitation_only=True)
    own = {"invitation_code": table.created.invitations[0].code}
    own["token"] = (await wire.join(table, **own)).token
    await wire.lobby.LeaveMatch(lobby_pb2.LeaveMatchRequest(match_id=table.id, token=own["token"]))
    assert (await wire.join(table, **own)).seat == 1
