"""What must be true of the verified players' ratings, and of their own lists of matches."""

from collections import defaultdict

from tablefold.api.v1 import match_pb2
from tablefold.service.archive.rating_fold import rate
from tests.harness.matches import OPTIONS
from tests.harness.witnesses import patient_client
from tests.support.login import token_of


def rated_in(results, asked_rating):
    """The matches that must count, going by how the harness seated them."""
    infos = (result.match for result in results)
    return [info for info in infos if info.match_id in asked_rating and info.outcome.standings]


async def rating_problems(addresses, rated):
    """Each rated match must have moved its players' ratings once, in the order of the results."""
    strengths, listed = {}, {}
    problems = [f"{info.match_id} was not rated" for info in rated if not rate(strengths, info)]
    async with patient_client(addresses) as client:
        for game in OPTIONS:
            async for each in client.players.list_ratings(game):
                listed[game, each.player_id] = each.mean, each.deviation, each.matches, each.firsts
    expected = {key: (s.mean, s.deviation, s.matches, s.firsts) for key, s in strengths.items()}
    return problems + [
        f"the rating of {key[1]} is not what the results give"
        for key in expected | listed
        if expected.get(key) != listed.get(key)
    ]


async def own_list_problems(addresses, results, kept):
    seats, problems = defaultdict(list), []
    for info in (result.match for result in results):
        for player in info.players:
            if player.identity == match_pb2.IDENTITY_VERIFIED:
                seats[player.player_id] += [(info.match_id, player.seat)] * (info.match_id in kept)
    for player_id, expected in seats.items():
        async with patient_client(addresses, player_token=token_of(player_id)) as client:
            closed = client.players.list_my_matches(closed=True)
            listed = [(mine.match.match_id, mine.seat) async for mine in closed]
        if sorted(listed) != sorted(expected):
            problems.append(f"the matches of {player_id} are not those that they played")
    return problems
