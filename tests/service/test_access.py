"""Who may call what, and that no answer holds a secret. Every RPC must have its probe here."""

from pathlib import Path

import pytest

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import (
    admin_pb2,
    lobby_pb2,
    log_pb2,
    match_pb2,
    move_pb2,
    play_pb2,
    players_pb2,
    replay_pb2,
)
from tablefold.api.v1.match_pb2 import Cursor, Viewer
from tablefold.engine import read_archive
from tablefold.engine.log.hashes import token_hash
from tablefold.engine.log.records import read_charter
from tablefold.service.api.routes import SERVICES
from tests.archive.steps import back_up, import_file, restore
from tests.support.login import LOGIN_FLAGS, signed_in
from tests.support.playing import finished
from tests.support.processes import RedisProcess, ServerProcess
from tests.support.wire import (
    ADMIN_KEY,
    AS_OPERATOR,
    Wire,
    eventually,
    fails,
    move,
    new_token,
    talk,
    unpack,
)

SEAT, HOST, WATCH, OPEN, KEY = "a seat", "the host", "a watcher", "anyone", "the API key"
ADMIN, PLAYER = "the admin key", "a player who is signed in"
RELEASED_MATCH = Path(__file__).parents[1] / "release/format-1/takeover.tfm"


@pytest.fixture(scope="module")
def shared_redis(tmp_path_factory):
    with RedisProcess(tmp_path_factory.mktemp("redis")) as process:
        yield process


@pytest.fixture(scope="module")
def server(tmp_path_factory, shared_redis):
    folder = tmp_path_factory.mktemp("server")
    flags = "--database-url", f"sqlite:///{folder}/archive.sqlite", "--archive-after-seconds", 0
    flags += "--admin-key", ADMIN_KEY, "--grace-seconds", 0, "--guests", *LOGIN_FLAGS
    with ServerProcess(folder, shared_redis.url, *flags) as process:
        yield process


def subscription(table, token):
    return play_pb2.Subscription(
        match_id=table.id, token=token, after=Cursor(), with_view=True, with_legal_actions=True
    )


async def until_caught_up(call):
    deliveries = []
    async for frame in call:
        deliveries += frame.deliveries
        if any(each.caught_up or each.HasField("error") for each in deliveries):
            call.cancel()
            return deliveries
    raise AssertionError("the stream ended early")


async def play(wire, table, token, **call):
    stream = wire.play.Play(**call)
    # A write that meets the server's refusal of the call would lose the reason for it.
    await anext(aiter(stream))
    await stream.write(play_pb2.PlayRequest(subscribe=[subscription(table, token)]))
    return await until_caught_up(stream)


async def watch(wire, table, token, **call):
    request = play_pb2.WatchRequest(subscriptions=[subscription(table, token)])
    return await until_caught_up(wire.play.Watch(request, **call))


async def watch_matches(wire, table, token, **call):
    request = play_pb2.WatchMatchesRequest(
        from_oldest=True, labels=table.created.match.settings.labels
    )
    stream, events = wire.play.WatchMatches(request, **call), []
    async for frame in stream:
        events += frame.events
        if frame.caught_up:
            stream.cancel()
            return events
    raise AssertionError("the stream ended early")


async def export(wire, table, token, **call):
    request = replay_pb2.ExportMatchRequest(match_id=table.id, token=token)
    return [each async for each in wire.replay.ExportMatch(request, **call)]


async def watch_results(wire, table, token, metadata=()):
    """Those of any match that has closed."""
    other = await wire.create(metadata=AS_OPERATOR)
    await wire.order(other, abort=move_pb2.HostOrder.Abort())
    return await eventually(lambda: wire.results(metadata))


async def list_all_matches(wire, table, token, **call):
    request = admin_pb2.ListAllMatchesRequest()
    request.query.labels.update(table.created.match.settings.labels)
    return [await wire.admin.ListAllMatches(request, **call)]


async def import_match(wire, table, token, **call):
    return [await import_file(wire, RELEASED_MATCH.read_bytes(), **call)]


