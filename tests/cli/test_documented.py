"""The examples of the client's and the command line's pages do what the pages say."""

import json
import re
import zlib
from functools import partial

import pytest

from tablefold.api.v1 import event_pb2, match_pb2
from tablefold.api.v1.move_pb2 import Move
from tablefold.client import Client, InvalidRequestError, NotFoundError
from tablefold.engine import installed_games
from tests.cli.examples import ROOT, examples_in
from tests.cli.shell import tablefold
from tests.support.wire import ADMIN_KEY

PAGES = ["command-line.md", "python-client.md", "spectating.md"]
EXAMPLES = {place: each for page in PAGES for place, each in examples_in(page).items()}
CHECKED = set()


def checks(page, heading, number=1):
    """Makes the test's `example` run that example of the page."""
    CHECKED.add((page, heading, number))
    return pytest.mark.parametrize("example", [(page, heading, number)], indirect=True, ids=[page])


@pytest.fixture
def address(start_server, tmp_path, monkeypatch):
    monkeypatch.setenv("TABLEFOLD_ADMIN_KEY", ADMIN_KEY)
    return start_server("--database-url", f"sqlite:///{tmp_path}/archive.sqlite").address


@pytest.fixture
def client(address):
    with Client(address) as connected:
        yield connected


@pytest.fixture
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("reader")


@pytest.fixture
def example(request, address, folder):
    return partial(EXAMPLES[request.param].run, address, folder)


def won_by_ann(client, **creation):
    """A closed match, which Bob has left."""
    match_id = client.create_match("takeover", players=2, **creation).match.match_id
    _, bob = [client.join_match(match_id, name) for name in ("Ann", "Bob")]
    client.leave_match(match_id, bob.token)
    return once_closed(client, match_id)


def once_closed(client, match_id):
    with client.subscribe(match_id) as watcher:
        list(watcher)
        return watcher.match


def once_archived(client, count):
    for frame in client.watch_results():
        if (count := count - len(frame.results)) <= 0:
            return


def in_league(name):
    return match_pb2.MatchSettings(labels={"league": name})


def events_printed(out):
    return [(int(seq), text) for seq, text in re.findall(r"(?m)^ *(\d+)  (.*)$", out)]


def seats_in_result(out):
    ranks = out.partition("\nResult: ")[2]
    return sorted(map(int, re.findall(r"(?m)^  \d\. .* seat (\d)  score \d+$", ranks)))


def test_every_example_is_checked():
    assert set(EXAMPLES) == CHECKED


@checks("command-line.md", "The demo")
def test_the_demo_shows_verifies_and_saves_a_match_and_leaves_nothing_else(example, folder):
    out = example().out
    assert [path.name for path in folder.iterdir()] == ["match.tfm"]
    [verdict] = tablefold("replay", "verify", folder / "match.tfm", "--json").objects
    assert (verdict["game"], verdict["passed"], verdict["seeded"]) == ("takeover", True, True)
    seen = tablefold("replay", "log", folder / "match.tfm", "--as", "spectator", "--json").objects
    assert events_printed(out) == [(event["seq"], event["text"]) for event in seen]
    assert seats_in_result(out) == [1, 2, 3]
    assert out.splitlines()[-1].startswith(f"Verified {len(seen)} events")


@checks("command-line.md", "A match from the shell")
def test_a_full_match_waits_for_its_host_and_is_played_and_deleted(example, client):
    run = example()
    listed, started, result, *_, deleted = run.out.splitlines()
    match_id, *columns = listed.split()
    assert columns[:3] == ["takeover", "lobby", "3/3"]
    assert len(re.findall(r"Took seat \d", run.err)) == 2
    assert started == f"Match {match_id}: playing."
    assert result.startswith("Result: ")
    assert seats_in_result(run.out) == [1, 2, 3]
    assert deleted == f"Match {match_id} is deleted."
    with pytest.raises(NotFoundError):
        client.get_match(match_id)


