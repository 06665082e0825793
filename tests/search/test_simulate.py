"""`tablefold simulate`, and the simulation under it."""

import csv
import io
import json
import os
import re
import signal
import subprocess
import sys
import time
from base64 import b64decode
from contextlib import contextmanager, suppress
from xml.etree import ElementTree

import psutil
import pytest
import typer
from typer.testing import CliRunner

from tablefold._input import names
from tablefold.cli.commands.simulate import register
from tablefold.cli.failure import as_failure
from tablefold.engine import Chance, Figure, audit, rank, read_archive
from tablefold.engine.referee.folded import FoldedMatch
from tablefold.search.simulation import Plan, compare
from tests.testing.toy import Toy, pb

COMMAND = [sys.executable, "-m", "tablefold.cli", "simulate"]
HOSTILE = ["=1+1", " @SUM(A1)", "a;-2", "<script>$x^$</script>", "\x1b[2J", "龍"]


def run(*arguments):
    app = typer.Typer()
    register(app)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def values(estimates):
    return {estimate.label: estimate.value for estimate in estimates}


@pytest.fixture
def install(monkeypatch):
    return lambda game: monkeypatch.setattr(names, "find_game", lambda _: game)


@pytest.fixture
def hostile(install):
    class Hostile(Toy):
        def figures(self, state, facts, outcome):
            return [Figure("+<b>", label, -1) for label in HOSTILE]

    install(Hostile())
    return ["toy", "--games", 2, "--bot-level", "random", "--workers", 1]


def test_wins_and_endings_are_counted_by_seat_bot_and_order():
    class Fixed(Toy):
        limit_endings = ("LIMIT",)

        def outcome(self, state):
            return rank("LIMIT", "Over.", {1: 5, 2: 5, 3: 0}, resigned=()) if state.turn else None

        def order_of_play(self, facts, players):
            return [3, 1, 2]

    plan = Plan(Fixed(), pb.Config(), ("sensible", "random", "random"), seed=1)
    assert [plan.seating(number).index("sensible") for number in (1, 2, 3, 4)] == [0, 1, 2, 0]
    [(findings, _)] = compare([plan], 6, 1, lambda: None)
    assert values(findings.wins_by_seat) == {"1": 0.5, "2": 0.5, "3": 0}
    assert values(findings.wins_by_order) == {"1": 0, "2": 0.5, "3": 0.5}
    assert values(findings.wins_by_bot) == {"sensible": 0.333333, "random": 0.666667}
    assert values(findings.scores_by_seat) == {"1": 5, "2": 5, "3": 0}
    assert values(findings.scores_by_bot) == {"sensible": 3.333333, "random": 3.333333}
    assert values(findings.endings) == {"LIMIT": 1}
    assert findings.limit_endings.value == findings.shared_wins.value == 1
    assert values(findings.figures["In a match"]) == {"turns": 1}
    # Creation, three joins, the start, one action and the close.
    assert values(findings.length)["events"] == 7


def test_the_seed_decides_the_result_and_the_number_of_workers_does_not():
    call = ["takeover", "--games", "12", "--bot-level", "sensible,random", "--json", "--workers"]
    three = subprocess.run([*COMMAND, *call, "3"], capture_output=True, text=True, check=True)
    assert (three.stdout, three.stderr) == (run(*call, 1), "")
    first, other = json.loads(three.stdout), json.loads(run(*call, 1, "--seed", 2))
    assert first["games"] == 12
    assert first["length"] != other["length"]


def test_a_comparison_plays_each_value_on_the_same_seeds():
    call = ["takeover", "--games", 4, "--workers", 1]
    lines = run(*call, "--compare", "jokers_per_deck=0,4", "--json").splitlines()
    none, four = map(json.loads, lines)
    assert none["config"]["jokers_per_deck"] == 0
    alone = json.loads(run(*call, "-o", "jokers_per_deck=4", "--json"))
    assert four.pop("differences") and none["differences"] == []
    assert four == alone | {"variant": "jokers_per_deck=4", "baseline": "jokers_per_deck=0"}
    table = run(*call, "--compare", "players=2,3")
    assert re.search(r"Wins, by seat +players=2 +players=3\n.*\n.*\n  3 +- +\d", table)


def test_a_comparison_leads_with_what_stands_out_in_every_format(install):
    class Loaded(Toy):
        def outcome(self, state):
            return rank("DONE", "Over.", dict.fromkeys(state.hands, 1), resigned=())

        def figures(self, state, facts, outcome):
            players, luck = len(state.hands), Chance.from_seed(str(state.hands))
            yield Figure("Real", "<large rate>", luck.below(10) < 8 * (players - 2))
            yield Figure("Real", "small mean", luck.below(30_000) + 10_000 * players)
            yield from (Figure("Noise", str(row), luck.below(2) == 1) for row in range(100))

    install(Loaded())
    call = ["toy", "--games", 40, "--bot-level", "random", "--compare", "players=2,3"]
    call += ["--workers", 1]
    _, three = map(json.loads, run(*call, "--json").splitlines())
    own = [row for row in three["differences"] if row["measure"] in ("Real", "Noise")]
    assert [row["label"] for row in own if row["stands_out"]] == ["<large rate>", "small mean"]
    assert any(row["low"] > 0 or row["high"] < 0 for row in own[2:])
    table = run(*call)
    leading = table[: table.index("\nWins, by seat")]
    assert re.search(r"Real: <large rate> +\+\d\d.\d pts +\[\+\d\d.\d, \+\d\d.\d\]", leading)
    assert leading.index("small mean") < leading.index("may be chance") < leading.index("Noise")
    assert leading.count("Noise") == 5
    rows = list(csv.DictReader(io.StringIO(run(*call, "--csv"))))
    assert [(row["measure"], float(row["value"])) for row in rows if row["baseline"]] == [
        (f"Difference: {row['measure']}", row["value"]) for row in three["differences"]
    ]
    assert rows[0]["stands_out"] == "True"


