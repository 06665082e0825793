import signal

import pytest

from tablefold.api.v1.move_pb2 import Move
from tablefold.client import Client, new_token
from tablefold.engine import installed_games
from tests.cli.shell import Run, new_match, spawned, tablefold
from tests.support.cable import dead_address
from tests.support.toy import TUTORIAL

HOSTILE = "\x1b[2J\x9b[bold]Zoë 李\u202e"
AS_TEXT = r"\x1b[2J\x9b[bold]Zoë 李\u202e"


@pytest.fixture(autouse=True)
def client(server, monkeypatch):
    monkeypatch.setenv("TABLEFOLD_SERVER", server.address)
    with Client(server.address) as client:
        yield client


def test_games():
    ids = [game.id for game in installed_games()]
    assert [game["game"] for game in tablefold("games", "--json").objects] == ids
    assert [line.split()[0] for line in tablefold("games").out.splitlines()] == ["GAME", *ids]
    assert "jokers_per_deck (default 2; 0 to 4)" in tablefold("games", "takeover").out


def test_new_sends_every_flag():
    flags = "--players 3 --seed 0 --label a=b=c --unlisted --spectators token --invitation-only"
    flags += " --host-starts --arbitration reaction --bots 1 --bot-level random -o decks=2"
    [created] = tablefold(
        "new", "takeover", *flags.split(), "-o", "turn_seconds=9", "--json"
    ).objects
    match = created["match"]
    assert created["match_id"] == match["match_id"]
    assert match["settings"] == {
        "players": 3,
        "turn_seconds": 9,
        "arbitration": "ARBITRATION_REACTION",
        "max_lag_seconds": 0.15,
        "unlisted": True,
        "spectators": "SPECTATORS_TOKEN",
        "labels": {"a": "b=c"},
        "invitation_only": True,
        "host_starts": True,
    }
    assert (match["config"]["decks"], match["seeded"]) == (2, True)
    assert [player["bot"] for player in match["players"]] == ["BOT_LEVEL_RANDOM"]
    assert [invitation["seat"] for invitation in created["invitations"]] == [1, 2]


