"""Short runs of the harness."""

import asyncio

import psycopg
import pytest

from tablefold.api.v1 import match_pb2
from tablefold.service.store.layout import id_in, log_key
from tests.harness.archive_checks import archive_problems
from tests.harness.archive_trial import archive_trial
from tests.harness.consumer_process import Consumer
from tests.harness.faults import deployment
from tests.harness.slaps import far_wins, races
from tests.harness.trial import trial


async def test_nothing_is_lost_or_doubled_through_every_kind_of_fault(tmp_path):
    async with deployment(tmp_path) as deployed:
        with Consumer(tmp_path, "killed", deployed.addresses) as consumer:
            verdict = await archive_trial(deployed, consumer, seed=1, actions=500, faults=11)
            assert verdict.problems == []
            assert len(deployed.inflicted) == 11 and verdict.acknowledged >= 500
            assert consumer.kills and verdict.deleted

            # The checks can fail. This is no test of its own, as it needs such a run.
            expected = spoil(deployed, verdict, consumer)
            problems = await archive_problems(deployed, verdict.kept, verdict.deleted, consumer)
            assert expected - set(problems) == set()


def spoil(deployed, verdict, consumer):
    """Does what a faulty server or consumer might, and gives the problems that must be found."""
    longer, *others = verdict.kept
    with deployed.redis.client() as client:
        client.xadd(log_key(longer), {"e": b"one more event", "m": bytes(16)})
        client.delete(log_key(longer))
    with psycopg.connect(deployed.database_url) as database:
        [lost] = database.execute(
            "DELETE FROM tablefold_results WHERE number = 1 RETURNING listing"
        ).fetchone()
    consumer.execute("INSERT INTO counted SELECT * FROM counted")
    undeleted = next(each for each in others if each != id_in(lost))
    verdict.kept.remove(undeleted)
    verdict.deleted.append(undeleted)
    return {
        f"the export of {longer} is not what Redis held",
        "the results' numbers have a gap",
        f"{id_in(lost)} has 0 results",
        "the killed consumer didn't count each result once, in order",
        f"{undeleted} was deleted, but a server knows it",
        f"{undeleted} was deleted, but is in the table of pages",
        "the matches that are listed are not those that were kept",
    }


async def test_the_harness_fails_without_the_head_check(tmp_path, monkeypatch, pytestconfig):
    monkeypatch.chdir(pytestconfig.rootpath)
    async with deployment(tmp_path, head_check=False) as deployed:
        verdict = await trial(
            deployed.addresses,
            lambda _: asyncio.sleep(0),
            seed=1,
            actions=2000,
            faults=0,
            patience_seconds=10,
        )
    # Two events get one number. Whether both were moves, and so acknowledged, is up to the timing.
    signs = ("two moves were acknowledged as event", "stands in its place")
    assert any(sign in problem for sign in signs for problem in verdict.problems)


async def test_racers_on_three_servers_have_one_winner(start_server):
    assert sum(await races([start_server().address for _ in range(3)], 100)) == 100


@pytest.mark.parametrize(
    ("arbitration", "wins"),
    [(match_pb2.ARBITRATION_REACTION, 1), (match_pb2.ARBITRATION_ARRIVAL, 0)],
)
async def test_a_far_but_quick_player_wins_only_by_reaction(server, arbitration, wins):
    # Gaps this wide leave the order to the arbitration, not to how busy the machine is.
    gaps = {"round_trip": 0.8, "sooner": 0.4, "max_lag_seconds": 1}
    assert await far_wins(server.address, 1, arbitration=arbitration, **gaps) == wins