def first_frame(name, request):
    async def probe(wire, table, token, metadata=()):
        call = getattr(wire.players, name)(request, metadata=metadata)
        frame = await call.read()
        call.cancel()
        return [frame]

    return probe


async def queue(wire, table, token, metadata=()):
    probe = first_frame("Queue", players_pb2.QueueRequest(game="mad", players=5))
    return await probe(wire, table, token, [*dict([*signed_in("cy"), *metadata]).items()])


async def rematch(wire, table, token, **call):
    ended = await wire.started(metadata=AS_OPERATOR)
    await wire.order(ended, abort=move_pb2.HostOrder.Abort())
    request = players_pb2.RematchRequest(match_id=ended.id, token=ended.tokens[1], answer=1)
    return [await wire.players.Rematch(request, **call)]


def unary(stub, name, request_type, **fields):
    async def probe(wire, table, token, **call):
        known = request_type.DESCRIPTOR.fields_by_name
        whose = {
            "match_id": table.id,
            "token": token,
            "labels": table.created.match.settings.labels,
        }
        request = request_type(**{k: v for k, v in whose.items() if k in known}, **fields)
        return [await getattr(getattr(wire, stub), name)(request, **call)]

    return probe


PAUSE = move_pb2.HostOrder(pause=move_pb2.HostOrder.Pause())
PROBES = {
    "ListGames": (OPEN, unary("lobby", "ListGames", lobby_pb2.ListGamesRequest)),
    "CreateMatch": (
        KEY,
        unary("lobby", "CreateMatch", lobby_pb2.CreateMatchRequest, game="takeover"),
    ),
    "ForkMatch": (WATCH, unary("lobby", "ForkMatch", lobby_pb2.ForkMatchRequest)),
    "JoinMatch": (OPEN, unary("lobby", "JoinMatch", lobby_pb2.JoinMatchRequest)),
    "LeaveMatch": (SEAT, unary("lobby", "LeaveMatch", lobby_pb2.LeaveMatchRequest)),
    "GetMatch": (OPEN, unary("lobby", "GetMatch", lobby_pb2.GetMatchRequest)),
    "ListMatches": (KEY, unary("lobby", "ListMatches", lobby_pb2.ListMatchesRequest)),
    "ManageMatch": (HOST, unary("lobby", "ManageMatch", lobby_pb2.ManageMatchRequest, order=PAUSE)),
    "DeleteMatch": (HOST, unary("lobby", "DeleteMatch", lobby_pb2.DeleteMatchRequest)),
    "Play": (WATCH, play),
    "Submit": (SEAT, unary("play", "Submit", play_pb2.SubmitRequest, move=talk())),
    "CheckMove": (SEAT, unary("play", "CheckMove", play_pb2.CheckMoveRequest, move=talk())),
    "Watch": (WATCH, watch),
    "ListLegalActions": (SEAT, unary("play", "ListLegalActions", play_pb2.ListLegalActionsRequest)),
    "WatchMatches": (KEY, watch_matches),
    "ListEvents": (WATCH, unary("replay", "ListEvents", replay_pb2.ListEventsRequest)),
    "GetView": (WATCH, unary("replay", "GetView", replay_pb2.GetViewRequest)),
    "ListViews": (WATCH, unary("replay", "ListViews", replay_pb2.ListViewsRequest)),
    "ExportMatch": (WATCH, export),
    "WatchResults": (KEY, watch_results),
    "ListAllMatches": (ADMIN, list_all_matches),
    "AbortMatch": (ADMIN, unary("admin", "AbortMatch", admin_pb2.AbortMatchRequest)),
    "RemovePlayer": (ADMIN, unary("admin", "RemovePlayer", admin_pb2.RemovePlayerRequest, seat=2)),
    "PurgeMatch": (ADMIN, unary("admin", "PurgeMatch", admin_pb2.PurgeMatchRequest)),
    "ImportMatch": (ADMIN, import_match),
    "Backup": (ADMIN, lambda wire, table, token, **call: back_up(wire, **call)),
    "Restore": (ADMIN, lambda wire, table, token, **call: restore(wire, b"x", **call)),
    "RebuildRatings": (ADMIN, unary("admin", "RebuildRatings", admin_pb2.RebuildRatingsRequest)),
    "SignInAsGuest": (OPEN, unary("players", "SignInAsGuest", players_pb2.SignInAsGuestRequest)),
    "WhoAmI": (PLAYER, unary("players", "WhoAmI", players_pb2.WhoAmIRequest)),
    "ListMyMatches": (PLAYER, unary("players", "ListMyMatches", players_pb2.ListMyMatchesRequest)),
    "WatchMyMatches": (PLAYER, first_frame("WatchMyMatches", players_pb2.WatchMyMatchesRequest())),
    "LeaveQueue": (PLAYER, unary("players", "LeaveQueue", players_pb2.LeaveQueueRequest)),
    "Queue": (KEY, queue),
    "Rematch": (KEY, rematch),
    "ListRatings": (
        KEY,
        unary("players", "ListRatings", players_pb2.ListRatingsRequest, game="mad"),
    ),
}
ONLY_WHEN_CLOSED = ("DeleteMatch", "ExportMatch", "ForkMatch", "PurgeMatch")
# A backup must hold every secret, and a restore answers only with counts.
WHOLE_COPIES = ("Backup", "Restore")


