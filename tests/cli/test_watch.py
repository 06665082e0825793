import json
import select
import signal
import socket

import pytest

from tablefold.api.v1.move_pb2 import Move
from tablefold.cli.config import tokens
from tablefold.client import Client, new_token
from tests.cli.shell import finished_match, new_match, spawned, tablefold
from tests.support.processes import wait_until


@pytest.fixture(autouse=True)
def client(server, monkeypatch):
    monkeypatch.setenv("TABLEFOLD_SERVER", server.address)
    with Client(server.address) as client:
        yield client


def seqs(*arguments):
    return [event["seq"] for event in tablefold("watch", *arguments, "--json").objects]


def test_watch_gives_every_event_and_filters_them(client):
    match_id = finished_match()
    log = list(client.list_events(match_id))
    lines = tablefold("watch", match_id).out.splitlines()
    assert lines[: len(log)] == [f"{event.seq:>4}  {event.text}" for event in log]
    assert lines[len(log)].startswith("Result: ")
    assert seqs(match_id) == [event.seq for event in log]
    assert seqs(match_id, "--after", 9) == [event.seq for event in log[9:]]
    assert seqs(match_id, "--kind", "created,Started", "--kind", "closed") == [1, 4, len(log)]
    assert seqs(match_id, "--seat", 2) == [event.seq for event in log if event.seat == 2]
    assert seqs(match_id, "--from-now") == []
    tablefold("watch", match_id, "--after", len(log) + 1, code=1)


@pytest.mark.parametrize("every_match", [False, True])
def test_a_checkpoint_resumes_after_a_signal_with_no_gap_or_repeat(client, tmp_path, every_match):
    label = f"batch={new_token()}"
    match_id = new_match("--label", label)
    token = client.join_match(match_id).token
    what = ("--all", "--from-oldest", "--label", label) if every_match else (match_id,)
    flags = (*what, "--checkpoint", tmp_path / "place")
    (tmp_path / "place").touch()
    with spawned("watch", *flags, "--json") as process:
        seen = [json.loads(process.stdout.readline())["seq"] for _ in range(2)]
        for number in range(20):
            client.submit(match_id, token, Move(talk={"text": str(number)}))
            if number == 10:
                process.send_signal(signal.SIGTERM)
        seen += [json.loads(line)["seq"] for line in process.stdout]
        assert process.wait() == 143
        # The shared feed has a gap for each match that another test has deleted.
        assert all("are missing" in line and match_id not in line for line in process.stderr)
    client.join_match(match_id)
    assert seen + seqs(*flags, "--no-follow") == list(range(1, 25))
    assert seqs(*flags, "--no-follow") == []


def test_a_checkpoint_that_does_not_fit_is_an_error_and_is_left_alone(tmp_path):
    match_id, path = new_match(), tmp_path / "place"
    flags = ("--no-follow", "--checkpoint", path)
    tablefold("watch", match_id, *flags)
    assert f"for match {match_id}" in tablefold("watch", new_match(), *flags, code=1).err
    assert f"for match {match_id}" in tablefold("watch", "--all", *flags, code=1).err
    for content, complaint in [
        (json.dumps(json.loads(path.read_text()) | {"mark": "AAAA"}), f"delete {path}"),
        ("my notes", "not a checkpoint"),
        ("[1]", "not a checkpoint"),
    ]:
        path.write_text(content)
        assert complaint in tablefold("watch", match_id, *flags, code=1).err
        assert path.read_text() == content


def test_a_result_in_the_feed_stands_alone():
    label = f"batch={new_token()}"
    match_id = finished_match("--label", label)
    flags = ("--all", "--from-oldest", "--no-follow", "--results", "--label", label)
    start, result = tablefold("watch", *flags, "--json").objects
    assert (start["seq"], start["match_id"], start["game"]) == (4, match_id, "takeover")
    assert len(result["match"]["outcome"]["standings"]) == 2
    assert tablefold("watch", *flags).out.startswith(
        f"{match_id}  takeover     4  The match starts."
    )
    assert tablefold("watch", *flags, "--game", "mad").out == ""


def test_watch_finds_a_token_and_shows_a_hand_only_if_it_must(client, tmp_path, monkeypatch):
    def cards_seen(match_id, *flags):
        return '"cards"' in tablefold("watch", match_id, "--no-follow", "--json", *flags).out

    public, private = new_match(), new_match("--spectators", "nobody")
    seats = {each: client.join_match(each).token for each in (public, private)}
    for match_id in seats:
        client.join_match(match_id)
    assert not cards_seen(private)
    monkeypatch.setenv("TABLEFOLD_STATE_DIR", str(tmp_path))
    assert "no spectators" in tablefold("watch", private, code=1).err
    for match_id, token in seats.items():
        tokens.remember(match_id, "seat", token)
    assert cards_seen(private)
    assert not cards_seen(public)
    assert cards_seen(public, "--token", seats[public])


def test_watch_exits_quietly_when_its_reader_goes_even_with_nothing_to_print():
    with spawned("watch", new_match()) as process:
        assert "is set up" in process.stdout.readline()
        process.stdout.close()
        assert (process.wait(), process.stderr.read()) == (0, "")


def test_a_signal_stops_a_watch_whose_reader_has_stopped_reading(tmp_path):
    match_id, place = finished_match(), tmp_path / "place"
    ours, theirs = socket.socketpair()
    theirs.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 1)
    flags = (match_id, "--checkpoint", place)
    with ours, theirs, spawned("watch", *flags, "--json", stdout=theirs) as process:
        wait_until(lambda: not select.select([], [theirs], [], 0)[1], "a full socket")
        process.terminate()
        assert (process.wait(), process.stderr.read()) == (143, "")
        theirs.close()
        seen = [json.loads(line)["seq"] for line in ours.makefile(encoding="utf-8")]
    assert seen + seqs(*flags) == seqs(match_id)


def test_the_feed_says_what_it_cannot_give(start_server, tmp_path, monkeypatch):
    monkeypatch.setenv("TABLEFOLD_SERVER", start_server().address)
    follow = "watch", "--all", "--results", "--no-follow", "--checkpoint", tmp_path / "place"
    tablefold(*follow)
    first, deleted, last = (finished_match() for _ in range(3))
    tablefold("host", deleted, "delete")
    resumed = tablefold(*follow, "--json")
    assert {line["match_id"] for line in resumed.objects} == {first, last}
    assert f"of match {deleted} are missing. There is no match" in resumed.err
    assert tablefold(*follow).err == ""
