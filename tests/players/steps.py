"""Seating signed-in players, and asking after their matches and ratings."""

from tablefold.api.v1 import lobby_pb2, players_pb2
from tests.support.login import signed_in


async def seated(wire, *player_ids, game="takeover", **settings):
    table = await wire.create(game, **{"players": len(player_ids)} | settings)
    for player_id in player_ids:
        await wire.join(table, signed_in(player_id))
    return table


async def leave(wire, match_id, metadata):
    await wire.lobby.LeaveMatch(lobby_pb2.LeaveMatchRequest(match_id=match_id), metadata=metadata)


async def won_by(wire, winner, loser, **settings):
    """A closed match, if the server has no grace."""
    table = await seated(wire, winner, loser, game="domination", **settings)
    await leave(wire, table.id, signed_in(loser))
    return table


async def my_matches(wire, metadata, **fields):
    request, matches = players_pb2.ListMyMatchesRequest(**fields), []
    while True:
        page = await wire.players.ListMyMatches(request, metadata=metadata)
        matches += page.matches
        if not page.next_page_token:
            return matches
        request.page_token = page.next_page_token


async def leaderboard(wire, game="domination", **fields):
    request, ratings = players_pb2.ListRatingsRequest(game=game, **fields), []
    while True:
        page = await wire.players.ListRatings(request)
        ratings += page.ratings
        if not page.next_page_token:
            return ratings
        request.page_token = page.next_page_token


async def queued(wire, metadata, game="domination", **fields):
    """The call, once its ticket is waiting."""
    call = wire.players.Queue(players_pb2.QueueRequest(game=game, **fields), metadata=metadata)
    assert (await call.read()).waiting
    return call


async def last_word(call):
    while (word := await call.read()).waiting:
        pass
    return word
