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
    checkpoint: flags.CheckpointFile = None,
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
    partition: flags.Part = None,
    with_prompts: Annotated[
        bool, typer.Option("--with-prompts", help="With --all: say whom each table waits for.")
    ] = False,
    with_labels: Annotated[
        bool, typer.Option("--with-labels", help="With --all: give each event its match's labels.")
    ] = False,
    frame_cursors_only: Annotated[
        bool,
        typer.Option(
            "--frame-cursors-only", help="With --all: save bytes, with no cursor on events."
        ),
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
    if not every_match and (
        partition is not None or with_prompts or with_labels or frame_cursors_only
    ):
        raise WrongCall(
            "--partition, --with-prompts, --with-labels and --frame-cursors-only go with --all."
        )
    if after is not None and (every_match or from_now):
        raise WrongCall("--after goes with neither --all nor --from-now.")
    if from_now and from_oldest:
        raise WrongCall("Give either --from-now or --from-oldest.")

    from tablefold._input.pairs import read_labels
    from tablefold.cli.commands.watch.following import Watching, watch_all, watch_match
    from tablefold.cli.config.connection import connect_async
    from tablefold.cli.config.flag_values import event_kinds, game_to_filter_by, partition_from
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
        work = watch_all(
            how,
            partition_from(partition),
            labels=read_labels(labels),
            game=game_to_filter_by(server, game),
            from_oldest=from_oldest,
            starts_and_results_only=results,
            with_prompts=with_prompts,
            with_labels=with_labels,
            frame_cursors_only=frame_cursors_only,
        )
        run(work)
    else:
        run(watch_match(how, match_id, token or "", None if from_now else after or 0))