def test_new_prints_the_host_token_if_it_cannot_keep_it(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TABLEFOLD_STATE_DIR", str(tmp_path / "file"))
    run = tablefold("new", "takeover")
    token = run.err.partition("Host token: ")[2].split()[0]
    assert "Give it with --token" in tablefold("host", run.out.strip(), "abort", code=1).err
    tablefold("host", run.out.strip(), "abort", "--token", token)


def test_matches_filters_and_users_text_stays_text(client):
    label = f"batch={new_token()}"
    older, newer = new_match("--label", label), new_match("--label", label, "--bots", 2)
    new_match("--label", label, "--unlisted")
    client.join_match(older, HOSTILE)

    def listed(*flags):
        return tablefold("matches", "--label", label, *flags)

    assert [match["match_id"] for match in listed("--json").objects] == [newer, older]
    assert [match["match_id"] for match in listed("--json", "--limit", 1).objects] == [newer]
    assert listed("--game", "mad").out == ""
    as_json = listed("--status", "lobby", "--json")
    assert [match["players"][0]["name"] for match in as_json.objects] == [HOSTILE]
    watched = tablefold("watch", older, "--no-follow").out
    assert AS_TEXT in listed().out
    assert AS_TEXT in watched
    assert (as_json.out + listed().out + watched).replace("\n", "").isprintable()


def test_host_gives_every_order(client):
    match_id = new_match("--players", 4)
    for name in "ABC":
        client.join_match(match_id, name)
    [removed] = tablefold("host", match_id, "remove", 2, "--json").objects
    assert [player["name"] for player in removed["match"]["players"]] == ["A", "C"]
    for order, status in [("start", "playing"), ("pause", "paused"), ("resume", "playing")]:
        assert tablefold("host", match_id, order).out == f"Match {match_id}: {status}.\n"
    token = tablefold("host", match_id, "replace-token", 2).out.strip()
    assert client.get_match(match_id, token).seat == 2
    assert "closed" in tablefold("host", match_id, "delete", code=1).err
    tablefold("host", match_id, "abort")
    assert "Result:" in tablefold("watch", match_id).out
    tablefold("host", match_id, "delete")
    assert match_id in tablefold("watch", match_id, code=1).err


@pytest.mark.parametrize(
    ("arguments", "code", "complaint"),
    [
        ("new takeovr", 2, "Did you mean takeover?"),
        ("games takeovr", 2, "Did you mean takeover?"),
        ("demo takeovr", 2, "Did you mean takeover?"),
        ("new takeover --players 11", 2, "players must be from 2 to 10, not 11"),
        ("new takeover -o decks=99", 2, "decks must be from 1 to 32"),
        ("new takeover --label x", 2, "--label takes KEY=VALUE"),
        ("new takeover --label x=\udcff", 2, "not valid text"),
        ("new takeover --bot-delay nan", 2, "--bot-delay"),
        ("new takeover --server ftp://x", 2, "HOST:PORT"),
        ("host m remove", 2, "needs a seat"),
        ("host m start 1", 2, "takes no seat"),
        ("host nowhere start", 1, "nowhere"),
        ("bot nowhere", 1, "nowhere"),
        ("bot m --seats 2 --invitation a", 2, "one --invitation for each"),
        ("watch", 2, "either a match's id or --all"),
        ("watch m --game mad", 2, "go with --all"),
        ("watch m --kind tlak", 2, "Did you mean talk?"),
        ("demo --export no/such/folder.tfm", 1, "its folder does not exist"),
    ],
    ids=ascii,
)
def test_a_mistake_gets_its_own_sentence(arguments, code, complaint):
    run = tablefold(*arguments.split(), code=code)
    assert complaint in run.err
    assert run.out == ""


def test_an_unreachable_server_is_named():
    with dead_address() as address:
        run = tablefold("games", "--server", address, code=1)
    assert run.err.startswith(f"error: Can't reach a server at {address} (")


def test_with_no_server_at_all_games_lists_those_installed(monkeypatch):
    served = tablefold("games", "soldier-spy").out
    assert "environment (default each_turn; off | each_turn | each_round)" in served
    monkeypatch.delenv("TABLEFOLD_SERVER")
    with dead_address() as address:
        monkeypatch.setattr("tablefold.cli.config.connection.DEFAULT_ADDRESS", address)
        run = tablefold("games", "soldier-spy")
    assert run.out == served
    assert "installed here" in run.err


def test_bots_in_separate_processes_finish_a_match_by_invitation():
    flags = ("--players", 3, "--invitation-only", "--seed", 2, "--json")
    [created] = tablefold("new", "takeover", *flags).objects
    match_id = created["match_id"]
    first, *others = (f"--invitation={each['code']}" for each in created["invitations"])
    assert "invitation" in tablefold("bot", match_id, code=1).err
    with spawned(
        "bot", match_id, first, "--level=random", "--delay", 0, "--name", "Chaos"
    ) as process:
        ours = tablefold("bot", match_id, *others, "--delay", 0).out
        assert process.stdout.read() == ours
        assert process.wait() == 0
    assert ours.startswith("Result: ")
    assert "Chaos" in ours


def test_a_bot_takes_over_a_seat_and_slows_down_when_told_to(start_server):
    server = ("--server", start_server("--max-actions-per-second", 10).address)
    match_id = new_match("--bots", 1, "--bot-delay", 0.01, "--seed", 1, "--host-starts", *server)
    with Client(server[1]) as client:
        token = client.join_match(match_id, "Ann").token
        for number in range(10):
            client.submit(match_id, token, Move(talk={"text": str(number)}))
    tablefold("host", match_id, "start", *server)
    assert "Ann" in tablefold("bot", match_id, "--token", token, "--delay", 0, *server).out


def test_bots_take_no_seats_that_they_will_not_play(client):
    match_id = new_match("--players", 3)
    assert "only the server can" in tablefold("bot", match_id, "--level", "search", code=2).err
    assert "only 3 free seats" in tablefold("bot", match_id, "--seats", 4, code=1).err
    with spawned("bot", match_id, "--seats", 2) as process:
        assert [process.stderr.readline() for _ in "12"] == ["Took seat 1.\n", "Took seat 2.\n"]
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, "")
    assert not client.get_match(match_id).match.players


def test_a_game_that_only_the_server_has(start_server, tmp_path):
    (package := tmp_path / "toy_cards-1.dist-info").mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: toy-cards\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[tablefold.games]\ntoy = toy_cards.game:Toy\n")
    server = start_server(env={"PYTHONPATH": f"{tmp_path}:{TUTORIAL / 'src'}"})

    def run(*arguments):
        with spawned(*arguments, "--server", server.address) as process:
            out, err = process.communicate()
            assert process.returncode == 0, err
        return out

    match_id = run("new", "toy", "-o", "max_moves=6").strip()
    assert run("bot", match_id, "--seats", 2, "--delay", 0).startswith("Result: ")
    events = Run(0, run("watch", match_id, "--json"), "").objects
    assert events[0]["facts"][0]["match"]["config"]["max_moves"] == 6
    assert sum(event["kind"] == "EVENT_KIND_ACTION" for event in events) == 6


def test_the_host_is_given_a_removed_players_new_code_and_told_of_an_early_starts_defaults(server):
    flags = "--server", server.address
    [created] = tablefold(
        "new", "takeover", "--players", 10, "--invitation-only", "--json", *flags
    ).objects
    match_id, codes = created["match_id"], [each["code"] for each in created["invitations"]]
    with Client(server.address) as client:
        client.join_match(match_id, invitation_code=codes[0])
        removed = tablefold("host", match_id, "remove", 1, "--json", *flags)
        codes[0] = removed.objects[0]["invitation_code"]
        assert removed.err == f"Invitation for seat 1: {codes[0]}\n"
        for code in codes[:2]:
            client.join_match(match_id, invitation_code=code)
    started = tablefold("host", match_id, "start", *flags)
    assert started.err == "warning: The option decks is set for 10 players. For 2 it is 1.\n"
