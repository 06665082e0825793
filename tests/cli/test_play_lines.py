"""`tablefold play` without a terminal, and how it is called."""

import os
import re
import subprocess

import psutil
import pytest

from tablefold.api.v1.move_pb2 import Move
from tablefold.cli.config import tokens
from tablefold.client import Client
from tests.cli.shell import answering, spawned, tablefold


@pytest.fixture
def play(server):
    def run(answers, *arguments, code=0):
        return answering(answers, "play", *arguments, "--server", server.address, code=code)

    return run


@pytest.mark.parametrize(
    "game",
    [
        "takeover --bots 2",
        "mad -o max_turns=10",
        "franchise -o rounds=2 --seat 3",
        "soldier-spy",
        "domination -o max_turns=10",
    ],
)
def test_a_script_of_ones_finishes_each_game(play, game):
    run = play("1\n" * 500, *game.split(), "--seed", 1, "--bot-delay", 0.02)
    assert "  1) " in run.out
    assert re.search(r"^Result: .*\n  1\. ", run.out, re.MULTILINE)
    assert not run.err


def test_the_end_of_input_keeps_the_seat_and_running_again_rejoins(play, server):
    name = "[b]Zoë 李"
    first = play("say \x1b[2J<b>да\n7\n\nrules\n", "franchise", "--name", name, "--bot-delay", 60)
    assert rf'{name} says: "\x1b[2J<b>да"' in first.out
    assert "'7' is not a choice." in first.out
    assert "Nobody owns a company." in first.out
    [match_id] = re.findall(
        rf"Come back with: tablefold play (\S+) --server {server.address}", first.err
    )
    second = play("resign\nno\nquit\n", match_id)
    assert "Your move: pick an action card and a square." in second.out
    with Client(server.address) as client:
        players = client.get_match(match_id).match.players
    assert (players[0].name, players[0].resigned) == (name, False)


def test_two_people_of_one_account_are_each_told_their_own_way_back(play, server):
    flags = ("--players", 2, "--server", server.address)
    match_id = tablefold("new", "takeover", *flags).out.strip()
    with Client(server.address) as client:
        for name in ("Ann", "Bo"):
            tokens.remember(match_id, "seat", client.join_match(match_id, name).token)
    assert play("resign\nno\nquit\n", match_id, "--name", "Ann").err.endswith(" --seat 1\n")
    assert "You have seats 1 and 2" in play("", match_id, code=2).err


def test_a_late_answer_can_not_land_on_another_action(server):
    with Client(server.address) as client:
        match_id = client.create_match("takeover", players=2, seed=1).match.match_id
        rival = client.join_match(match_id, "Bob").token
        with spawned("play", match_id, "--server", server.address, stdin=subprocess.PIPE) as run:

            def next_list():
                lines = iter(run.stdout.readline, "Choose:\n")
                return [line.strip() for line in lines if re.match(r" +\d+\) ", line)]

            assert next_list() == ["1) Declare war"]
            [declare] = client.list_legal_actions(match_id, rival)
            seen = client.get_match(match_id).cursor
            client.submit(match_id, rival, Move(seen=seen, action=declare.action))
            assert next_list()[0].startswith("2) ")
            out, _ = run.communicate("1\n")
        assert "Choice 1 is gone, so nothing was sent." in out
        assert client.get_match(match_id).cursor.seq == seen.seq + 1


def test_with_no_server_it_brings_its_own_and_leaves_nothing(tmp_path):
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with spawned("play", "franchise", "--bots", 2, stdin=subprocess.PIPE, env=env) as process:
        assert "Choose:\n" in process.stdout
        children = psutil.Process(process.pid).children(recursive=True)
        assert children
        assert process.communicate("")[1] == ""
        assert process.returncode == 0
    assert not psutil.wait_procs(children, timeout=30)[1]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("call", "code", "words"),
    [
        ("takover", 2, "There is no game 'takover'"),
        ("domination --bots 2", 2, "--bots must be 1, not 2"),
        ("franchise --bots 1", 2, "--bots must be 2 to 5, not 1"),
        ("abcdefgh --bot-level random", 2, "are for a new match"),
        ("mad --seat 3", 2, "has no seat 3"),
        ("mad --bots 2 -o players=2", 2, "no room for you and 2 bots"),
        ("mad --invitation x", 2, "--invitation is for joining"),
        ("abcdefgh --seed 0", 2, "are for a new match"),
        ("abcdefgh", 1, "abcdefgh"),
    ],
)
def test_a_wrong_call_is_explained(play, call, code, words):
    assert words in play("", *call.split(), code=code).err
