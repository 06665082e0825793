"""The isolation suite runs, and counts rightly. Its times are not judged here."""

import json
import subprocess
import sys
from pathlib import Path

# What a round asks for at a hundredth of each load, and whether that is refused.
ROUNDS = {
    "empty_moves": {"moves": (5000, True)},
    "empty_bots": {"requests": (1, True)},
    "cold_matches": {"matches": (3, False)},
    "bot_matches": {"matches": (1, False)},
    "seat_subscriptions": {"subscriptions": (100, False), "talks": (100, False)},
    "readers": {"readers": (1, False)},
    "spectators": {"subscriptions": (100, False), "talks": (100, False)},
    "claims": {"claims": (2, False)},
}


def test_every_load_runs_beside_the_quiet_match_and_accounts_for_its_work():
    command = [sys.executable, "-m", "tests.bench", "--only", "isolation", "--json"]
    command += ["--scale", "0.01", "--seconds", "0.01"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    runs = {run["load"]: run for run in json.loads(done.stdout)["isolation"]}
    assert runs.keys() == ROUNDS.keys()
    for load, run in runs.items():
        counted = {
            unit: (tally["asked"], tally["done"], sum(tally["refused"].values()))
            for unit, tally in run["work"].items()
        }
        assert counted == {
            unit: (asked, 0, asked) if is_refused else (asked, asked, 0)
            for unit, (asked, is_refused) in ROUNDS[load].items()
        }, load
        assert (run["rounds"], run["quiet_errors"]) == (1, {}), load
        assert run["verdict"]["moves"] == run["spectator"]["moves"] > 0, load
    assert runs["claims"]["counts"] == {"queued": 2}
