"""Banks, stand-ins, the host's newer orders and the dry run, from the command line."""

import pytest

from tablefold.api.takeover.v1 import takeover_pb2 as takeover
from tablefold.api.v1.match_pb2 import OUT_OF_TIME_STAND_IN, MatchSettings
from tablefold.api.v1.move_pb2 import Move
from tablefold.client import AsyncClient, Client
from tablefold.engine import find_game, write_archive
from tablefold.engine.match import Match
from tests.cli.piloting import screen_of, shown, sitting_at, until
from tests.cli.shell import new_match, tablefold
from tests.support.sitting import Sitting, forge


@pytest.fixture
def client(server, monkeypatch):
    monkeypatch.setenv("TABLEFOLD_SERVER", server.address)
    with Client(server.address) as client:
        yield client


def test_the_clocks_come_from_a_file_and_from_options(client, tmp_path):
    (tmp_path / "blitz.toml").write_text('bank_seconds = 180\nout_of_time = "Stand-In"\n')
    match_id = new_match("--config", tmp_path / "blitz.toml", "-o", "increment-seconds=2")
    settings = client.get_match(match_id).match.settings
    assert (settings.bank_seconds, settings.increment_seconds) == (180, 2)
    assert (settings.out_of_time, settings.max_timeouts) == (OUT_OF_TIME_STAND_IN, 3)
    refused = tablefold("new", "takeover", "-o", "out_of_time=forfeit", code=2)
    assert "needs a clock" in refused.err


def test_the_host_adds_a_bot_and_mutes_a_player(client):
    match_id = new_match("--players", 3)
    ann = client.join_match(match_id, "Ann")
    added = tablefold("host", match_id, "add-bot", 2, "--name", "Robo", "--bot-level", "random")
    assert added.out == "A bot is seated, and 2 of 3 seats are taken.\n"
    assert client.get_match(match_id).match.players[1].name == "Robo"
    for order, reason in (("mute", "MUTED"), ("unmute", "")):
        assert tablefold("host", match_id, order, 1).out == f"The player in seat 1 is {order}d.\n"
        talk = Move(talk={"text": "hello"})
        assert client.submit(match_id, ann.token, talk).refused.reason == reason
    assert "needs a seat" in tablefold("host", match_id, "mute", code=2).err
    assert "for add-bot" in tablefold("host", match_id, "start", "--name", "X", code=2).err


def test_a_dry_run_says_why_and_makes_no_move(client):
    match_id = new_match()
    token, _ = (client.join_match(match_id).token for _ in range(2))
    before = client.get_match(match_id).cursor

    def dry_run(*arguments, code):
        return tablefold("dry-run", match_id, *arguments, "--token", token, code=code)

    assert dry_run("declare-war", code=0).out == "It is allowed.\n"
    refused = client.check_move(match_id, token, takeover.OfferTreaty(cut=3)).refused
    assert dry_run("OfferTreaty", '{"cut": 3}', code=1).out == (
        f"{refused.reason}: {refused.message}\n"
    )
    assert dry_run("slap", "--json", code=1).objects[0]["refused"]["reason"]
    assert "Did you mean Deploy?" in dry_run("Deplyo", code=2).err
    for fields in ('{"cute": 3}', "cut=3", "[1]", "3"):
        assert "fields of OfferTreaty" in dry_run("OfferTreaty", fields, code=2).err
    assert client.get_match(match_id).cursor == before


def test_a_replay_tells_of_an_outage_and_a_stand_in_and_verify_checks_the_banks(tmp_path):
    sitting = Sitting(find_game("domination"), bank_seconds=5, out_of_time=OUT_OF_TIME_STAND_IN)
    sitting.wait(1_000).outage(120_000).wait(4_000)
    away = next(player for player in Match(sitting.match).info().players if player.stood_in)
    sitting.come_back(away.seat)
    sitting.resign(away.seat)
    records, path = sitting.close().records, tmp_path / "match.tfm"
    path.write_bytes(write_archive(forge(records)))
    told = " ".join(tablefold("replay", "log", path).out.split())
    for words in ("a move for 2 minutes", "bank is empty", "A bot stands in", "takes over from"):
        assert words in told
    assert tablefold("replay", "verify", path).out.startswith("Verified")
    records[4].clocks[0].bank_micros += 1
    path.write_bytes(write_archive(forge(records)))
    failed = tablefold("replay", "verify", path, code=1)
    assert "event 5" in (said := (failed.out + failed.err).lower()) and "banks" in said


async def with_bob(client, bank_seconds):
    settings = MatchSettings(bank_seconds=bank_seconds, out_of_time=OUT_OF_TIME_STAND_IN)
    match_id = (await client.create_match("takeover", settings=settings)).match.match_id
    await client.join_match(match_id, "Bob", seat=2)
    return match_id


async def test_the_table_shows_banks_and_takes_the_seat_back_from_a_stand_in(server):
    async with AsyncClient(server.address) as client:
        async with sitting_at(client, await with_bob(client, 261_000)) as (table, _):
            await shown(table, "▸You 3 d 0 h   ▸Bob 3 d 0 h")
        async with sitting_at(client, await with_bob(client, 1), name="Ann") as (table, pilot):
            await shown(table, "You: bot stands in")
            assert "A bot is playing for you." in screen_of(table)
            await pilot.press("b")
            await until(lambda: any("Ann is back" in each.text for each in table.seat.events))
