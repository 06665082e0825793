"""Taking seats in a match, and playing them."""

import asyncio
import secrets
from collections.abc import Sequence
from contextlib import suppress

from tablefold.api.v1 import errors_pb2, match_pb2
from tablefold.api.v1.lobby_pb2 import JoinMatchResponse
from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.bots import RandomBot, sensible_bot
from tablefold.cli.failure import Failure
from tablefold.cli.runtime.bot_seats import BotSeats
from tablefold.cli.terminal.output import note
from tablefold.cli.terminal.spectating import say_result
from tablefold.client import AccessError, AsyncClient, TablefoldError
from tablefold.engine import counted

_LEAVE_SECONDS = 2


async def run_bots(
    client: AsyncClient,
    match_id: str,
    *,
    invitations: Sequence[str],
    token: str,
    name: str,
    at_random: bool,
    reaction_seconds: float | None,
    seed: int | None,
) -> None:
    """Play the seat of `token`, or else a new seat for each invitation, which may be empty."""
    async with client:
        found = await client.get_match(match_id, token)
        if token and not found.seat:
            raise Failure("That token has no seat. Leave it out, and the bot takes a free one.")
        bot = RandomBot() if at_random else sensible_bot(found.match.game)
        await client.load_types()
        seed = secrets.randbits(64) if seed is None else seed
        joined: list[str] = []
        try:
            if not token:
                await _join(client, found.match, invitations, name, joined)
            # Each seat plays for itself, so that they race as strangers would.
            async with asyncio.TaskGroup() as tasks:
                seats = [
                    tasks.create_task(
                        _play(BotSeats(client, bot, reaction_seconds, seed), match_id, each)
                    )
                    for each in joined or [token]
                ]
        except BaseException:
            await _leave_lobby(client, match_id, joined)
            raise
        if not (last := next(filter(None, (seat.result() for seat in seats)), "")):
            raise Failure("The host has taken away every seat of this bot's.")
        say_result((await client.get_match(match_id, last)).match)


async def _join(
    client: AsyncClient, match: MatchInfo, invitations: Sequence[str], name: str, joined: list[str]
) -> None:
    free = match.settings.players - len(match.players)
    if match.status == match_pb2.MATCH_STATUS_LOBBY and 0 < free < len(invitations):
        raise Failure(f"The match has only {counted(free, 'free seat')}, not {len(invitations)}.")
    for number, code in enumerate(invitations, 1):
        if name or code:
            shown = f"{name} {number}" if name and len(invitations) > 1 else name
            seat = await client.join_match(match.match_id, shown, invitation_code=code)
        else:
            seat = await _join_as_numbered_bot(client, match)
        joined.append(seat.token)
        match = seat.match
        note(f"Took seat {seat.seat}.")


async def _join_as_numbered_bot(client: AsyncClient, match: MatchInfo) -> JoinMatchResponse:
    """Its name has its seat's number, so it asks for one seat after another."""
    taken = {player.seat for player in match.players}
    for seat in sorted(set(range(1, match.settings.players + 1)) - taken):
        try:
            return await client.join_match(match.match_id, f"Bot {seat}", seat=seat)
        except TablefoldError as error:
            if error.reason != errors_pb2.ERROR_REASON_SEAT_TAKEN:
                raise
    return await client.join_match(match.match_id, "Bot")


async def _play(bots: BotSeats, match_id: str, token: str) -> str:
    """Gives the token back, unless the host took its seat away."""
    try:
        await bots.play(match_id, [token])
    except AccessError as error:
        if error.reason != errors_pb2.ERROR_REASON_TOKEN_INVALID:
            raise
        note("A bot has lost its seat.")
        return ""
    return token


async def _leave_lobby(client: AsyncClient, match_id: str, tokens: Sequence[str]) -> None:
    """Free seats that nobody would play. In play that would resign them, which is not for us."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_LEAVE_SECONDS):
            for token in tokens:
                with suppress(TablefoldError):
                    found = await client.get_match(match_id, token)
                    if found.match.status == match_pb2.MATCH_STATUS_LOBBY:
                        await client.leave_match(match_id, token)
