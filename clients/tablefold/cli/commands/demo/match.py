"""A whole match, from a server's start to the audit of its log."""

import asyncio
import secrets
from pathlib import Path

from google.protobuf.message import Message

from tablefold.api.v1.match_pb2 import Cursor, MatchSettings
from tablefold.bots import sensible_bot
from tablefold.cli.failure import Failure
from tablefold.cli.files import check_destination, write_whole
from tablefold.cli.runtime.bot_seats import BotSeats
from tablefold.cli.runtime.own_server import own_server
from tablefold.cli.terminal.drawing import needs_layout
from tablefold.cli.terminal.output import note, say
from tablefold.cli.terminal.spectating import open_screen, say_result
from tablefold.client import AsyncClient, AsyncSubscription
from tablefold.engine import AnyGame, audit, read_archive

# The demo's bots have all had their say by then.
_GRACE_SECONDS = 0.25


async def demonstrate(
    game: AnyGame,
    config: Message,
    settings: MatchSettings,
    seed: int | None,
    reaction_seconds: float | None,
    export: Path | None,
) -> None:
    if export is not None:
        check_destination(export)
    # Nobody is there to invite the bots or to give the word.
    settings.invitation_only = settings.host_starts = False
    async with own_server(grace_seconds=_GRACE_SECONDS) as client:
        created = await client.create_match(game.id, config=config, settings=settings, seed=seed)
        match_id = created.match.match_id
        watcher = await client.subscribe(
            match_id,
            created.host_token,
            after=Cursor(),
            with_layout=needs_layout(created.match.game),
        )
        bot_seed = secrets.randbits(64) if seed is None else seed
        bots = BotSeats(client, sensible_bot(game.id), reaction_seconds, bot_seed)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(_seat(client, bots, match_id, created.match.settings.players))
            await _show(watcher)
        archive = await client.export_match(match_id, created.host_token)
    say_result(watcher.match)
    if export is not None:
        write_whole(export, archive)
        note(f"Saved the match. Look into it with: tablefold replay browse {export}")
    report = audit(read_archive(archive), [watcher.cursor])
    if not report.passed:
        raise Failure(f"The log fails its audit at event {report.bad_seq}: {report.problem}.")
    say(f"Verified {report.events} events: every shuffle, die and move follows from the log.")


async def _seat(client: AsyncClient, bots: BotSeats, match_id: str, players: int) -> None:
    joined = [await client.join_match(match_id, f"Bot {n}") for n in range(1, players + 1)]
    await bots.play(match_id, [each.token for each in joined])


async def _show(watcher: AsyncSubscription) -> None:
    with open_screen() as screen:
        async for update in watcher:
            screen.tell(update.event)
            screen.redraw(watcher)