def needing(*rights):
    return [name for name, (right, _) in PROBES.items() if right in rights]


def test_every_rpc_has_a_probe():
    calls = [method.name for service in SERVICES.values() for method in service.methods]
    assert sorted(PROBES) == sorted(calls)


async def assert_denied(name, wire, table, token, reason):
    head = await wire.head(table)
    if name == "Play":
        [delivery] = await play(wire, table, token)
        assert (
            delivery.error.DESCRIPTOR.fields_by_name["reason"]
            .enum_type.values_by_number[delivery.error.reason]
            .name
            == f"ERROR_REASON_{reason}"
        )
    else:
        with fails(reason):
            await PROBES[name][1](wire, table, token)
    assert await wire.head(table) == head


@pytest.mark.parametrize("name", [*needing(SEAT, HOST, WATCH), "GetMatch"])
async def test_a_wrong_token_or_another_matchs_is_refused_and_changes_nothing(wire, name):
    table, other = await wire.started(), await wire.started()
    for token in (new_token(), other.tokens[1], other.host):
        await assert_denied(name, wire, table, token, "TOKEN_INVALID")


@pytest.mark.parametrize("name", needing(SEAT, HOST))
async def test_a_missing_token_or_one_without_the_right_is_refused(wire, name):
    table = await wire.started(spectators=match_pb2.SPECTATORS_TOKEN)
    await assert_denied(name, wire, table, "", "TOKEN_MISSING")
    not_theirs = table.host if PROBES[name][0] == SEAT else table.tokens[1]
    for token in (not_theirs, table.created.spectator_token):
        await assert_denied(name, wire, table, token, "NOT_ALLOWED")


@pytest.mark.parametrize("name", needing(WATCH))
async def test_spectators_need_what_the_match_asks_of_them_even_after_it_closes(wire, name):
    by_token = await finished(wire, spectators=match_pb2.SPECTATORS_TOKEN)
    await assert_denied(name, wire, by_token, "", "TOKEN_MISSING")
    assert await PROBES[name][1](wire, by_token, by_token.created.spectator_token)
    private = await finished(wire, spectators=match_pb2.SPECTATORS_NOBODY)
    assert not private.created.spectator_token
    await assert_denied(name, wire, private, "", "NOT_ALLOWED")
    assert await PROBES[name][1](wire, private, private.host)


@pytest.mark.parametrize("spectators", [match_pb2.SPECTATORS_TOKEN, match_pb2.SPECTATORS_NOBODY])
async def test_the_lobby_and_the_feed_tell_nothing_of_a_private_matchs_play(wire, spectators):
    table = await finished(wire, spectators=spectators, labels={"test": new_token()})
    got = await wire.get(table)
    assert not got.HasField("cursor") and not got.match.HasField("outcome")
    [listed] = await PROBES["ListMatches"][1](wire, table, "")
    assert [info.HasField("outcome") for info in listed.matches] == [False]
    assert await watch_matches(wire, table, "") == []


