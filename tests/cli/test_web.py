"""`tablefold web`, through its page's calls and with no browser."""

import json
import signal
import socket
from contextlib import contextmanager
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest

from tablefold.api.takeover.v1 import takeover_pb2 as pb
from tablefold.api.v1 import match_pb2
from tablefold.cli.commands.web.addresses import page_addresses
from tablefold.cli.commands.web.opening import open_file
from tablefold.engine import find_game, read_archive, write_archive
from tablefold.engine.log.export_file import MAGIC
from tablefold.games.takeover import Takeover
from tests.cli.shell import spawned, tablefold
from tests.support.coups import CONFIG, way_to_a_coup
from tests.support.processes import TABLEFOLD, Process, free_port, has_ended, wait_until
from tests.support.sitting import REACTION, Sitting, forge
from tests.web.test_web_port import fetch, path_of

CLAIM, WON, SETTLED, LAST = 7, 9, 10, 12


class Page:
    def __init__(self, process):
        self.process, self.url = process, process.stdout.readline().strip()
        assert self.url, process.stderr.read()
        self.port = urlsplit(self.url).port

    def call(self, name, **request):
        status, _, text = fetch(self.port, path_of(name), json.dumps(request))
        assert status == 200, text
        return json.loads(text)

    def stop(self, number=signal.SIGINT):
        """Gives what it said on stderr."""
        children = psutil.Process(self.process.pid).children(recursive=True)
        self.process.send_signal(number)
        assert self.process.wait(20) == 128 + number
        wait_until(lambda: all(map(has_ended, children)), "its Redis to stop")
        return self.process.stderr.read()


@pytest.fixture
def home(tmp_path, monkeypatch):
    """The user's data, their temporary files, and a browser that notes what it was to open."""
    (browser := tmp_path / "browser").write_text('#!/bin/sh\necho "$1" > "$0.opened"\n')
    browser.chmod(0o700)
    monkeypatch.setenv("BROWSER", str(browser))
    for name, folder in {"XDG_DATA_HOME": tmp_path / "data", "TMPDIR": tmp_path / "tmp"}.items():
        folder.mkdir()
        monkeypatch.setenv(name, str(folder))
    return tmp_path


@contextmanager
def web(*arguments):
    with spawned("web", *arguments) as process:
        yield Page(process)


def opened_in(home):
    note = home / "browser.opened"
    return wait_until(lambda: note.exists() and note.read_text().strip(), "the browser")


class Serve(Process):
    def _is_ready(self, printed):
        return b"Serving gRPC on" in printed


def test_it_opens_the_page_runs_beside_serve_and_keeps_its_matches(home):
    port = free_port()
    with (
        Serve([*TABLEFOLD, "serve", "--port", "0"], home / "serve.log"),
        web("--port", port) as page,
    ):
        assert page.url == opened_in(home) == f"http://127.0.0.1:{port}/"
        assert "<title>Tablefold" in fetch(port, "/", verb="GET")[2]
        guest = page.call("SignInAsGuest")
        match_id = page.call("CreateMatch", game="takeover")["match"]["matchId"]
        busy = tablefold("web", "--port", port, code=1).err
        assert f"Port {port} on 127.0.0.1 is in use" in busy and "another --port" in busy
        assert "another --data-dir" in tablefold("web", "--port", 0, code=1).err
        kept_in = home / "data/tablefold-web"
        assert page.stop() == f"Matches are kept in {kept_in}. Ctrl-C stops the server.\n"
    (home / "browser.opened").unlink()
    with web("--port", port, "--no-browser") as page:
        assert page.call("GetMatch", matchId=match_id)["match"]["game"] == "takeover"
        headers = {
            "content-type": "application/json",
            "tablefold-player-token": guest["playerToken"],
        }
        assert guest["playerId"] in fetch(port, path_of("WhoAmI"), "{}", headers)[2]
        page.stop()
    assert not (home / "browser.opened").exists()


def test_on_every_address_the_networks_come_first(monkeypatch):
    held = {"lo": "127.0.0.1", "unplugged": "10.0.0.9", "alone": "169.254.0.9", "wifi": "10.0.0.7"}
    states = {name: SimpleNamespace(isup=name != "unplugged") for name in held}
    addresses = {k: [SimpleNamespace(family=socket.AF_INET, address=v)] for k, v in held.items()}
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
    assert page_addresses("0.0.0.0", 81) == ["10.0.0.7:81", "127.0.0.1:81"]
    assert page_addresses("::1", 81) == ["[::1]:81"]