@checks("command-line.md", "The operator's commands")
def test_the_operator_ends_deletes_and_brings_back_a_match(example, client, folder):
    _, listed, *_, backed_up = example().out.splitlines()
    match_id, *_, notes = listed.split()
    match = client.get_match(match_id).match
    assert (notes, match.imported, match.outcome.reason) == ("unlisted", True, "ABORTED")
    assert backed_up == "Wrote site.tfb: 1 result, 1 archived match, 0 live matches."
    assert sorted(path.name for path in folder.iterdir()) == ["kept.tfm", "site.tfb"]


@checks("command-line.md", "Players")
def test_a_guest_gets_a_bot_and_finds_the_match_among_their_own(example, client):
    _, listed = example().out.splitlines()
    [match] = client.list_matches()
    assert listed.startswith(f"{match.match_id}  domination") and "Ann" in listed


@checks("python-client.md", "Players")
def test_a_guest_queues_and_subscribes_with_no_seat_token(example, client):
    lines = example().out.splitlines()
    [match] = client.list_matches()
    [ann] = [player for player in match.players if player.name == "Ann"]
    assert lines == [f"Seat {ann.seat}", match.match_id]


@checks("command-line.md", "Options")
def test_the_file_and_the_flag_both_set_options(example, client):
    [created] = example().objects
    found = client.get_match(created["match_id"], created["host_token"]).match
    assert created["match"]["match_id"] == found.match_id
    settings, config = found.settings, client.unpack(found.config)
    assert (settings.players, settings.turn_seconds) == (4, 30)
    assert settings.arbitration == match_pb2.ARBITRATION_REACTION
    assert dict(settings.labels) == {"league": "winter"}
    assert (config.decks, config.jokers_per_deck) == (2, 1)


@checks("python-client.md", "Play a match")
def test_ann_plays_a_bot_until_the_match_closes(example, client):
    *lines, outcome = example().out.splitlines()
    [match] = client.list_matches(status=match_pb2.MATCH_STATUS_CLOSED)
    ann, bot = match.players
    assert (ann.name, bool(ann.bot), bool(bot.bot)) == ("Ann", False, True)
    assert outcome == match.outcome.text
    events = list(client.list_events(match.match_id, viewer=match_pb2.Viewer(seat=ann.seat)))
    assert (event_pb2.EVENT_KIND_ACTION, ann.seat) in {(each.kind, each.seat) for each in events}
    # The first update has no event, and the bot may have moved before it.
    first, *told = [line for line in lines if not line.startswith("Beaten by event")]
    assert first == ""
    assert told == [event.text for event in events][-len(told) :]


@checks("python-client.md", "Play a match", 2)
def test_the_async_client_sends_and_unpacks_a_games_own_messages(example, client):
    two_decks_less_two_hands = 2 * 54 - 2 * 5
    assert example().out.splitlines() == [
        f"{two_decks_less_two_hands} cards in the deck",
        "['CardsMoved', 'BattleOpened']",
    ]
    [listed] = client.list_matches()
    standings = once_closed(client, listed.match_id).outcome.standings
    assert {each.seat: each.rank for each in standings} == {1: 1, 2: 2}


@checks("python-client.md", "Failures")
def test_a_wrong_option_raises(example, client):
    with pytest.raises(InvalidRequestError, match="players must be") as caught:
        client.create_match("takeover", players=99)
    assert example().out == f"{caught.value}\n"
    assert not list(client.list_matches())


@checks("python-client.md", "Games that are not installed here")
def test_each_games_config_is_made_and_read_by_its_types_name(example, client):
    lines = example().out.splitlines()
    matches = [client.get_match(each.match_id).match for each in client.list_matches()]
    configs = {match.game: client.unpack(match.config) for match in matches}
    assert lines == [
        f"{game.title} {[field.name for field, _ in configs[game.id].ListFields()]}"
        for game in installed_games()
    ]


