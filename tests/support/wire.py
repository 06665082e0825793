"""The contract with nothing in between: generated stubs, as a frontend in any language has."""

import asyncio
import secrets
from contextlib import contextmanager
from dataclasses import dataclass

import grpc
import pytest
from google.protobuf import any_pb2, descriptor_pool, message_factory
from google.rpc import error_details_pb2, status_pb2

from tablefold.api.v1 import (
    admin_pb2_grpc,
    lobby_pb2,
    lobby_pb2_grpc,
    match_pb2,
    move_pb2,
    play_pb2,
    play_pb2_grpc,
    players_pb2_grpc,
    replay_pb2,
    replay_pb2_grpc,
)
from tests.support.polling import pauses

ADMIN_KEY = "the-operators-key"
AS_OPERATOR = [("tablefold-admin-key", ADMIN_KEY)]


def pack(message):
    packed = any_pb2.Any()
    packed.Pack(message)
    return packed


def unpack(packed):
    known = descriptor_pool.Default().FindMessageTypeByName(packed.TypeName())
    return message_factory.GetMessageClass(known).FromString(packed.value)


def new_token():
    return secrets.token_hex(16)


def move(action, seen, **fields):
    fields.setdefault("request_id", secrets.token_hex(8))
    packed = action if isinstance(action, any_pb2.Any) else pack(action)
    return move_pb2.Move(action=packed, seen=seen, **fields)


def talk(text="hello", **fields):
    fields.setdefault("request_id", secrets.token_hex(8))
    return move_pb2.Move(talk=move_pb2.Talk(text=text), **fields)


def reason_of(error):
    details = error.trailing_metadata().get("grpc-status-details-bin")
    if details is None:
        return error.code().name
    info = error_details_pb2.ErrorInfo()
    assert status_pb2.Status.FromString(details).details[0].Unpack(info)
    assert info.domain == "tablefold"
    return info.reason


@contextmanager
def fails(reason, saying=""):
    with pytest.raises(grpc.aio.AioRpcError) as caught:
        yield caught
    assert reason_of(caught.value) == reason, caught.value.details()
    assert saying in caught.value.details()


async def eventually(condition, what="a condition", seconds=60):
    """Awaits `condition()` again and again until it gives something true."""
    pause = pauses()
    try:
        async with asyncio.timeout(seconds):
            while not (result := await condition()):
                await asyncio.sleep(next(pause))
    except TimeoutError:
        pytest.fail(f"gave up waiting for {what}")
    return result


@dataclass
class Table:
    id: str
    host: str
    tokens: dict
    created: lobby_pb2.CreateMatchResponse


