"""Games, matches and servers, named as people type them."""

import pytest

from tablefold.client import Client, new_token
from tests.cli.shell import answering, finished_match, new_match, tablefold


@pytest.fixture(autouse=True)
def client(server, monkeypatch):
    monkeypatch.setenv("TABLEFOLD_SERVER", server.address)
    with Client(server.address) as client:
        yield client


def pasted(match_id):
    return f" {match_id.upper()}\xa0\r"


def test_a_pasted_match_id_finds_its_match_and_its_remembered_tokens():
    match_id = new_match("--spectators", "nobody", "--bots", 1, "--bot-delay", 0, "--seed", 1)
    typed = pasted(match_id)
    assert "is set up" in tablefold("watch", typed, "--no-follow").out
    assert "is set up" in tablefold("replay", "log", typed).out
    tablefold("bot", typed, "--delay", 0)
    assert tablefold("host", typed, "delete").out == f"Match {match_id} is deleted.\n"


def test_play_takes_a_seat_by_a_pasted_id_and_finds_it_again():
    match_id = new_match("--bots", 1, "--bot-delay", 60)
    for typed in (pasted(match_id), match_id):
        assert f"Come back with: tablefold play {match_id}" in answering("", "play", typed).err


def test_a_checkpoint_fits_its_match_however_the_id_is_typed(tmp_path):
    match_id, place = finished_match(), ("--checkpoint", tmp_path / "place")
    assert tablefold("watch", pasted(match_id), *place, "--json").objects
    assert not tablefold("watch", match_id, *place, "--json").objects
    assert "kept cursor" in tablefold("replay", "verify", pasted(match_id), *place).out


def test_a_files_name_keeps_its_capitals(tmp_path):
    first, second = tmp_path / "Final.tfm", tmp_path / "Copy.tfm"
    tablefold("replay", "export", pasted(finished_match()), first)
    tablefold("replay", "export", first, second)
    assert first.read_bytes() == second.read_bytes()


@pytest.mark.parametrize(
    ("typed", "game"),
    [("Takeover", "takeover"), ("M.A.D.", "mad"), ("soldier_spy", "soldier-spy")],
)
def test_a_game_is_known_by_its_letters(client, typed, game):
    assert tablefold("games", typed, "--json").objects[0]["game"] == game
    label = ("--label", f"batch={new_token()}")
    match_id = tablefold("new", typed, *label).out.strip()
    assert client.get_match(match_id).match.game == game
    for command in (["matches"], ["watch", "--all", "--from-oldest", "--no-follow"]):
        assert match_id in tablefold(*command, "--game", typed, *label).out
    assert "1 match," in tablefold("simulate", typed, "--games", 1, "--workers", 1).out


def test_play_and_demo_know_a_game_by_its_letters(monkeypatch):
    assert "Verified" in tablefold("demo", "Takeover!", "--fast", "--seed", 1).out
    assert "Your seat is kept" in answering("", "play", "M.A.D.", "--bot-delay", 0).err
    monkeypatch.delenv("TABLEFOLD_SERVER")
    assert "For mad, --bots must be" in tablefold("play", "M.A.D.", "--bots", 99, code=2).err


@pytest.mark.parametrize("form", ["http://{}/", "HTTP://{}", "{}/", "http://{0}/, http://{0}/"])
def test_a_server_may_be_given_as_a_url(server, form):
    assert "takeover" in tablefold("games", "--server", form.format(server.address)).out
