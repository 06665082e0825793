"""What the operator is told once a call has worked."""

from pathlib import Path

from tablefold.api.v1.admin_pb2 import BackupContents, RebuildRatingsResponse
from tablefold.api.v1.match_pb2 import MatchInfo
from tablefold.cli.terminal.output import say, say_json, to_dict
from tablefold.client import Client


def say_done(
    client: Client, match: MatchInfo, line: str, *, as_json: bool, **fields: object
) -> None:
    if not as_json:
        say(line)
        return
    try:
        info = to_dict(match, client.descriptor_pool)
    except TypeError:
        # Its config is of a type that we have not loaded yet.
        client.load_types()
        info = to_dict(match, client.descriptor_pool)
    set_fields = {name: value for name, value in fields.items() if value}
    say_json({"match_id": match.match_id, **set_fields, "match": info})


def say_contents(verb: str, file: Path, contents: BackupContents, *, as_json: bool) -> None:
    if as_json:
        say_json({"file": str(file)} | to_dict(contents))
        return
    counts = (
        _counted(contents.results, "result", "results"),
        _counted(contents.archived_matches, "archived match", "archived matches"),
        _counted(contents.live_matches, "live match", "live matches"),
    )
    say(f"{verb} {file}: {', '.join(counts)}.")


def say_rebuilt(rebuilt: RebuildRatingsResponse, *, as_json: bool) -> None:
    if as_json:
        say_json(rebuilt)
        return
    matches = _counted(rebuilt.rated_matches, "rated match", "rated matches")
    say(f"Rebuilt {_counted(rebuilt.ratings, 'rating', 'ratings')} from {matches}.")


def _counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"
