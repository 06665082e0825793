"""`results`, `admin`, and the flags that find and split matches."""

import json
import signal
from datetime import datetime, timedelta

import pytest

from tablefold.api.v1.match_pb2 import MatchSettings
from tablefold.client import Client, new_token
from tests.cli.shell import finished_match, new_match, spawned, tablefold
from tests.support.cable import dead_address
from tests.support.processes import ServerProcess, wait_until
from tests.support.wire import ADMIN_KEY

KEY = ("--admin-key", ADMIN_KEY)
ARCHIVING = (*KEY, "--grace-seconds", 0, "--archive-after-seconds", 0)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    flags = (*ARCHIVING, "--max-actions-per-second", 100_000)
    with ServerProcess(tmp_path_factory.mktemp("site"), "", *flags) as process:
        yield process


@pytest.fixture(autouse=True)
def client(site, monkeypatch):
    monkeypatch.setenv("TABLEFOLD_SERVER", site.address)
    with Client(site.address, admin_key=ADMIN_KEY) as client:
        yield client


@pytest.fixture
def batch():
    return new_token()


@pytest.fixture
def ours(batch):
    return "--label", f"batch={batch}"


@pytest.fixture
def start(client, batch):
    def start(names=("Ann", "Bob"), **settings):
        settings = MatchSettings(labels={"batch": batch}, **settings)
        match_id = client.create_match("takeover", settings=settings).match.match_id
        return match_id, [client.join_match(match_id, n, player_id=n).token for n in names]

    return start


def ids(*arguments):
    return [line["match_id"] for line in tablefold(*arguments, "--json").objects]


def results(count, *flags):
    def enough():
        found = ids("results", "--no-follow", *flags)
        return len(found) >= count and found

    return wait_until(enough, f"{count} results")


def test_results_say_how_each_seat_left_and_private_ones_need_the_key(client, start, ours):
    resigned, tokens = start(("\x1b[2J", "Bob"))
    client.leave_match(resigned, tokens[0])
    results(1, *ours)
    removed, _ = start(unlisted=True)
    assert "seat 2 is removed" in tablefold("admin", "remove", removed, 2, *KEY).out
    results(2, *ours, *KEY)
    aborted, _ = start()
    [answer] = tablefold("admin", "abort", aborted.upper(), *KEY, "--json").objects
    assert answer["match"]["outcome"]["reason"] == "ABORTED"

    assert results(3, *ours, *KEY) == [resigned, removed, aborted]
    assert results(2, *ours, "--game", "Takeover") == [resigned, aborted]
    assert ids("results", "--no-follow", "--game", "mad", *ours) == []
    first, second, third = tablefold("results", "--no-follow", *ours, *KEY).out.splitlines()
    assert rf"{resigned}  takeover  1. Bob (played out), 2. \x1b[2J (resigned)  " in first
    assert "2. Bob (removed)" in second and second.endswith("  unlisted")
    assert "takeover  Ann (played out), Bob (played out)  " in third

    tablefold("admin", "delete", resigned, *KEY)
    assert ids("admin", "matches", *ours, *KEY) == [aborted, removed]
    assert ids("matches", *ours) == [aborted]
    assert resigned in results(2, *ours)


def test_a_checkpoint_resumes_results_after_a_signal(client, start, ours, tmp_path):
    matches = [start(())[0] for _ in range(10)]
    flags = ("results", *ours, "--checkpoint", tmp_path / "place")
    with spawned(*flags, "--json") as process:
        client.admin.abort_match(matches[0])
        seen = [json.loads(process.stdout.readline())["match_id"]]
        for number, match_id in enumerate(matches[1:]):
            client.admin.abort_match(match_id)
            if number == 4:
                process.send_signal(signal.SIGTERM)
        seen += [json.loads(line)["match_id"] for line in process.stdout]
        assert process.wait() == 143
    every = results(10, *ours)
    assert seen + ids(*flags, "--no-follow") == every
    assert ids(*flags, "--no-follow") == []


def test_a_checkpoint_fits_only_the_stream_that_made_it(tmp_path):
    path = tmp_path / "place"
    flags = ("--no-follow", "--checkpoint", path)
    tablefold("results", "--partition", "2/2", *flags)
    tablefold("results", "--partition", "0/2", *flags)
    kept = path.read_text()
    for other in (
        "results",
        "results --partition 1/2",
        "results --partition 0/2 --game mad",
        "results --partition 0/2 --label a=b",
        f"results --partition 0/2 --admin-key {ADMIN_KEY}",
        "watch --all --partition 0/2",
    ):
        said = tablefold(*other.split(), *flags, code=1).err
        assert "is the checkpoint for `results --partition 0/2`, not for" in said
        assert ADMIN_KEY not in said and path.read_text() == kept
    path.write_text('{"results_cursor": "999999-00000000"}')
    assert f"delete {path}" in tablefold("results", *flags, code=1).err
    path.unlink()
    tablefold("watch", "--all", *flags)
    for other in ("results", "watch --all --partition 1/2"):
        assert "for `watch --all`, not" in tablefold(*other.split(), *flags, code=1).err


def test_parts_share_out_both_streams_alike(client, start, ours):
    matches = [client.admin.abort_match(start(())[0]).match_id for _ in range(30)]
    results(30, *ours)
    parts = []
    for index in (1, 2, 3):
        flags = ("--no-follow", "--partition", f"{index}/3", *ours)
        parts.append(ids("results", *flags))
        assert set(ids("watch", "--all", "--from-oldest", *flags)) == set(parts[-1])
    assert sorted(match_id for part in parts for match_id in part) == sorted(matches)


