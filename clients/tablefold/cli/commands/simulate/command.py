from pathlib import Path
from typing import Annotated

import typer

from tablefold.cli.config import flags

_GAMES = 1000
_SEARCHED_GAMES = 30


def register(app: typer.Typer) -> None:
    app.command()(simulate)


def simulate(
    game: flags.GameOrFile,
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="Where --json, --csv or --html goes, if not stdout."),
    ] = None,
    players: flags.Players = None,
    games: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=1_000_000,
            metavar="N",
            help=f"How many matches to play: {_GAMES:,}, or {_SEARCHED_GAMES} if a bot searches.",
        ),
    ] = None,
    seed: flags.Seed = 1,
    options: flags.Options = None,
    config: flags.ConfigFile = None,
    bot: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME,...",
            help="For each seat: sensible (the default), random, search, search:STEPS, an installed"
            " bot's name or module:Class. The last fills the rest, and seats rotate.",
        ),
    ] = None,
    bot_level: Annotated[
        str | None,
        typer.Option(metavar="LEVEL,...", help="As --bot, for sensible, random and search."),
    ] = None,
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
    from tablefold.cli.commands.simulate.bots import bots_named
    from tablefold.search.workers import core_count

    options, save, workers = options or [], save or [], workers or core_count()
    rules = installed_game(game)
    bots = bots_named(rules, bot or [], bot_level)
    searches = any(name.partition(":")[0] == "search" for name in bots)
    games = games or (_SEARCHED_GAMES if searches else _GAMES)
    variants = plans.variants_of(
        rules,
        players=players,
        seed=seed or 0,
        bots=bots,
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
    running.put_out(render(results), file, in_utf8=csv or html)
