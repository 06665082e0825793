from pathlib import Path
from typing import Annotated

import typer

from tablefold.cli.config import flags


def register(app: typer.Typer) -> None:
    app.command()(simulate)


def simulate(
    game: flags.GameId,
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="Where --json, --csv or --html goes, if not stdout."),
    ] = None,
    players: flags.Players = None,
    games: Annotated[
        int, typer.Option(min=1, max=1_000_000, metavar="N", help="How many matches to play.")
    ] = 1000,
    seed: flags.Seed = 1,
    options: flags.Options = None,
    config: flags.ConfigFile = None,
    bot_level: Annotated[
        str,
        typer.Option(
            metavar="LEVEL,...",
            help="sensible or random, for each seat. The last fills the rest, and seats rotate.",
        ),
    ] = "sensible",
    compare: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=A,B", help="Play each value of an option on the same seeds."),
    ] = None,
    pin: Annotated[
        list[str] | None,
        typer.Option(metavar="CARD", help="For Domination: a card for every match's Supply."),
    ] = None,
    save: Annotated[
        list[str] | None,
        typer.Option(
            metavar="MATCH", help="Save a replay: a match's number, shortest, longest or all."
        ),
    ] = None,
    save_dir: Annotated[Path, typer.Option(metavar="DIR", help="Where replays go.")] = Path(),
    workers: flags.Workers = None,
    json: flags.Json = False,
    csv: Annotated[bool, typer.Option("--csv", help="Print CSV, one estimate a row.")] = False,
    html: Annotated[bool, typer.Option("--html", help="Make one page with charts.")] = False,
) -> None:
    """Playtest a game: let bots play many matches, with no server, and report what happened."""
    from tablefold._input.names import installed_game
    from tablefold.cli.commands.simulate import plans, running
    from tablefold.search.workers import core_count

    options, save, workers = options or [], save or [], workers or core_count()
    variants = plans.variants_of(
        installed_game(game),
        players=players,
        seed=seed or 0,
        bots=bot_level,
        options=options,
        file=config,
        compare=compare or [],
        pins=pin or [],
    )
    asked = [*([f"options from {config.name}"] if config else []), *options]
    asked += (f"{card} pinned" for card in pin or [])
    render = running.choose_format(asked, file, json=json, csv=csv, html=html)
    running.check_saves(save, games, save_dir)
    results = running.play_all(variants, games, workers)
    running.save(results, save, save_dir, workers)
    running.put_out(render(results), file, is_table=not (json or csv or html))