def test_the_feed_gives_prompts_and_labels_and_resumes_from_frames(start, batch, ours, tmp_path):
    start()
    flags = ("watch", "--all", "--from-oldest", "--no-follow", *ours)
    flags += ("--with-prompts", "--with-labels", "--frame-cursors-only")
    place = ("--checkpoint", tmp_path / "place")
    last = tablefold(*flags, *place, "--json").objects[-1]
    assert last["labels"] == {"batch": batch} and "feed_cursor" not in last
    assert f"seat {last['prompts'][0]['seat']}: " in tablefold(*flags).out
    later, _ = start(())
    assert ids(*flags, *place) == [later]


def test_matches_are_found_by_player_and_time(client, start, ours):
    old, new = start(("Ann",))[0], start(("Bob",))[0]
    made = datetime.fromtimestamp(client.get_match(new).match.created_micros / 1e6)
    for command in (("matches", *ours), ("admin", "matches", *ours, *KEY)):
        assert ids(*command, "--player", "Ann") == [old]
        assert ids(*command, "--since", made.isoformat()) == [new]
        assert ids(*command, "--until", made.astimezone().isoformat()) == [old]
        assert ids(*command, "--since", "1900-01-01", "--until", made.date()) == [new, old]
        assert ids(*command, "--since", made.date() + timedelta(days=1)) == []
        assert ids(*command, "--until", "1960-01-01") == []


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        ("results --partition 3/2", "takes I/N"),
        ("results --partition 0/0", "takes I/N"),
        ("results --partition 1/1025", "takes I/N"),
        ("watch --all --partition half", "takes I/N"),
        ("watch abc --with-prompts", "go with --all"),
        ("matches --since 1/2/2026", "ISO date"),
        ("matches --until 9999-12-31", "ISO date"),
        ("matches --since 2026-02-01 --until 2026-01-01", "must be before"),
        ("matches --player=", "player's id"),
        ("admin abort abc", "--admin-key, or in TABLEFOLD_ADMIN_KEY"),
        ("admin matches --admin-key clé", "printable ASCII"),
    ],
)
def test_a_wrong_call_is_named(call, complaint):
    assert complaint in tablefold(*call.split(), code=2).err


def test_a_wrong_key_is_named_and_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setenv("TABLEFOLD_ADMIN_KEY", "stale")
    for call in (
        ("results",),
        ("admin", "backup", tmp_path / "new"),
        ("admin", "restore", __file__),
        ("admin", "import", __file__, __file__),
    ):
        [said] = tablefold(*call, code=1).err.splitlines()
        assert "is wrong. TABLEFOLD_ADMIN_KEY is set" in said
    assert not list(tmp_path.iterdir())


def test_a_server_with_no_database_says_so(server, tmp_path):
    for call in (("results",), ("admin", "backup", tmp_path / "b"), ("admin", "restore", __file__)):
        said = tablefold(*call, *KEY, "--server", server.address, code=1).err
        assert "--database-url" in said


def test_a_database_that_is_away_is_named(start_server):
    with dead_address() as nowhere:
        server = start_server(*KEY, "--database-url", f"postgresql://me@{nowhere}/archive")
        said = tablefold("results", "--game", "mad", "--server", server.address, code=1).err
    assert "can't use its database" in said


def test_a_site_moves_by_backup_and_matches_by_import(start_server, tmp_path, ours):
    folder, file = tmp_path / "backups", tmp_path / "backups" / "site.tfb"
    folder.mkdir()
    closed, lobby = finished_match(*ours), new_match()
    results(1, *ours)
    file.write_text("precious")
    assert "--force" in tablefold("admin", "backup", file, *KEY, code=1).err
    assert file.read_text() == "precious"
    run = tablefold("admin", "backup", file, "--force", *KEY, "--json")
    assert "secrets of running matches" in run.err
    assert list(folder.iterdir()) == [file] and file.stat().st_mode & 0o777 == 0o600
    assert "Only an empty server" in tablefold("admin", "restore", file, *KEY, code=1).err
    later, exported = finished_match(), tmp_path / "later.tfm"
    tablefold("replay", "export", later, exported)

    there = ("--server", start_server(*ARCHIVING, redis_url="").address)
    (cut := tmp_path / "cut").write_bytes(file.read_bytes()[:-20])
    assert "cut off" in tablefold("admin", "restore", cut, *KEY, *there, code=1).err
    [restored] = tablefold("admin", "restore", file, *KEY, *there, "--json").objects
    assert restored["results"] == run.objects[0]["results"]
    assert lobby in ids("matches", "--status", "lobby", *there)
    for command in ("log", "show", "races", "verify"):
        assert tablefold("replay", command, closed, *there) == tablefold("replay", command, closed)

    files = (cut, exported, tmp_path / "missing", exported)
    run = tablefold("admin", "import", *files, *KEY, *there, "--json", code=1)
    assert [(each["match_id"], "duplicate" in each) for each in run.objects] == [
        (later, False),
        (later, True),
    ]
    assert f"error: {cut}: " in run.err and "2 of 4 files" in run.err
    assert tablefold("matches", "--limit", 1, *there).out.split()[-1] == "imported"
