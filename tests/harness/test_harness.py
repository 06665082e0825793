"""Short runs of the harness."""

import asyncio

import psycopg
import pytest

from tablefold.api.v1 import match_pb2
from tablefold.service.store.layout import id_in, log_key
from tests.harness.archive_trial import ArchiveTrial
from tests.harness.consumer_process import Consumer
from tests.harness.faults import deployment
from tests.harness.match_checks import MatchCheck
from tests.harness.slaps import far_wins, races
from tests.harness.trial import trial


async def test_nothing_is_lost_or_doubled_through_every_kind_of_fault(tmp_path):
    async with deployment(tmp_path) as deployed:
        with Consumer(tmp_path, "killed", deployed.site.addresses) as consumer:
            run = ArchiveTrial(deployed, consumer)
            await run.play(seed=1, actions=500, faults=len(deployed.faults))
            await run.check()
            verdict = run.verdict
            assert verdict.problems == []
            assert deployed.inflicted.keys() == deployed.faults.keys()
            assert verdict.acknowledged >= 500 and verdict.checked == verdict.matches
            # So short a run may have only one outage.
            assert run.unused in ([], ["running banks that met an outage"])

            # The checks can fail. These are no tests of their own, as they need such a run.
            assert_that_false_testimony_is_noticed(run)
            expected = spoil(deployed, run, consumer)
            await run.check()
            assert [each for each in expected if each not in "\n".join(verdict.problems)] == []


def assert_that_false_testimony_is_noticed(run):
    def worth(played):
        return bool(played.testimonies[1].accepted), any(played.testimonies[1].banks)

    played = max(map(run.evidence.played, run.ended), key=worth)
    told = played.testimonies[1]
    told.events.insert(1, told.events[0])
    told.banks[-1][0] += 1
    seq, _, request_id, _ = told.accepted.pop()
    told.turned_down[request_id] = b""
    told.resent.discard(request_id)
    told.player_id = "another"
    check = MatchCheck(played)
    check.against_log(run.evidence.held(played.id))
    assert set(check.problems) == {
        f"seat {told.seat} saw a different history, from event 2",
        f"seat {told.seat} was told of other banks at event {len(told.banks)}",
        f"a move of seat {told.seat} was lost, or applied twice: [{seq}]",
        "its players are not in the seats that they were told of",
    }


def spoil(deployed, run, consumer):
    """Does what a faulty server or consumer might, and gives the problems that must be found."""
    with psycopg.connect(deployed.database_url) as database:
        [lost] = database.execute(
            "DELETE FROM tablefold_results WHERE number = 1 RETURNING listing"
        ).fetchone()
        [rated] = database.execute(
            "UPDATE tablefold_ratings SET matches = matches + 1 RETURNING player_id"
        ).fetchone()
    longer, undeleted, *_ = run.kept - {id_in(lost)}
    with deployed.redis.client() as client:
        client.xadd(log_key(longer), {"e": b"one more event", "m": bytes(16)})
        client.delete(log_key(longer))
    consumer.execute("INSERT INTO counted SELECT * FROM counted")
    untold = set(run.ended) - {longer, undeleted}
    run.ended = [longer, undeleted]
    run.deleted = {undeleted}
    return [
        f"{longer}: its export is not what Redis held",
        "the results' numbers have a gap",
        f"{id_in(lost)} has 0 results",
        f"no client was told of {untold.pop()}",
        "the killed consumer didn't count each result once, in order",
        f"{undeleted} was deleted, but a server knows it",
        f"{undeleted} was deleted, but is in the table of pages",
        "the matches that are listed are not those that were kept",
        f"the rating of {rated.decode()} is not what the results give",
        "are not those that they played",
    ]


async def test_the_harness_fails_without_the_head_check(tmp_path, monkeypatch, pytestconfig):
    monkeypatch.chdir(pytestconfig.rootpath)
    async with deployment(tmp_path, head_check=False) as deployed:
        verdict = await trial(
            deployed.site.addresses,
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
