from typing import Annotated

import typer

from tablefold.cli.config import flags


def register(app: typer.Typer) -> None:
    app.command()(results)


def results(
    checkpoint: flags.CheckpointFile = None,
    follow: Annotated[bool, typer.Option(help="Wait for new results once caught up.")] = True,
    partition: flags.Part = None,
    game: flags.OnlyGame = "",
    labels: flags.Labels = None,
    server: flags.Server = None,
    api_key: flags.ApiKey = None,
    admin_key: flags.AdminKey = None,
    as_json: flags.Json = False,
) -> None:
    """Follow the results of closed matches, from the first. The admin key adds private ones."""
    from tablefold._input.pairs import read_labels
    from tablefold.cli.commands.results.following import print_results
    from tablefold.cli.config.checkpoints import Checkpoint, scope_of
    from tablefold.cli.config.connection import connect_async
    from tablefold.cli.config.flag_values import game_to_filter_by, partition_from
    from tablefold.cli.runtime.event_loop import run

    client = connect_async(server, api_key, admin_key)
    part, wanted = partition_from(partition), read_labels(labels)
    game = game_to_filter_by(server, game)
    scope = scope_of(part, game, wanted, is_operator=bool(admin_key))
    place = Checkpoint(checkpoint, of_results=True, scope=scope)
    frames = client.watch_results(place.results_cursor, game=game, labels=wanted, partition=part)
    run(print_results(client, frames, place, follow=follow, as_json=as_json))
