"""Printing results, for people or for programs."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from tablefold._input.enums import short_name
from tablefold.api.v1.play_pb2 import WatchResultsResponse
from tablefold.api.v1.result_pb2 import Departure, MatchResult
from tablefold.cli.config.checkpoints import Checkpoint
from tablefold.cli.terminal.output import say, say_json, to_dict
from tablefold.cli.terminal.reports import label_list, local_time, marks_of
from tablefold.client import AsyncClient, CursorError


async def print_results(
    client: AsyncClient,
    frames: AsyncGenerator[WatchResultsResponse, None],
    checkpoint: Checkpoint,
    *,
    follow: bool,
    as_json: bool,
) -> None:
    async with client, aclosing(frames):
        try:
            async for frame in frames:
                for result in frame.results:
                    if as_json:
                        say_json({"match_id": result.match.match_id} | to_dict(result))
                    else:
                        say(_in_words(result))
                    checkpoint.keep_results(result.results_cursor)
                checkpoint.keep_results(frame.results_cursor)
                if frame.caught_up and not follow:
                    return
        except CursorError as error:
            raise checkpoint.explain(error) from None


def _in_words(result: MatchResult) -> str:
    match = result.match
    parts = (
        local_time(result.ended_micros),
        match.match_id,
        match.game,
        _seats(result),
        match.outcome.text,
        label_list(match.settings.labels),
        marks_of(match),
    )
    return "  ".join(filter(None, parts))


def _seats(result: MatchResult) -> str:
    """From first to last. An aborted match has no ranks."""
    names = {player.seat: player.name for player in result.match.players}
    ranks = {standing.seat: standing.rank for standing in result.match.outcome.standings}
    phrases = []
    for each in sorted(result.seats, key=lambda each: ranks.get(each.seat, 0)):
        rank = f"{ranks[each.seat]}. " if each.seat in ranks else ""
        departure = short_name(Departure.DESCRIPTOR, each.departure).replace("_", " ")
        phrases.append(f"{rank}{names[each.seat]} ({departure})")
    return ", ".join(phrases)
