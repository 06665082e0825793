from typing import Annotated, Literal

import typer

from tablefold.cli.config import flags


def register(app: typer.Typer) -> None:
    app.command()(new)


def new(
    game: flags.GameOrFile,
    players: flags.Players = None,
    options: flags.Options = None,
    config_file: flags.ConfigFile = None,
    seed: flags.Seed = None,
    labels: flags.Labels = None,
    unlisted: Annotated[
        bool, typer.Option("--unlisted", help="Keep it out of `matches` and `watch --all`.")
    ] = False,
    spectators: Annotated[
        Literal["anyone", "token", "nobody"] | None,
        typer.Option(case_sensitive=False, help="Who may watch. By default, anyone."),
    ] = None,
    invitation_only: Annotated[
        bool, typer.Option("--invitation-only", help="Each seat needs its invitation code.")
    ] = False,
    host_starts: Annotated[
        bool, typer.Option("--host-starts", help="Wait for `host MATCH start`, even when full.")
    ] = False,
    verified_only: Annotated[
        bool, typer.Option("--verified-only", help="Seat only players from the site's login.")
    ] = False,
    rated: Annotated[
        bool, typer.Option("--rated", help="Count it in the ratings, if all players are verified.")
    ] = False,
    arbitration: Annotated[
        Literal["arrival", "reaction"] | None,
        typer.Option(case_sensitive=False, help="How races are settled. By default, arrival."),
    ] = None,
    bots: Annotated[
        int, typer.Option(min=0, max=1000, metavar="N", help="Seats for the server to play.")
    ] = 0,
    bot_level: Annotated[flags.Level | None, flags.level_option("--bot-level")] = None,
    bot_delay: Annotated[float | None, flags.delay_option("--bot-delay")] = None,
    server: flags.Server = None,
    api_key: flags.ApiKey = None,
    player_token: flags.PlayerToken = None,
    as_json: flags.Json = False,
) -> None:
    """Create a match, and print its id. Its host token is remembered."""
    from tablefold._input.pairs import read_labels
    from tablefold.api.v1.match_pb2 import Arbitration, MatchSettings, Spectators
    from tablefold.cli.commands.new.match import options_for
    from tablefold.cli.config.connection import connect
    from tablefold.cli.config.flag_values import bot_seat
    from tablefold.cli.config.hosting import announce

    flagged = MatchSettings(
        players=players or 0,
        labels=read_labels(labels),
        unlisted=unlisted,
        spectators=Spectators.Value(f"SPECTATORS_{spectators or 'unspecified'}".upper()),
        invitation_only=invitation_only,
        host_starts=host_starts,
        verified_only=verified_only,
        rated=rated,
        arbitration=Arbitration.Value(f"ARBITRATION_{arbitration or 'unspecified'}".upper()),
    )
    bot = bot_seat(bot_level, bot_delay)
    with connect(server, api_key, player_token=player_token) as client:
        game, config, settings = options_for(client, game, options, config_file)
        settings.MergeFrom(flagged)
        created = client.create_match(
            game, config=config, settings=settings, seed=seed, bots=[bot] * bots
        )
        announce(client, created, as_json=as_json)