async def test_an_unlisted_match_is_in_no_list_or_feed(wire):
    labels = {"test": new_token()}
    unlisted, listed = (
        await finished(wire, unlisted=True, labels=labels),
        await finished(wire, labels=labels),
    )
    [page] = await PROBES["ListMatches"][1](wire, unlisted, "")
    assert [info.match_id for info in page.matches] == [listed.id]
    assert {each.match_id for each in await watch_matches(wire, unlisted, "")} == {listed.id}
    assert await wire.events(unlisted)


async def test_the_api_key_guards_creating_and_listing_and_nothing_else(start_server):
    keys = {"TABLEFOLD_API_KEY": "sesame", "TABLEFOLD_ADMIN_KEY": ADMIN_KEY}
    server = start_server(*LOGIN_FLAGS, redis_url="", env=keys)
    async with Wire(server.address) as wire:
        table = await wire.started(metadata=AS_OPERATOR)
        for name in needing(KEY):
            for metadata in (
                (),
                [("authorization", "Bearer sesamE")],
                [("authorization", "sesame")],
                [("authorization", f"Bearer {ADMIN_KEY}")],
            ):
                with fails("API_KEY_INVALID"):
                    await PROBES[name][1](wire, table, "", metadata=metadata)
            assert await PROBES[name][1](
                wire, table, "", metadata=[("authorization", "Bearer sesame")]
            )
            assert await PROBES[name][1](wire, table, "", metadata=AS_OPERATOR)
        with fails("API_KEY_INVALID"):
            await PROBES["ForkMatch"][1](wire, table, table.host)
        for name in needing(ADMIN):
            for header in (("authorization", "Bearer sesame"), ("tablefold-admin-key", "sesame")):
                with fails("ADMIN_KEY_INVALID"):
                    await PROBES[name][1](wire, table, "", metadata=[header])
        await wire.act(table, 1, takeover.DeclareWar())
    assert "sesame" not in server.log() and ADMIN_KEY not in server.log()


@pytest.mark.parametrize("name", needing(ADMIN))
async def test_only_the_admin_key_opens_the_operators_calls(wire, clocked, name):
    table, probe = await wire.started(), PROBES[name][1]
    head = await wire.head(table)
    for wrong in (None, "", ADMIN_KEY.upper(), table.host):
        metadata = [] if wrong is None else [("tablefold-admin-key", wrong)]
        with fails("ADMIN_KEY_INVALID", "needs the server's admin key"):
            await probe(wire, table, table.host, metadata=metadata)
        with fails("ADMIN_KEY_INVALID", "--admin-key"):
            await probe(clocked, table, table.host, metadata=metadata)
    assert await wire.head(table) == head


@pytest.mark.parametrize("name", [*needing(PLAYER, SEAT, WATCH), "Queue", "JoinMatch", "GetMatch"])
async def test_a_players_token_that_is_not_good_is_refused_and_changes_nothing(wire, name):
    table = await wire.create(players=2)
    await wire.join(table, signed_in("ann"))
    with fails("PLAYER_TOKEN_INVALID"):
        await PROBES[name][1](wire, table, "", metadata=signed_in("ann", exp=1))
    if PROBES[name][0] == PLAYER:
        with fails("SIGN_IN_REQUIRED"):
            await PROBES[name][1](wire, table, table.tokens[1], metadata=AS_OPERATOR)
    assert (await wire.head(table)).seq == 2


async def test_only_the_operator_gets_the_results_of_unlisted_and_private_matches(wire):
    labels = {"test": new_token()}
    kinds = [{"unlisted": True}, {"spectators": match_pb2.SPECTATORS_TOKEN}]
    kinds += [{"spectators": match_pb2.SPECTATORS_NOBODY}, {}]
    tables = [await finished(wire, labels=labels, **kind) for kind in kinds]

    async def all_four():
        results = await wire.results(labels=labels)
        return len(results) == 4 and results

    assert all(result.match.outcome.standings for result in await eventually(all_four))
    assert [each.match.match_id for each in await wire.results((), labels=labels)] == [tables[3].id]
    with fails("ADMIN_KEY_INVALID"):
        await wire.results([("tablefold-admin-key", "wrong")])