def test_the_page_of_a_comparison_leads_with_the_differences(hostile):
    page = run(*hostile, "--compare", "players=2,3", "--html")
    first = page.split("<section>")[1]
    assert "From players=2 to players=3" in first and "It takes 30 matches" in first
    assert "<img" in first and "<script" not in page


def test_a_saved_match_is_the_one_that_was_counted_and_it_verifies(tmp_path):
    call = ["takeover", "--games", 3, "--workers", 1, "--json", "--save-dir"]
    result = json.loads(run(*call, tmp_path / "all", "--save", "all"))
    logs = [read_archive(path.read_bytes()) for path in sorted((tmp_path / "all").iterdir())]
    assert [audit(log).passed for log in logs] == [True] * 3
    assert result["length"][0]["value"] == pytest.approx(sum(map(len, logs)) / 3)
    run(*call, tmp_path / "one", "--save", "longest")
    (path,) = (tmp_path / "one").iterdir()
    assert FoldedMatch.load(read_archive(path.read_bytes())).seq == max(map(len, logs))


def test_csv_keeps_text_from_running_as_a_formula_and_numbers_as_numbers(hostile):
    rows = list(csv.DictReader(io.StringIO(run(*hostile, "--csv"))))
    ours = {row["label"]: row["value"] for row in rows if row["measure"] == "'+<b>"}
    assert list(ours) == ["'=1+1", "' @SUM(A1)", "a;'-2", HOSTILE[3], "\\x1b[2J", "龍"]
    assert set(ours.values()) == {"-1.0"}


def test_the_table_and_json_send_no_controls_to_a_terminal(hostile):
    assert "  \\x1b[2J" in run(*hostile)
    figures = json.loads(line := run(*hostile, "--json"))["figures"]
    assert line.strip().isprintable()
    assert [estimate["label"] for estimate in figures["+<b>"]] == HOSTILE


def test_the_page_stands_alone_and_shows_text_as_text(hostile, tmp_path):
    assert run(*hostile, "--html", tmp_path / "page.html") == ""
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<script" not in page and "href" not in page and "&lt;script&gt;" in page
    charts = re.findall(r'src="data:image/svg\+xml;base64,([^"]+)"', page)
    assert len(charts) == page.count("src=") == page.count("<section>")
    assert HOSTILE[3] in ElementTree.fromstring(b64decode(charts[-1])).itertext()


def test_the_page_without_matplotlib_names_the_extra():
    script = "import sys; sys.modules['matplotlib'] = None; import tablefold.cli as c; c.main()"
    call = [sys.executable, "-c", script, "simulate", "takeover", "--html"]
    result = subprocess.run(call, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert "tablefold[charts]" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--players", 11], "players must be from 2 to 10"),
        (["--bot-level", "clever"], "sensible or random"),
        (["--players", 2, "--bot-level", "random,random,random"], "3 bots, but there are 2 seats"),
        (["--compare", "decks=1"], "KEY=A,B"),
        (["--compare", "decks=1,1"], "different values"),
        (["--compare", "decks=1,99"], "decks must be from 1 to 32"),
        (["--compare", "decks=1,2", "--compare", "players=2,3"], "once"),
        (["--compare", "players=2,3", "--players", 2], "either"),
        (["-o", "arbitration=reaction"], "not for a simulation"),
        (["--pin", "Barrage"], "only for Domination"),
        (["--json", "--csv"], "only one"),
        (["100"], "give --json, --csv or --html"),
        (["--save", 1001], "from 1 to 1000"),
    ],
)
def test_a_wrong_call_says_why(arguments, complaint):
    with pytest.raises(Exception, match=complaint) as error:
        run("takeover", *arguments)
    assert as_failure(error.value).exit_code == 2


def test_a_fault_in_the_game_names_the_match_and_the_cause(install):
    class Faulty(Toy):
        def bet(self, state, seat, amount, context):
            raise KeyError("pot")

    install(Faulty())
    with pytest.raises(Exception, match=r"Match 1 failed with KeyError\('pot'\)"):
        run("toy", "--workers", 1)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def long_run():
    """The command, in a process group as a terminal would have it, and its two workers."""
    call = [*COMMAND, "takeover", "--games", "20000", "--workers", "2"]
    with psutil.Popen(call, stderr=subprocess.PIPE, text=True, start_new_session=True) as parent:

        def workers():
            return [child for child in parent.children() if "spawn_main" in str(child.cmdline())]

        try:
            wait_until(lambda: len(workers()) == 2)
            family = parent.children()
            yield parent, workers()
            wait_until(lambda: all(map(is_gone, family)))
        finally:
            with suppress(ProcessLookupError):
                os.killpg(parent.pid, signal.SIGKILL)


def test_ctrl_c_is_quiet_and_leaves_no_workers():
    with long_run() as (parent, _):
        os.killpg(parent.pid, signal.SIGINT)
        assert (parent.communicate()[1], parent.returncode) == ("", 130)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_workers_do_not_outlive_a_killed_command_and_say_nothing(how):
    with long_run() as (parent, workers):
        wait_until(lambda: all(worker.num_threads() > 1 for worker in workers))
        parent.send_signal(how)
        wait_until(lambda: all(map(is_gone, workers)))
        assert parent.communicate()[1] == ""


def test_a_killed_worker_is_a_failure_and_not_a_hang():
    with long_run() as (parent, workers):
        workers[0].kill()
        assert parent.communicate()[1].startswith("error: A worker was killed.")
        assert parent.returncode == 1
