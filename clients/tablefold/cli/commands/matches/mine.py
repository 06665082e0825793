"""The matches of the player who is signed in, or of this user's guests."""

import asyncio
from collections.abc import Mapping
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.players_pb2 import MyMatch
from tablefold.cli.config import guests
from tablefold.cli.config.connection import connect_async
from tablefold.cli.config.match_filters import passes
from tablefold.cli.failure import Failure
from tablefold.cli.terminal.drawing import names_of
from tablefold.cli.terminal.output import note, say, say_columns, say_json, to_dict
from tablefold.cli.terminal.reports import local_time, status_of
from tablefold.engine import listed

_HEADINGS = ("MATCH", "GAME", "CREATED", "SEAT", "PLAYERS", "NOW")
_NOBODY = "You are not signed in at this server. Give --player-token, or be a guest with `queue`."


@dataclass(frozen=True)
class Mine:
    server: str | None
    player_token: str | None
    filters: Mapping[str, Any]
    as_json: bool

    async def show(self, limit: int | None) -> None:
        found = [each for token in await self._tokens() for each in await self._of(token, limit)]
        found = sorted(found, key=lambda mine: -mine.match.created_micros)[:limit]
        if self.as_json:
            for mine in found:
                _say_json(mine)
        elif found:
            say_columns([_HEADINGS, *map(_row, found)])
        else:
            note("No matches.")

    async def follow(self) -> None:
        async with asyncio.TaskGroup() as group:
            for token in await self._tokens():
                group.create_task(self._follow(token))

    async def _tokens(self) -> tuple[str, ...]:
        if self.player_token:
            return (self.player_token,)
        known = guests.known(self.server)
        welcome = [each.token for each in known if await guests.is_welcome(self.server, each)]
        if not welcome:
            raise Failure(_NOBODY)
        return tuple(welcome)

    async def _of(self, token: str, limit: int | None) -> tuple[MyMatch, ...]:
        found, closed = [], self.filters["status"] == match_pb2.MATCH_STATUS_CLOSED
        async with (
            connect_async(self.server, player_token=token) as client,
            aclosing(client.players.list_my_matches(closed=closed)) as matches,
        ):
            async for mine in matches:
                if passes(mine.match, self.filters):
                    found.append(mine)
                if len(found) == limit:
                    break
        return tuple(found)

    async def _follow(self, token: str) -> None:
        shown = set()
        async with (
            connect_async(self.server, player_token=token) as client,
            aclosing(client.players.watch_my_matches()) as frames,
        ):
            async for frame in frames:
                for mine in frame.matches:
                    # A match that is gone has only its id, which no filter would pass.
                    match_id = mine.match.match_id
                    if passes(mine.match, self.filters) if mine.seat else match_id in shown:
                        shown.add(match_id)
                        self._tell(mine)

    def _tell(self, mine: MyMatch) -> None:
        if self.as_json:
            _say_json(mine)
        elif mine.seat:
            match_id, game, _, seat, players, now = _row(mine)
            say(f"{match_id}  {game}  seat {seat}  {players}  {now}")
        else:
            say(f"{mine.match.match_id}  you no longer have a seat")


def _say_json(mine: MyMatch) -> None:
    say_json({"match_id": mine.match.match_id} | to_dict(mine))


def _row(mine: MyMatch) -> tuple[str, ...]:
    match = mine.match
    players = ", ".join(player.name for player in match.players)
    created = local_time(match.created_micros)
    return match.match_id, match.game, created, str(mine.seat), players, _now(mine)


def _now(mine: MyMatch) -> str:
    match = mine.match
    if match.HasField("outcome"):
        ranks = {each.seat: each.rank for each in match.outcome.standings}
        place = f"rank {ranks[mine.seat]} of {len(ranks)}" if mine.seat in ranks else "no ranks"
        return f"{status_of(match)}, {place}"
    if mine.your_turn:
        return "YOUR TURN"
    names = names_of(match)
    awaited = {
        each.seat: names[each.seat] for each in mine.prompts if each.seat and not each.optional
    }
    if awaited and match.status == match_pb2.MATCH_STATUS_PLAYING:
        return f"waiting for {listed(awaited.values())}"
    return status_of(match)
