"""A short run of the queue's trial."""

from tablefold.api.v1.match_pb2 import MATCH_STATUS_PLAYING, MatchInfo
from tests.harness.tickets import problems_in, ticket_trial


async def test_each_player_ends_in_one_match_or_none(tmp_path):
    verdict = await ticket_trial(tmp_path, tickets=300, kills=3, seed=1, patience_seconds=5)
    assert verdict.problems == []
    assert verdict.seated and verdict.withdrawn


def test_the_trial_notices_a_second_match_a_false_withdrawal_and_an_empty_seat():
    def match(match_id, *names):
        players = [{"seat": seat, "player_id": name} for seat, name in enumerate(names, 1)]
        settings, status = {"players": 2}, MATCH_STATUS_PLAYING
        return MatchInfo(match_id=match_id, settings=settings, status=status, players=players)

    told = {"ann": ("m", 1), "bo": ("m", 2), "cy": ("", 0)}
    assert problems_in(told, [match("m", "ann", "bo")]) == []
    assert len(problems_in(told, [match("m", "ann", "bo"), match("n", "ann", "cy")])) == 2
    assert len(problems_in(told, [match("m", "ann")])) == 2
