"""The part of a game site's backend that talks to Tablefold. docs/running-a-site.md explains it.

    python site_backend.py --server localhost:50051

`Site` is what a site's request handlers would call. Run as a program, it takes two users from
signing in to a rated result, a leaderboard and a rematch. It needs PyJWT, and the server's
TABLEFOLD_JWT_SECRET and TABLEFOLD_API_KEY.
"""

import argparse
import asyncio
import os
import random
import sys
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass

import jwt

from tablefold.api.v1.match_pb2 import MATCH_STATUS_CLOSED
from tablefold.api.v1.players_pb2 import MyMatch, PlayerRating
from tablefold.api.v1.result_pb2 import MatchResult
from tablefold.client import DEFAULT_ADDRESS, AsyncClient, TablefoldError

ISSUER, AUDIENCE = "my-site", "tablefold"
TOKEN_SECONDS = 600
GAME = "domination"


@dataclass(frozen=True)
class User:
    """Somebody whom the site's own login has let in. Other players will see both fields."""

    id: str
    name: str


@dataclass(frozen=True)
class Site:
    server: str
    jwt_secret: str
    api_key: str

    def token_for(self, user: User) -> str:
        """What the user's page sends as `tablefold-player-token`. It asks again when it expires."""
        claims = {"iss": ISSUER, "aud": AUDIENCE, "sub": user.id, "name": user.name}
        return jwt.encode(claims | {"exp": int(time.time()) + TOKEN_SECONDS}, self.jwt_secret)

    def _client(self, user: User | None = None) -> AsyncClient:
        token = (lambda: self.token_for(user)) if user else ""
        return AsyncClient(self.server, api_key=self.api_key, player_token=token)

    async def quick_match(self, user: User) -> str:
        """The id of the user's new match. Cancel it if they stop waiting."""
        async with self._client(user) as client:
            return (await client.players.queue(GAME)).match.match_id

    async def my_games(self, user: User, *, closed: bool = False) -> list[MyMatch]:
        async with self._client(user) as client:
            return [mine async for mine in client.players.list_my_matches(closed=closed)]

    async def notices(self, user: User) -> AsyncGenerator[MyMatch]:
        """A match whenever it waits for the user, and when it closes."""
        async with (
            self._client(user) as client,
            aclosing(client.players.watch_my_matches()) as frames,
        ):
            async for frame in frames:
                for mine in frame.matches:
                    if mine.your_turn or mine.match.status == MATCH_STATUS_CLOSED:
                        yield mine

    async def rematch(self, user: User, match_id: str) -> str:
        async with self._client(user) as client:
            return (await client.players.agree_to_rematch(match_id)).match.match_id

    async def results(self, cursor: str = "") -> AsyncGenerator[MatchResult]:
        """Store each one's `results_cursor` with what you make of it, and start from that."""
        async with self._client() as client, aclosing(client.watch_results(cursor)) as frames:
            async for frame in frames:
                for result in frame.results:
                    yield result

    async def leaderboard(self) -> list[PlayerRating]:
        async with self._client() as client:
            return [rating async for rating in client.players.list_ratings(GAME)]


async def visit(site: Site, user: User, have_moved: set[User], gives_way_to: User | None) -> str:
    """A user finds a match and answers each notice, or resigns once `gives_way_to` has moved."""
    match_id = await site.quick_match(user)
    # This is the page's part: it has the user's token, and neither the API key nor a seat's token.
    page = AsyncClient(site.server, player_token=site.token_for(user))
    async with page, aclosing(site.notices(user)) as notices:
        async for mine in notices:
            if mine.match.match_id != match_id:
                continue
            if not mine.your_turn:
                break
            print(f"To {user.name}: it is your turn.")
            have_moved.add(user)
            async with await page.subscribe(match_id) as seat:
                update = await seat.receive()
                if gives_way_to in have_moved:
                    await seat.resign()
                elif update and update.legal_actions.actions:
                    await seat.act(random.choice(update.legal_actions.actions))
    return match_id


async def show_around(site: Site) -> None:
    ann, bo = User("user-1", "Ann"), User("user-2", "Bo")
    have_moved: set[User] = set()
    visits = visit(site, ann, have_moved, None), visit(site, bo, have_moved, ann)
    match_id, _ = await asyncio.gather(*visits)
    # Ratings change in the step that stores the result.
    async with aclosing(site.results()) as results:
        async for result in results:
            if result.match.match_id == match_id:
                print(f"Result: {result.match.outcome.text}")
                break
    for each in await site.leaderboard():
        print(f"{each.rank}. {each.name} {each.rating:.1f}")
    for user in (ann, bo):
        await site.rematch(user, match_id)
    for mine in await site.my_games(ann):
        print(f"Ann has seat {mine.seat} in {mine.match.match_id}.")


def main() -> None:
    parser = argparse.ArgumentParser(description="Take two users through a rated match.")
    parser.add_argument("--server", default=os.environ.get("TABLEFOLD_SERVER", DEFAULT_ADDRESS))
    server = parser.parse_args().server
    if not (secret := os.environ.get("TABLEFOLD_JWT_SECRET")):
        sys.exit("error: set TABLEFOLD_JWT_SECRET to the secret that the server has.")
    try:
        asyncio.run(show_around(Site(server, secret, os.environ.get("TABLEFOLD_API_KEY", ""))))
    except (TablefoldError, ValueError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
