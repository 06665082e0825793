"""Makes one stream of a player's matches out of the server's, each of which starts afresh."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from tablefold.api.v1.lobby_pb2 import GetMatchRequest
from tablefold.api.v1.match_pb2 import MATCH_STATUS_CLOSED, MatchInfo
from tablefold.api.v1.players_pb2 import MyMatch, WatchMyMatchesRequest, WatchMyMatchesResponse
from tablefold.client.errors import AccessError, NotFoundError
from tablefold.client.transport import Transport


async def follow_my_matches(transport: Transport) -> AsyncGenerator[WatchMyMatchesResponse, None]:
    in_progress: dict[str, object] = {}
    unconfirmed: set[str] = set()
    frames = transport.endless(
        lambda to: to.players.WatchMyMatches,
        WatchMyMatchesRequest(),
        on_break=lambda: unconfirmed.update(in_progress),
    )
    async with aclosing(frames):
        async for frame in frames:
            unconfirmed.difference_update(mine.match.match_id for mine in frame.matches)
            # A new stream says nothing of the matches that ended before it opened.
            while frame.caught_up and unconfirmed:
                frame.matches.append(await _fate_of(transport, unconfirmed.pop()))
            news = []
            for mine in frame.matches:
                match_id, gist = mine.match.match_id, _gist_of(mine)
                if in_progress.pop(match_id, None) != gist:
                    news.append(mine)
                if mine.seat and mine.match.status != MATCH_STATUS_CLOSED:
                    in_progress[match_id] = gist
            yield WatchMyMatchesResponse(matches=news, caught_up=frame.caught_up)


def _gist_of(mine: MyMatch) -> object:
    """What the server reports a change of."""
    asked = [(p.kind, p.opened_seq) for p in mine.prompts if p.seat == mine.seat and not p.optional]
    return mine.seat, mine.match.status, list(mine.match.players), asked


async def _fate_of(transport: Transport, match_id: str) -> MyMatch:
    gone = MyMatch(match=MatchInfo(match_id=match_id))
    try:
        found = await transport.call(
            lambda to: to.lobby.GetMatch, GetMatchRequest(match_id=match_id)
        )
    except (NotFoundError, AccessError):
        return gone
    found.match.ClearField("config")
    return MyMatch(match=found.match, seat=found.seat) if found.seat else gone