@pytest.fixture
def sitting():
    """A closed match with a race in it, which only its players could watch."""
    seed, _ = way_to_a_coup(3, decisive=False)
    private = {"arbitration": REACTION, "spectators": match_pb2.SPECTATORS_NOBODY}
    sitting = Sitting(find_game("takeover"), 3, config=CONFIG, keyed={"seed": seed}, **private)
    sitting.wait(1_000).act(1, pb.DeclareWar())
    sitting.wait(310).act(3, pb.Slap(), reacted=300)
    sitting.wait(70).act(2, pb.Slap(), reacted=270)
    assert sitting.wait(500).close().seq == LAST
    return sitting


@pytest.fixture
def file(home):
    return home / "match.tfm"


def views_of(page, match_id, **viewer):
    asked = {"matchId": match_id, "viewer": viewer, "layout": "LAYOUT_MODE_CHANGES"}
    return page.call("ListViews", **asked)["updates"]


def test_a_file_with_no_spectators_is_seen_through_any_eyes_and_leaves_nothing(home, file, sitting):
    file.write_bytes(write_archive(sitting.log))
    match_id = sitting.match.charter.match_id
    with web(file) as page:
        route = f"/#/replay/{match_id}?verified=yes"
        assert page.url == opened_in(home) == f"http://127.0.0.1:{page.port}{route}"
        assert page.call("GetMatch", matchId=match_id)["match"]["imported"]
        for viewer in ({}, {"seat": 2}, {"all": True}):
            assert len(views_of(page, match_id, **viewer)) == len(sitting.log)
        assert page.call("ListMatches") == {}
        said = page.stop(signal.SIGHUP)
    assert said.startswith(f"Verified: takeover {match_id}, {len(sitting.log)} events.\n")
    assert [*(home / "data").iterdir(), *(home / "tmp").iterdir()] == []


def test_a_file_that_is_cut_off_is_shown_as_far_as_it_goes(file, sitting):
    file.write_bytes(write_archive(sitting.log[: SETTLED + 1])[:-5])
    match_id = sitting.match.charter.match_id
    with web(file, "--no-browser") as page:
        assert page.url.endswith(f"/#/replay/{match_id}?verified=no")
        assert page.call("GetMatch", matchId=match_id)["match"]["imported"]
        assert len(views_of(page, match_id)) == SETTLED
        assert page.stop().splitlines()[:2] == [
            f"Not verified. Event {SETTLED + 1} is bad: the file is cut off in the middle of it.",
            f"It is shown as far as event {SETTLED}.",
        ]


def test_a_bad_file_is_shown_up_to_what_cannot_be_shown(file, sitting, capsys):
    def shown_of(log):
        file.write_bytes(write_archive(log))
        shown, is_verified = open_file(file)
        assert (is_verified, shown) == (False, log[: len(shown)])
        assert capsys.readouterr().err.endswith(f"It is shown as far as event {len(shown)}.\n")
        return len(shown)

    log, records = sitting.log, sitting.records
    assert shown_of(log[:SETTLED]) == SETTLED
    assert shown_of(log[:CLAIM]) == CLAIM - 1
    assert shown_of([*log[:5], log[5]._replace(mark=bytes(16)), *log[6:]]) == 5
    records[WON - 1].time_micros += 1
    assert shown_of(forge(records)) == LAST
    records[WON - 1].facts[-1].cover.type_url = "type.googleapis.com/no.Such"
    assert shown_of(forge(records)) == CLAIM - 1


def test_a_file_from_older_rules_is_shown_whole_but_not_verified(
    file, sitting, monkeypatch, capsys
):
    file.write_bytes(write_archive(sitting.log))
    monkeypatch.setattr(Takeover, "rules_version", Takeover.rules_version + 1)
    assert open_file(file) == (read_archive(file.read_bytes()), False)
    assert capsys.readouterr().err.startswith("Only partly verified.")


@pytest.mark.parametrize(
    ("content", "saying"),
    [
        (None, "No such file or directory."),
        (b"", "The file is empty."),
        (b"{}", "This is not a Tablefold match"),
        (MAGIC + bytes([0, 0, 0, 1, 0, 0, 1]), "Event 1 is damaged: the file is cut off"),
        (write_archive(forge([b"\xff"])), "Event 1 is damaged: its bytes can't be parsed."),
        (write_archive(Sitting().close().log), "snatch"),
    ],
    ids=["missing", "empty", "other", "cut", "damaged", "unknown game"],
)
def test_a_file_that_cannot_be_opened_is_named(file, content, saying):
    if content is not None:
        file.write_bytes(content)
    run = tablefold("web", file, code=1)
    assert (run.out, run.err.startswith(f"error: {file}: "), saying in run.err) == ("", True, True)


def test_a_file_takes_no_data_folder(file):
    assert "takes no --data-dir" in tablefold("web", file, "--data-dir", file.parent, code=2).err
