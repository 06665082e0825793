"""Stopping a match of bots for the one person in it, by the host's orders."""

import asyncio
from contextlib import suppress

from tablefold.api.v1 import match_pb2
from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.cli.config import tokens
from tablefold.client import AsyncClient, MatchStateError, TablefoldError

_LEAVING_SECONDS = 2


def is_against_bots(match: MatchInfo) -> bool:
    """Whether a pause would keep nobody else waiting."""
    is_on = match.status in (match_pb2.MATCH_STATUS_PLAYING, match_pb2.MATCH_STATUS_PAUSED)
    return is_on and sum(not each.bot for each in match.players) == 1 and not match.settings.rated


class Pause:
    def __init__(
        self, client: AsyncClient, match_id: str, host_token: str, *, is_temporary: bool
    ) -> None:
        self._client, self._match_id, self._host_token = client, match_id, host_token
        self._is_temporary = is_temporary
        self._in_order = asyncio.Lock()
        self.is_ours = False
        """Whether the table stops and starts this match."""

    async def take_charge(self) -> None:
        """If the others are all bots and this user is the host, wait for them to be ready."""
        if self._host_token:
            with suppress(TablefoldError):
                match = (await self._client.get_match(self._match_id, self._host_token)).match
                if is_against_bots(match):
                    await self._order(paused=True)
                    self.is_ours = True

    async def set(self, *, paused: bool) -> str:
        """What went wrong as a sentence, or else nothing."""
        try:
            if self.is_ours:
                await self._order(paused=paused)
        except TablefoldError as error:
            return error.message
        return ""

    async def leave(self) -> None:
        if not self._is_temporary:
            with suppress(TimeoutError):
                await asyncio.wait_for(self.set(paused=True), _LEAVING_SECONDS)

    async def lift(self) -> None:
        """End a pause that a table left behind, though not one that was the host's own order."""
        if self._host_token and tokens.is_left_paused(self._match_id):
            await self._order(paused=False)

    async def _order(self, *, paused: bool) -> None:
        order = self._client.pause_match if paused else self._client.resume_match
        # The match may be so already, or have ended.
        with suppress(MatchStateError):
            async with self._in_order:
                await order(self._match_id, self._host_token)
                if not self._is_temporary:
                    tokens.remember_pause(self._match_id, paused=paused)
