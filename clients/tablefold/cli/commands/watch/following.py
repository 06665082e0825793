"""Printing the events of one match, or of all, for people or for programs."""

from collections.abc import AsyncGenerator
from contextlib import aclosing, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from google.protobuf.message import Message

from tablefold._input.complaints import warn
from tablefold.api.v1.event_pb2 import Event
from tablefold.api.v1.match_pb2 import Cursor
from tablefold.api.v1.play_pb2 import MatchEvent, Partition, WatchMatchesResponse
from tablefold.cli.config import tokens
from tablefold.cli.config.checkpoints import Checkpoint, scope_of
from tablefold.cli.failure import WrongCall
from tablefold.cli.terminal.drawing import needs_layout
from tablefold.cli.terminal.output import say, say_json, to_dict
from tablefold.cli.terminal.reports import label_list
from tablefold.cli.terminal.spectating import open_screen, say_result
from tablefold.client import AccessError, AsyncClient, CursorError


@dataclass(frozen=True)
class Watching:
    """What both kinds of watch are asked."""

    client: AsyncClient
    as_json: bool
    follow: bool
    checkpoint: Path | None
    kinds: frozenset[int]
    seats: frozenset[int]

    def wants(self, event: Event) -> bool:
        is_of_kind = not self.kinds or event.kind in self.kinds
        return is_of_kind and (not self.seats or event.seat in self.seats)

    async def as_dict(self, message: Message) -> dict[str, Any]:
        try:
            return to_dict(message, self.client.descriptor_pool)
        except TypeError:
            # A type that we lack. The server may even have gained a game since we last asked.
            await self.client.load_types()
            return to_dict(message, self.client.descriptor_pool)


async def watch_match(how: Watching, match_id: str, token: str, after_seq: int | None) -> None:
    """With no `after_seq`, it starts from now."""
    checkpoint = Checkpoint(how.checkpoint, match_id)
    async with how.client:
        try:
            token = token or await _token_for(how, match_id)
            if highest := max(how.seats, default=0):
                players = (await how.client.get_match(match_id, token)).match.settings.players
                if highest > players:
                    raise WrongCall(f"This match has no seat {highest}: it has 1 to {players}.")
            await _follow(how, match_id, token, checkpoint, after_seq)
        except CursorError as error:
            raise checkpoint.explain(error) from None


async def _token_for(how: Watching, match_id: str) -> str:
    """A seat's token would show its hand, so it is used only where nothing else will do."""
    if token := tokens.recall(match_id, "host", "spectator"):
        return token
    if seat_token := tokens.recall(match_id, "seat"):
        try:
            await how.client.get_view(match_id)
        except AccessError:
            return seat_token
    return ""


async def _follow(
    how: Watching, match_id: str, token: str, checkpoint: Checkpoint, after_seq: int | None
) -> None:
    client, after = how.client, checkpoint.cursor
    if after is None and after_seq == 0:
        after = Cursor()
    elif after is None and after_seq:
        after = (await client.get_view(match_id, token, seq=after_seq)).cursor
    with nullcontext() if how.as_json else open_screen() as screen:
        draws = screen is not None and screen.draws
        with_layout = draws and needs_layout((await client.get_match(match_id, token)).match.game)
        if draws:
            await client.load_types()
        watcher = await client.subscribe(
            match_id,
            token,
            after=after,
            with_view=draws,
            with_legal_actions=False,
            with_layout=with_layout,
        )
        async for update in watcher:
            if update.HasField("event") and how.wants(update.event):
                if screen is None:
                    say_json(await how.as_dict(update.event))
                else:
                    screen.tell(update.event)
            checkpoint.keep(update.cursor)
            if screen is not None:
                screen.redraw(watcher)
            if watcher.caught_up and not how.follow:
                break
    if not how.as_json:
        say_result(watcher.match)


async def watch_all(how: Watching, partition: Partition | None, **options: Any) -> None:
    """The options are those of `watch_matches`."""
    checkpoint = Checkpoint(how.checkpoint, scope=scope_of(partition))
    frames = how.client.watch_matches(checkpoint.feed_cursor, partition=partition, **options)
    async with how.client, aclosing(frames):
        try:
            await _follow_feed(how, frames, checkpoint)
        except CursorError as error:
            raise checkpoint.explain(error) from None


async def _follow_feed(
    how: Watching, frames: AsyncGenerator[WatchMatchesResponse, None], checkpoint: Checkpoint
) -> None:
    async for frame in frames:
        for gap in frame.gaps:
            events = f"events {gap.after_seq + 1} to {gap.through_seq}"
            warn(f"{events} of match {gap.match_id} are missing. {gap.error.message}")
        items = [item for item in frame.events if how.wants(item.event)]
        # A signal stops this only at an await, so there is none between a line and its cursor.
        lines = [await how.as_dict(item) if how.as_json else {} for item in items]
        for item, line in zip(items, lines, strict=True):
            if how.as_json:
                say_json(line.pop("event") | line)
            else:
                say(_in_words(item))
            if item.feed_cursor:
                checkpoint.keep_feed(item.feed_cursor)
        checkpoint.keep_feed(frame.feed_cursor)
        if frame.caught_up and not how.follow:
            return


def _in_words(item: MatchEvent) -> str:
    line = f"{item.match_id}  {item.game}  {item.event.seq:>4}  {item.event.text}"
    asked = ", ".join(
        f"seat {prompt.seat}: {prompt.kind}{' (optional)' if prompt.optional else ''}"
        for prompt in item.prompts
        if prompt.seat
    )
    return "  ".join(filter(None, (line, asked and f"[{asked}]", label_list(item.labels))))