async def test_before_the_close_nobody_sees_as_another_seat_or_whole(wire):
    table = await wire.started()
    for token in ("", table.host, table.tokens[1]):
        for viewer, reason in (
            (Viewer(seat=2), "NOT_ALLOWED"),
            (Viewer(all=True), "MATCH_NOT_CLOSED"),
        ):
            with fails(reason):
                await wire.events(table, token, viewer=viewer)
            with fails(reason):
                await wire.update_at(table, token, seat=viewer.seat, all=viewer.all)
        with fails("MATCH_NOT_CLOSED"):
            await wire.export(table, token)
    await wire.order(table, abort=move_pb2.HostOrder.Abort())
    await wire.closed(table)
    whole = unpack((await wire.update_at(table, all=True)).view)
    assert [len(whole.deck), *(len(seat.hand) for seat in whole.seats)] == [44, 5, 5]
    second = unpack((await wire.update_at(table, seat=2)).view)
    assert [len(seat.hand) for seat in second.seats] == [0, 5]


def leaves(message):
    """Every message and value inside this one, through `Any` too."""
    yield message
    if message.DESCRIPTOR.full_name == "google.protobuf.Any":
        yield from leaves(unpack(message))
        return
    for field, value in message.ListFields():
        for each in value if field.is_repeated else [value]:
            yield from leaves(each) if hasattr(each, "DESCRIPTOR") else [each]


@pytest.mark.parametrize("name", [name for name in PROBES if name not in WHOLE_COPIES])
async def test_no_answer_holds_a_card_or_key_that_its_caller_may_not_know(wire, name):
    config = takeover.Config(jokers_per_deck=0)
    table = await wire.create(players=2, config=config, labels={"test": new_token()})
    entropy = b"seat two's own entropy"
    ann = signed_in(new_token())
    await wire.join(table, ann)
    await wire.join(table, entropy=entropy)
    await wire.submit(table, 2, move(takeover.DeclareWar(), await wire.head(table)))
    right, probe = PROBES[name]
    token = table.host if right == HOST else table.tokens[1]
    if name in ONLY_WHEN_CLOSED:
        with fails("MATCH_NOT_CLOSED"):
            await probe(wire, table, token, metadata=AS_OPERATOR)
        return
    # The admin key must add nothing to what a call shows of a running match.
    answers = await probe(wire, table, token, metadata=[*AS_OPERATOR, *ann])
    found = [leaf for answer in answers for leaf in leaves(answer)]

    if name not in ("LeaveMatch", "AbortMatch", "RemovePlayer"):
        await wire.order(table, abort=move_pb2.HostOrder.Abort())
    await wire.closed(table)
    whole = unpack((await wire.update_at(table, seq=5, all=True)).view)
    _, keyed = read_charter(read_archive(await wire.export(table))[0].data)
    hidden = [
        *whole.deck,
        *whole.seats[1].hand,
        *(whole.seats[0].hand if right in (KEY, ADMIN, PLAYER) else ()),
    ]
    hidden += [keyed.secret, keyed.host_token_hash, entropy, table.host]
    hidden += [table.tokens[2], token_hash(table.tokens[2])]
    assert found
    assert [leaf for leaf in found if leaf in hidden] == []
    assert not any(isinstance(leaf, log_pb2.MatchKeyed | log_pb2.SeatKeyed) for leaf in found)
    if right == WATCH:
        assert whole.seats[0].hand[0] in found, "the search must be able to find a card"


async def test_redis_and_the_log_hold_no_token(server, shared_redis, wire):
    table = await wire.started(spectators=match_pb2.SPECTATORS_TOKEN)
    with shared_redis.client() as redis:
        [key] = redis.keys(f"*log:{table.id}")
        stored = b"".join(fields[b"e"] for _, fields in redis.xrange(key))
    for token in (table.host, table.created.spectator_token, *table.tokens.values()):
        assert token_hash(token) in stored
        assert token.encode() not in stored and token not in server.log()
