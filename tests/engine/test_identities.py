"""A player whom the server has identified holds a seat as a token does."""

from pathlib import Path

import pytest

from tablefold.api.v1 import event_pb2
from tablefold.api.v1.log_pb2 import Command, MatchKeyed, Record
from tablefold.api.v1.match_pb2 import (
    BOT_LEVEL_RANDOM,
    IDENTITY_GUEST,
    IDENTITY_VERIFIED,
    MatchSettings,
    Player,
)
from tablefold.api.v1.move_pb2 import HostOrder
from tablefold.api.v1.play_pb2 import Update
from tablefold.engine import MatchError, read_archive
from tablefold.engine.log.hashes import is_player_hash, player_hash, token_hash
from tablefold.engine.log.records import read_charter
from tablefold.engine.match import Lens, Match, Role, abandonment, operators_order
from tests.support.sitting import SECRET, START, Sitting, fails_with, forge
from tests.support.snatch import Snatch

RELEASED = Path(__file__).parents[1] / "release" / "format-1" / "takeover.tfm"
ANN = player_hash(IDENTITY_VERIFIED, "ann")


def lobby(players=3, **settings):
    settings = MatchSettings(players=players, **settings)
    return Match.create(Snatch(), "m", settings, None, MatchKeyed(secret=SECRET), START)


def decided(match, seat, command, lenses=()):
    decision = match.decide(seat, command, match.last_event_micros, lenses)
    if isinstance(decision.verdict, MatchError):
        raise decision.verdict
    return decision


def join(match, player_id="ann", identity=IDENTITY_VERIFIED, token="", lenses=(), **player):
    asked = Command.Join(player=Player(player_id=player_id, identity=identity, **player))
    command = Command(join=asked, token_hash=token_hash(token) if token else b"")
    return decided(match, 0, command, lenses)


def order(match, **kind):
    return decided(match, 0, Command(order=HostOrder(**kind), token_hash=token_hash("new")))


def test_an_identity_holds_one_seat_with_or_without_a_token():
    match = lobby()
    join(match, "bob", token="bob's")
    [event] = join(match, lenses=[Lens(ANN, True, True)]).events()
    assert Update.FromString(event.updates[0][1]).seat == 2
    assert join(match, token="another").seq == 0
    assert match.seat_of(token_hash("another")) == 0
    assert match.role_of(ANN) == Role(2)
    assert match.seat_of(player_hash(IDENTITY_VERIFIED, "bob")) == 1
    assert match.seat_of(token_hash("bob's")) == 1
    assert is_player_hash(ANN) and not is_player_hash(token_hash("ann"))


def test_the_same_id_unchecked_or_as_a_guest_is_somebody_else():
    match = lobby(4)
    join(match, identity=None, token="forged")
    join(match, identity=IDENTITY_GUEST)
    assert match.role_of(ANN) == Role()
    join(match)
    assert match.seat_of(ANN) == 3
    assert [p.identity for p in match.info().players] == [0, IDENTITY_GUEST, IDENTITY_VERIFIED]


def test_one_who_left_may_come_back_and_one_who_was_removed_may_not():
    match = lobby()
    join(match)
    decided(match, 1, Command(leave={}))
    assert match.role_of(ANN) == Role(is_out=True)
    join(match, token="first")
    order(match, remove={"seat": 1})
    assert match.role_of(ANN).was_removed
    with fails_with("TOKEN_INVALID", "removed"):
        join(match, token="second")


def test_removal_from_play_takes_the_seat_from_the_identity():
    match = lobby()
    for name in ("ann", "bob", "cy"):
        join(match, name)
    with fails_with("NOT_ALLOWED", "identity"):
        order(match, replace_token={"seat": 1})
    order(match, remove={"seat": 1})
    assert match.role_of(ANN) == Role(was_removed=True, is_out=True)


def test_a_match_may_be_for_verified_players_and_bots():
    match = lobby(verified_only=True)
    for identity in (None, IDENTITY_GUEST):
        with fails_with("SIGN_IN_REQUIRED"):
            join(match, identity=identity, token="t")
    join(match)
    join(match, "", None, bot=BOT_LEVEL_RANDOM)
    assert list(match.seats) == [1, 2]


@pytest.mark.parametrize("servers", [abandonment("r"), operators_order(HostOrder(abort={}))])
def test_only_the_server_may_stop_a_rated_match_that_has_started(servers):
    match = lobby(2, rated=True)
    join(match, "bob")
    order(match, remove={"seat": 1})
    join(match)
    join(match, "cy")
    for kind in ({"abort": {}}, {"pause": {}}, {"remove": {"seat": 1}}):
        with fails_with("NOT_ALLOWED", "rated"):
            order(match, **kind)
    decided(match, 0, servers)
    assert match.has_outcome


def test_a_match_of_identified_players_verifies():
    sitting = Sitting(joined=0, verified_only=True, rated=True, players=3)
    match = Match(sitting.match)
    join(match)
    join(match, "bob", token="bob's")
    sitting.assert_sound()


@pytest.mark.parametrize("token", ["", "ann's"])
def test_a_format_1_lobby_seats_an_identified_player_as_unchecked(token):
    log = read_archive(RELEASED.read_bytes())[:1]
    match = Match.load(log)
    join(match, token=token)
    assert join(match, token=token).seq == 0
    again = Match.load(log + match.unstored().entries)
    assert list(again.info().players) == [Player(seat=1, name="Seat 1", player_id="ann")]
    assert again.seat_of(token_hash(token) if token else ANN) == 1


def test_a_format_1_log_with_an_identity_is_damaged():
    log = read_archive(RELEASED.read_bytes())[:2]
    records, joined = [Record.FromString(entry.data) for entry in log], event_pb2.PlayerJoined()
    records[1].facts[0].body.Unpack(joined)
    joined.player.identity = IDENTITY_VERIFIED
    records[1].facts[0].body.Pack(joined)
    with fails_with("LOG_DAMAGED", "Event 2 .* format 1 has no field identity"):
        Match.load(forge(records, read_charter(log[0].data)[1].secret))