class Wire:
    """One connection of its own to one server."""

    def __init__(self, address, credentials=None):
        options = [("grpc.use_local_subchannel_pool", 1), ("grpc.max_reconnect_backoff_ms", 200)]
        options.append(("grpc.initial_reconnect_backoff_ms", 100))
        if credentials is None:
            self.channel = grpc.aio.insecure_channel(address, options)
        else:
            self.channel = grpc.aio.secure_channel(address, credentials, options)
        self.admin = admin_pb2_grpc.AdminServiceStub(self.channel)
        self.lobby = lobby_pb2_grpc.LobbyServiceStub(self.channel)
        self.play = play_pb2_grpc.PlayServiceStub(self.channel)
        self.players = players_pb2_grpc.PlayerServiceStub(self.channel)
        self.replay = replay_pb2_grpc.ReplayServiceStub(self.channel)

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.channel.close()

    async def create(
        self, game="takeover", config=None, seed=None, bots=(), metadata=(), **settings
    ):
        request = lobby_pb2.CreateMatchRequest(
            game=game,
            settings=match_pb2.MatchSettings(**settings),
            config=config and pack(config),
            seed=seed,
            bots=bots,
        )
        created = await self.lobby.CreateMatch(request, metadata=metadata)
        return Table(created.match.match_id, created.host_token, {}, created)

    async def join(self, table, metadata=(), **fields):
        request = lobby_pb2.JoinMatchRequest(match_id=table.id, **fields)
        joined = await self.lobby.JoinMatch(request, metadata=metadata)
        table.tokens[joined.seat] = joined.token
        return joined

    async def started(self, game="takeover", players=2, **fields):
        table = await self.create(game, players=players, **fields)
        for _ in range(players - len(table.created.match.players)):
            await self.join(table)
        return table

    async def get(self, table, token=""):
        return await self.lobby.GetMatch(lobby_pb2.GetMatchRequest(match_id=table.id, token=token))

    async def head(self, table):
        return (await self.get(table, table.host)).cursor

    async def order(self, table, request_id="", **kind):
        order = move_pb2.HostOrder(request_id=request_id, **kind)
        request = lobby_pb2.ManageMatchRequest(match_id=table.id, token=table.host, order=order)
        return await self.lobby.ManageMatch(request)

    async def submit(self, table, seat, sent):
        token = table.tokens[seat] if isinstance(seat, int) else seat
        request = play_pb2.SubmitRequest(match_id=table.id, token=token, move=sent)
        return (await self.play.Submit(request)).result

    async def act(self, table, seat, action):
        """An action from the last event, which must be accepted. Gives its cursor."""
        result = await self.submit(table, seat, move(action, await self.head(table)))
        assert result.HasField("accepted"), result
        return result.accepted

    async def legal(self, table, seat):
        request = play_pb2.ListLegalActionsRequest(match_id=table.id, token=table.tokens[seat])
        return [
            each.action
            for each in (await self.play.ListLegalActions(request)).legal_actions.actions
        ]

    async def update_at(self, table, token="", seq=0, **viewer):
        request = replay_pb2.GetViewRequest(match_id=table.id, token=token, seq=seq)
        if viewer:
            request.viewer.CopyFrom(match_pb2.Viewer(**viewer))
        return (await self.replay.GetView(request)).update

    async def events(self, table, token="", **fields):
        request = replay_pb2.ListEventsRequest(match_id=table.id, token=token, **fields)
        events = []
        while True:
            page = await self.replay.ListEvents(request)
            events += page.events
            if not page.next_page_token:
                return events
            request.page_token = page.next_page_token

    async def pages_of_views(self, table, token="", **fields):
        request = replay_pb2.ListViewsRequest(match_id=table.id, token=token, **fields)
        pages = [await self.replay.ListViews(request)]
        while pages[-1].next_page_token:
            request.page_token = pages[-1].next_page_token
            pages.append(await self.replay.ListViews(request))
        return [list(page.updates) for page in pages]

    async def delete(self, table):
        request = lobby_pb2.DeleteMatchRequest(match_id=table.id, token=table.host)
        await self.lobby.DeleteMatch(request)

    async def export(self, table, token=""):
        request = replay_pb2.ExportMatchRequest(match_id=table.id, token=token)
        return b"".join([each.chunk async for each in self.replay.ExportMatch(request)])

    async def watch(self, table, token="", after=None, **fields):
        """The deliveries of one subscription, until the match closes."""
        asked = play_pb2.Subscription(match_id=table.id, token=token, after=after, **fields)
        call = self.play.Watch(play_pb2.WatchRequest(subscriptions=[asked]))
        try:
            async for frame in call:
                for delivery in frame.deliveries:
                    yield delivery
        finally:
            call.cancel()

    async def results(self, metadata=AS_OPERATOR, **fields):
        """Those that the archive has now."""
        call = self.play.WatchResults(play_pb2.WatchResultsRequest(**fields), metadata=metadata)
        results = []
        async for frame in call:
            results += frame.results
            if frame.caught_up:
                call.cancel()
                return results
        raise AssertionError("the stream ended early")

    async def closed(self, table):
        async for _ in self.watch(table, table.host):
            pass
        return (await self.get(table, table.host)).match