@checks("spectating.md", "One match")
def test_watch_prints_every_event_and_then_one_seats_actions(example, client, folder):
    out = example().out
    [match] = client.list_matches(labels={"league": "winter"})
    events = list(client.list_events(match.match_id, viewer=match_pb2.Viewer()))
    assert events[-1].kind == event_pb2.EVENT_KIND_CLOSED
    assert events_printed(out) == [(event.seq, event.text) for event in events]
    assert seats_in_result(out) == [1, 2]
    as_json = [json.loads(line) for line in out.splitlines() if line.startswith("{")]
    assert [(each["seq"], each["text"]) for each in as_json] == [
        (event.seq, event.text)
        for event in events
        if (event.kind, event.seat) == (event_pb2.EVENT_KIND_ACTION, 1)
    ]
    assert json.loads((folder / "seat1.place").read_text())["seq"] == events[-1].seq


@checks("spectating.md", "All matches")
def test_watch_all_gives_the_start_and_result_of_the_labelled_match(example, client):
    match = won_by_ann(client, settings=in_league("winter"))
    won_by_ann(client, settings=in_league("summer"))
    start, result = example().objects
    for line in (start, result):
        assert (line["match_id"], line["game"]) == (match.match_id, "takeover")
        assert line["feed_cursor"]
    assert start["kind"] == "EVENT_KIND_STARTED"
    assert [player["name"] for player in result["match"]["players"]] == ["Ann", "Bob"]
    standings = result["match"]["outcome"]["standings"]
    assert {each["seat"]: each["rank"] for each in standings} == {1: 1, 2: 2}


@checks("spectating.md", "From Python")
def test_the_feed_gives_each_result_and_a_cursor_to_go_on_from(example, client):
    matches = [won_by_ann(client) for _ in range(2)]
    *results, last = example().out.splitlines()
    assert sorted(results) == sorted(f"{each.match_id} {each.outcome.text}" for each in matches)
    later = won_by_ann(client)
    frames = client.watch_matches(last.removeprefix("Next time, go on from "))
    events = next(frame.events for frame in frames if frame.events or frame.caught_up)
    assert {each.match_id for each in events} == {later.match_id}


@checks("spectating.md", "Results")
def test_results_are_filtered_and_a_checkpoint_gives_each_once(example, client):
    winter, summer = (won_by_ann(client, settings=in_league(each)) for each in ("winter", "summer"))
    once_archived(client, 2)
    line, *as_json = example().out.splitlines()
    assert f"{winter.match_id}  takeover  1. Ann (played out), 2. Bob (resigned)" in line
    assert [json.loads(each)["match_id"] for each in as_json] == [winter.match_id, summer.match_id]
    assert example().out.splitlines() == [line]


@checks("spectating.md", "From Python", 2)
def test_a_worker_gets_the_results_of_its_part(example, client):
    matches = [won_by_ann(client).match_id]
    while len({zlib.crc32(each.encode()) % 2 for each in matches}) < 2:
        matches.append(won_by_ann(client).match_id)
    once_archived(client, len(matches))
    assert example().out.splitlines()[:-1] == [
        f"{each} resigned: [2]" for each in matches if zlib.crc32(each.encode()) % 2
    ]


@checks("spectating.md", '"Your turn" notices')
def test_a_turn_is_announced_once(example, client):
    match_id = client.create_match("takeover", players=2).match.match_id
    ann, _ = [client.join_match(match_id, name) for name in ("Ann", "Bob")]
    client.submit(match_id, ann.token, Move(talk={"text": "Hello"}))
    assert example().out.splitlines() == [
        f"Your turn, seat {seat} of {match_id}: DECLARE_WAR" for seat in (1, 2)
    ]


@checks("spectating.md", "A leaderboard")
def test_the_leaderboard_counts_each_fair_match_of_people_once(example, client, folder):
    (folder / "clients").symlink_to(ROOT / "clients")
    won_by_ann(client)
    won_by_ann(client, seed=1)
    bots = [match_pb2.BotSeat(reaction_seconds=0)] * 2
    once_closed(client, client.create_match("takeover", bots=bots).match.match_id)
    for played in (1, 2):
        once_archived(client, played + 2)
        assert [" ".join(line.split()) for line in example().out.splitlines()] == [
            f"takeover Ann won {played} of {played}",
            f"takeover Bob won 0 of {played}",
        ]
        won_by_ann(client)
    assert (folder / "scores.db").is_file()
