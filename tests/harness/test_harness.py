"""Short runs of the harness."""

import asyncio

import pytest

from tablefold.api.v1 import match_pb2
from tests.harness.faults import deployment
from tests.harness.slaps import far_wins, races
from tests.harness.trial import trial


async def test_no_move_is_lost_or_doubled_through_every_kind_of_fault(tmp_path):
    async with deployment(tmp_path) as deployed:
        verdict = await trial(deployed.addresses, deployed.inflict, seed=1, actions=500, faults=8)
    assert verdict.problems == []
    assert len(deployed.inflicted) == 8 and verdict.acknowledged >= 500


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
