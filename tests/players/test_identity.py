"""Which JWTs a server takes, and what each one reaches."""

import asyncio
import base64
import hmac
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1 import lobby_pb2, match_pb2, play_pb2, players_pb2, replay_pb2
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.service import Settings, StartError
from tablefold.service.players import login_keys
from tests.archive.steps import results_once
from tests.players.steps import leaderboard, leave, my_matches, queued, seated, won_by
from tests.support.clock import soon
from tests.support.login import AUDIENCE, ISSUER, LOGIN, as_guest, bearing, signed_in, token_of, who
from tests.support.wire import AS_OPERATOR, eventually, fails, reason_of, talk, unpack

BY_KEYS = {"jwt_issuer": ISSUER, "jwt_audience": AUDIENCE}


class KeyServer(ThreadingHTTPServer):
    """A JWKS on loopback."""

    def __init__(self):
        self.keys, self.fetches, self.status = [], 0, 200
        self.may_answer = threading.Event()
        self.may_answer.set()
        super().__init__(("127.0.0.1", 0), KeyHandler)
        self.url = f"http://127.0.0.1:{self.server_port}/keys"


class KeyHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.fetches += 1
        self.server.may_answer.wait()
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(json.dumps({"keys": self.server.keys}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def key_server():
    with KeyServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.may_answer.set()
        server.shutdown()


class Key:
    def __init__(self, name, algorithm="ES256"):
        self.name, self.algorithm = name, algorithm
        self.private = {
            "ES256": lambda: ec.generate_private_key(ec.SECP256R1()),
            "RS256": lambda: rsa.generate_private_key(65537, 2048),
            "EdDSA": ed25519.Ed25519PrivateKey.generate,
        }[algorithm]()
        as_jwk = jwt.get_algorithm_by_name(algorithm).to_jwk
        self.published = as_jwk(self.private.public_key(), as_dict=True) | {"kid": name}

    def signs(self, player_id):
        return bearing(token_of(player_id, self.private, self.algorithm, {"kid": self.name}))


def unsigned(header, payload):
    parts = (base64.urlsafe_b64encode(json.dumps(each).encode()) for each in (header, payload))
    return b".".join(part.rstrip(b"=") for part in parts)


async def test_a_token_that_is_wrong_in_any_way_is_refused_with_the_reason(site, caplog):
    table = await site.create()
    claims = jwt.decode(token_of("ann"), options={"verify_signature": False})
    guests = {"iss": "tablefold-guests", "aud": "tablefold-guests"}
    for token, saying in (
        (token_of("ann", exp=time.time() - 1), "has expired"),
        (token_of("ann", exp=None), "has no exp"),
        (token_of("ann", exp="soon"), "well-formed"),
        (token_of("ann", exp=1e999), "well-formed"),
        (token_of("ann", nbf=time.time() + 100), "not valid yet"),
        (token_of("ann", None, "none"), "not signed in the way"),
        (token_of("ann", "another secret, of the same length or more"), "wrong signature"),
        (Key("k").signs("ann")[0][1], "not signed in the way"),
        (token_of("ann", aud="another app"), "another audience"),
        (token_of("ann", aud=None), "has no aud"),
        (token_of("ann", iss="the"), "another issuer"),
        (token_of("ann", **guests), "wrong signature"),
        (token_of(None), "has no sub"),
        (token_of(""), "sub of 1 to 255"),
        (token_of("a" * 256), "sub of 1 to 255"),
        (token_of("\ud800"), "well-formed"),
        (token_of(7), "well-formed"),
        (token_of("ann", padding="x" * 6000), "over 8,000"),
        (unsigned({"alg": "HS256"}, claims).decode() + ".", "wrong signature"),
        (unsigned({"alg": ["HS256"]}, [claims]).decode() + ".", "well-formed"),
        ("hello", "well-formed"),
    ):
        with fails("PLAYER_TOKEN_INVALID", saying):
            await site.join(table, bearing(token))
    assert (await site.head(table)).seq == 1 and "ERROR" not in caplog.text
    assert (await who(site, signed_in("ann", iat=time.time() + 5, aud=["a", AUDIENCE]))).identity


async def test_a_token_that_was_good_is_refused_once_it_expires(site):
    expiry = int(time.time()) + 3
    ann = signed_in("ann", exp=expiry)
    await who(site, ann)
    await soon(lambda: time.time() >= expiry)
    with fails("PLAYER_TOKEN_INVALID", "has expired"):
        await who(site, ann)


async def test_a_verified_player_reaches_their_seat_from_any_device_with_no_token(start_site):
    first, second = await start_site(), await start_site()
    table = await first.create(spectators=match_pb2.SPECTATORS_NOBODY)
    await first.join(table, name="Someone")
    joined = await first.join(table, signed_in("ann", name="Ann"), name="Typed")
    assert joined.match.players[1] == match_pb2.Player(
        seat=2, name="Ann", player_id="ann", identity=match_pb2.IDENTITY_VERIFIED
    )
    ann = {"metadata": signed_in("ann")}
    again = await second.lobby.JoinMatch(lobby_pb2.JoinMatchRequest(match_id=table.id), **ann)
    assert (again.seat, again.token) == (2, "")
    asked = {"match_id": table.id}
    assert (await second.lobby.GetMatch(lobby_pb2.GetMatchRequest(**asked), **ann)).seat == 2
    said = await second.play.Submit(play_pb2.SubmitRequest(move=talk(), **asked), **ann)
    assert said.result.HasField("accepted")
    legal = await second.play.ListLegalActions(play_pb2.ListLegalActionsRequest(**asked), **ann)
    assert legal.legal_actions.actions
    view = await second.replay.GetView(replay_pb2.GetViewRequest(**asked), **ann)
    assert view.update == await first.update_at(table, joined.token)
    stream = second.play.Play(**ann)
    await stream.write(play_pb2.PlayRequest(subscribe=[asked | {"with_view": True}]))
    while not (deliveries := (await stream.read()).deliveries):
        pass
    assert [len(seat.hand) for seat in unpack(deliveries[0].update.view).seats] == [0, 5]
    await leave(second, table.id, **ann)
    assert (await first.get(table, table.host)).match.players[1].resigned


async def test_claiming_a_verified_players_id_gives_nothing_of_theirs(start_site):
    site = await start_site(grace_seconds=0)
    await won_by(site, "ann", "bo", rated=True)
    table = await seated(site, "ann", players=3)
    assert (await site.join(table, player_id="ann")).seat == 2
    with fails("INVALID_REQUEST", "player_id"):
        await site.join(table, await as_guest(site), player_id="ann")
    with fails("NOT_ALLOWED", "no seat"):
        await leave(site, table.id, signed_in("Ann"))
    with fails("NOT_ALLOWED"):
        await site.order(table, replace_token=HostOrder.ReplaceToken(seat=1))

    fake = await site.create("domination", rated=True)
    await site.join(fake, player_id="ann")
    await site.join(fake, signed_in("bo"))
    await site.lobby.LeaveMatch(lobby_pb2.LeaveMatchRequest(match_id=fake.id, token=fake.tokens[1]))
    await results_once(site, 2)
    assert len(await my_matches(site, signed_in("ann"), closed=True)) == 1
    assert [(each.player_id, each.matches) for each in await leaderboard(site)] == [
        ("ann", 1),
        ("bo", 1),
    ]


async def test_a_match_can_require_verified_players(site):
    table = await site.create(verified_only=True)
    for metadata in ((), await as_guest(site)):
        with fails("SIGN_IN_REQUIRED"):
            await site.join(table, metadata)
    assert (await site.join(table, signed_in("ann"))).seat == 1


async def test_a_player_with_no_seat_watches_as_anyone_would(site):
    public, private = (
        await site.started(),
        await site.started(spectators=match_pb2.SPECTATORS_TOKEN),
    )
    ann = signed_in("ann")
    seen = await site.replay.GetView(replay_pb2.GetViewRequest(match_id=public.id), metadata=ann)
    assert seen.update == await site.update_at(public)
    with fails("TOKEN_MISSING"):
        await site.replay.GetView(replay_pb2.GetViewRequest(match_id=private.id), metadata=ann)


async def test_a_guest_is_known_to_every_server_and_can_renew_their_token(start_clocked):
    first, second = await start_clocked(), await start_clocked()
    guest, other = await as_guest(first), await as_guest(first)
    known = await who(second, guest)
    assert known.identity == match_pb2.IDENTITY_GUEST
    assert known.player_id != (await who(second, other)).player_id
    renewed = await second.players.SignInAsGuest(players_pb2.SignInAsGuestRequest(), metadata=guest)
    assert await who(first, bearing(renewed.player_token)) == known
    with fails("PLAYER_TOKEN_INVALID", "has no login"):
        await who(first, signed_in("ann"))
    with fails("SIGN_IN_REQUIRED"):
        await who(first, ())


@pytest.mark.parametrize("settings", [{"api_key": "sesame"}, LOGIN, {"guests": False}])
async def test_guests_are_off_with_an_api_key_or_a_login(start_clocked, settings):
    guest = await as_guest(await start_clocked(**settings | {"guests": True}))
    wire = await start_clocked(**settings)
    with fails("NOT_ALLOWED", "no guests"):
        await as_guest(wire)
    with fails("PLAYER_TOKEN_INVALID", "no guests"):
        await who(wire, guest)


async def test_verified_players_need_no_api_key_only_if_the_operator_says_so(start_site, clock):
    ann, guest = signed_in("ann"), await as_guest(closed := await start_site(api_key="sesame"))
    site = await start_site(api_key="sesame", open_to_verified=True, max_creates_per_hour=2)
    calls = (
        lambda wire, caller: wire.create(metadata=caller),
        lambda wire, caller: wire.lobby.ListMatches(
            lobby_pb2.ListMatchesRequest(), metadata=caller
        ),
        queued,
    )
    for call in calls:
        for wire, caller in ((closed, ann), (site, guest), (site, ())):
            with fails("API_KEY_INVALID"):
                await call(wire, caller)
        kept = await call(site, ann)
    with fails("API_KEY_INVALID"):
        await site.results(ann)
    for forbidden in ({"rated": True}, {"labels": {"league": "winter"}}):
        with fails("API_KEY_INVALID", "rated, or has labels"):
            await site.create(metadata=signed_in("bo"), **forbidden)

    with fails("RATE_LIMITED", "2 matches an hour"):
        await site.create(metadata=ann)
    assert not kept.done(), "the ticket that waits is the second"
    await site.create(metadata=signed_in("cy"))
    await site.create(metadata=[*ann, *AS_OPERATOR], rated=True)
    clock.advance(1800)
    await site.create(metadata=ann)
    with fails("RATE_LIMITED", "lists"):
        for _ in range(21):
            await calls[1](site, ann)


async def test_rotated_keys_are_picked_up_and_withdrawn_ones_dropped(
    start_clocked, key_server, monkeypatch
):
    old, new = Key("old", "RS256"), Key("new", "EdDSA")
    key_server.keys = [old.published]
    wire, ann = await start_clocked(jwks=key_server.url, **BY_KEYS), old.signs("ann")
    assert (await who(wire, ann)).player_id == "ann"
    for stranger, saying in ((new, "doesn't publish"), (Key("old", "RS256"), "wrong signature")):
        with fails("PLAYER_TOKEN_INVALID", saying):
            await who(wire, stranger.signs("ann"))
    key_server.keys = [old.published, new.published]
    assert await who(wire, new.signs("ann")) == await who(wire, ann)

    monkeypatch.setattr(login_keys, "REFRESH_SECONDS", 0)
    wire = await start_clocked(jwks=key_server.url, **BY_KEYS)
    await who(wire, ann)
    key_server.keys = [new.published]

    async def is_refused():
        [outcome] = await asyncio.gather(who(wire, ann), return_exceptions=True)
        return isinstance(outcome, Exception) and reason_of(outcome) == "PLAYER_TOKEN_INVALID"

    await eventually(is_refused)


async def test_a_public_key_is_never_taken_for_a_shared_secret(start_clocked, tmp_path):
    key = Key("k", "RS256")
    (tmp_path / "keys.json").write_text(json.dumps({"keys": [key.published]}), "utf-8-sig")
    wire = await start_clocked(jwks=str(tmp_path / "keys.json"), **BY_KEYS)
    assert await who(wire, bearing(token_of("ann", key.private, "RS256")))
    public = key.private.public_key().public_bytes(
        serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    claims = jwt.decode(token_of("ann"), options={"verify_signature": False})
    body = unsigned({"alg": "HS256", "kid": "k"}, claims)
    signature = base64.urlsafe_b64encode(hmac.digest(public, body, "sha256")).rstrip(b"=")
    with fails("PLAYER_TOKEN_INVALID", "not signed in the way"):
        await who(wire, bearing((body + b"." + signature).decode()))


async def test_play_goes_on_while_the_keys_are_slow_or_away(start_clocked, key_server):
    known, new = Key("known"), Key("new")
    key_server.keys = [known.published]
    wire = await start_clocked(jwks=key_server.url, **BY_KEYS)
    table = await wire.create()
    await wire.join(table, known.signs("ann"))

    key_server.may_answer.clear()
    key_server.keys, before = [known.published, new.published], key_server.fetches
    waiting = asyncio.gather(*(who(wire, new.signs(f"player {n}")) for n in range(50)))
    await soon(lambda: key_server.fetches > before)
    await wire.join(table, known.signs("bo"))
    await wire.act(table, 1, takeover.DeclareWar())
    assert not waiting.done()
    key_server.may_answer.set()
    assert len(await waiting) == 50 and key_server.fetches <= before + 2

    key_server.status = 500
    with fails("LOGIN_UNAVAILABLE"):
        await who(wire, Key("newer").signs("cy"))
    assert await who(wire, new.signs("cy"))


@pytest.mark.parametrize(
    ("settings", "saying"),
    [
        (LOGIN | {"jwt_secret": "short"}, "32 bytes"),
        (LOGIN | {"jwt_audience": ""}, "--jwt-audience"),
        (LOGIN | {"jwks": "keys.json"}, "not both"),
        (BY_KEYS, "need --jwks"),
        ({"open_to_verified": True}, "need --jwks"),
    ],
)
def test_half_a_login_is_refused(settings, saying):
    with pytest.raises(StartError, match=saying):
        Settings(**settings)


@pytest.mark.parametrize("content", [None, "", "[]", '{"keys": []}', '{"keys": [1]}'])
def test_a_file_with_no_keys_is_refused(tmp_path, content):
    if content is not None:
        (tmp_path / "keys.json").write_text(content)
    with pytest.raises(StartError, match="--jwks"):
        login_keys.LoginKeys(str(tmp_path / "keys.json"))


async def test_a_login_can_withdraw_its_only_key(start_clocked, key_server, monkeypatch):
    monkeypatch.setattr(login_keys, "REFRESH_SECONDS", 0)
    key = Key("only")
    key_server.keys = [key.published]
    wire, ann = await start_clocked(jwks=key_server.url, **BY_KEYS), key.signs("ann")
    await who(wire, ann)
    key_server.keys, before = [], key_server.fetches
    await soon(lambda: key_server.fetches > before + 1)
    with fails("PLAYER_TOKEN_INVALID", "doesn't publish"):
        await who(wire, ann)


@pytest.mark.parametrize("algorithm", ["RS256", "ES256", "EdDSA"])
async def test_a_file_may_have_both_halves_of_a_key(start_clocked, tmp_path, algorithm):
    key = Key("k", algorithm)
    whole = jwt.get_algorithm_by_name(algorithm).to_jwk(key.private, as_dict=True) | {"kid": "k"}
    (tmp_path / "keys.json").write_text(json.dumps({"keys": [whole]}))
    wire = await start_clocked(jwks=str(tmp_path / "keys.json"), **BY_KEYS)
    assert (await who(wire, key.signs("ann"))).player_id == "ann"


def test_a_file_of_broken_keys_is_refused_with_the_cause(tmp_path):
    (tmp_path / "keys.json").write_text(json.dumps({"keys": [Key("k").published | {"kty": "ec"}]}))
    with pytest.raises(StartError, match="known kty"):
        login_keys.LoginKeys(str(tmp_path / "keys.json"))
