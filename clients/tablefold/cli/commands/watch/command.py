from pathlib import Path
from typing import Annotated

import typer

from tablefold.cli.config import flags
from tablefold.cli.failure import WrongCall


def register(app: typer.Typer) -> None:
    app.command()(watch)


def watch(
    match_id: Annotated[str | None, flags.MATCH_ARGUMENT] = None,
    every_match: Annotated[
        bool, typer.Option("--all", help="Follow every listed match, from now.")
    ] = False,
    checkpoint: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep the place here, and resume from it.")
    ] = None,
    follow: Annotated[bool, typer.Option(help="Wait for new events once caught up.")] = True,
    kinds: flags.Kinds = None,
    seats: flags.Seats = None,
    after: Annotated[
        int | None,
        typer.Option(
            min=0, max=2**32 - 1, metavar="SEQ", help="One match: start after this event."
        ),
    ] = None,
    from_now: Annotated[
        bool, typer.Option("--from-now", help="One match: leave out its past.")
    ] = False,
    from_oldest: Annotated[
        bool, typer.Option("--from-oldest", help="With --all: start from the feed's oldest event.")
    ] = False,
    game: Annotated[
        str, typer.Option("--game", metavar="GAME", help="With --all: only this game.")
    ] = "",
    labels: flags.Labels = None,
    results: Annotated[
        bool, typer.Option("--results", help="With --all: only starts and results.")
    ] = False,
    token: flags.Token = None,
    server: flags.Server = None,
    api_key: flags.ApiKey = None,
    as_json: flags.Json = False,
) -> None:
    """Follow a match from its first event until it closes, or follow all matches."""
    if every_match == (match_id is not None):
        raise WrongCall("Give either a match's id or --all.")
    if not every_match and (from_oldest or game or labels or results):
        raise WrongCall("--from-oldest, --game, --label and --results go with --all.")
    if after is not None and (every_match or from_now):
        raise WrongCall("--after goes with neither --all nor --from-now.")
    if from_now and from_oldest:
        raise WrongCall("Give either --from-now or --from-oldest.")

    from tablefold._input.pairs import read_labels
    from tablefold.cli.commands.watch.following import Watching, watch_all, watch_match
    from tablefold.cli.config.connection import connect, connect_async
    from tablefold.cli.config.flag_values import event_kinds, game_to_filter_by
    from tablefold.cli.runtime.event_loop import run

    how = Watching(
        connect_async(server, api_key),
        as_json,
        follow,
        checkpoint,
        event_kinds(kinds or ()),
        frozenset(seats or ()),
    )
    if match_id is None:
        wanted = read_labels(labels)
        with connect(server, api_key) as client:
            game = game_to_filter_by(client, game)
        run(watch_all(how, game, wanted, results_only=results, from_oldest=from_oldest))
    else:
        run(watch_match(how, match_id, token or "", None if from_now else after or 0))
