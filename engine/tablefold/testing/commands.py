"""The commands of `python -m tablefold.testing`."""

import json
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Annotated

import typer
from google.protobuf import json_format
from google.protobuf.message import Message

from tablefold.engine import (
    AnyGame,
    MatchError,
    OptionError,
    find_game,
    installed_games,
    listed,
)
from tablefold.engine.errors import GameFault
from tablefold.testing.checker import MAX_EVENTS, THOROUGHNESS, add_up, player_counts, tables
from tablefold.testing.recording import playthrough
from tablefold.testing.report import CheckFailed, CheckReport
from tablefold.testing.trial import Terms, check_match
from tablefold.testing.workers import WorkerKilled, core_count, in_order

app = typer.Typer(
    help="Check games against the laws that all must keep, and record their playthroughs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Games = Annotated[
    list[str] | None, typer.Argument(metavar="GAME", help="By default, every installed game.")
]


@app.command()
def check(
    games: Games = None,
    matches: Annotated[int, typer.Option(min=1, max=10**7, help="Matches of each game.")] = 100,
    players: Annotated[int | None, typer.Option(help="By default, each count in turn.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**63, help="The first seed.")] = 1,
    option: Annotated[
        list[str] | None,
        typer.Option("--option", "-o", metavar="KEY=VALUE", help="One of the game's options."),
    ] = None,
    thoroughness: Annotated[
        float, typer.Option(min=0, max=1, help="The share of positions that get the costly checks.")
    ] = THOROUGHNESS,
    max_events: Annotated[
        int, typer.Option(min=1, help="A match that is longer counts as never ending.")
    ] = MAX_EVENTS,
    workers: Annotated[int | None, typer.Option(min=1, help="By default, one a core.")] = None,
    require_all: Annotated[
        bool, typer.Option("--require-all", help="Fail if a type of action or fact never occurs.")
    ] = False,
) -> None:
    """Play each game from seeds, and check every law."""
    passed = True
    with _failures_as_sentences():
        for game in _named(games):
            config = _config(game, option or [])
            chosen = tables(player_counts(game, config, players), count(seed), matches)
            work = partial(check_match, Terms(game, config, thoroughness, max_events))
            reports = in_order(work, chosen, workers or core_count())
            hidden = not sys.stderr.isatty()
            try:
                with typer.progressbar(
                    reports, matches, label=game.id, file=sys.stderr, hidden=hidden
                ) as progress:
                    report = add_up(game, progress)
            except (CheckFailed, WorkerKilled) as failure:
                typer.echo(failure, err=True)
                passed = False
                continue
            finally:
                reports.close()
            typer.echo("\n".join(_summary(game, report)))
            for warning in report.warnings:
                typer.echo(f"warning: {game.id}: {warning}", err=True)
            if require_all and (gaps := report.never_occurred + report.never_changed):
                typer.echo(f"error: {game.id} never showed {listed(gaps)}.", err=True)
                passed = False
    raise typer.Exit(0 if passed else 1)


@app.command()
def record(
    games: Games = None,
    folder: Annotated[Path, typer.Option(help="Where GAME.txt goes.")] = Path("tests/playthroughs"),
) -> None:
    """Record each game's playthrough again."""
    with _failures_as_sentences():
        for game in _named(games):
            text, path = playthrough(game), folder / f"{game.id}.txt"
            folder.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8", newline="\n")
            typer.echo(path)


@contextmanager
def _failures_as_sentences() -> Iterator[None]:
    try:
        yield
    except (MatchError, CheckFailed, OSError) as error:
        cause = f" ({error.__cause__!r})" if isinstance(error, GameFault) else ""
        typer.echo(f"error: {error}{cause}", err=True)
        is_wrong_call = isinstance(error, MatchError) and not cause
        raise typer.Exit(2 if is_wrong_call else 1) from None


def _named(ids: list[str] | None) -> list[AnyGame]:
    return [find_game(game_id) for game_id in ids] if ids else installed_games()


def _config(game: AnyGame, pairs: list[str]) -> Message:
    config: Message = game.config_type()
    names = [option.name for option in game.options]
    for pair in pairs:
        name, _, text = pair.partition("=")
        if name not in names:
            raise OptionError(f"{game.id} has no option {name!r}. It has: {', '.join(names)}.")
        field = config.DESCRIPTOR.fields_by_name[name]
        try:
            if field.message_type is not None:
                content = Path(text).read_text(encoding="utf-8-sig")
                data = tomllib.loads(content) if text.endswith(".toml") else json.loads(content)
                game.parse_option(config, name, data, text)
                continue
            value: object = text
            if field.enum_type is not None:
                known = field.enum_type.values_by_name
                value = next((each for each in known if each.endswith(f"_{text.upper()}")), text)
            elif field.type != field.TYPE_STRING:
                with suppress(ValueError):
                    value = json.loads(text)
            json_format.ParseDict({name: value}, config)
        except (OSError, ValueError, json_format.ParseError) as error:
            raise OptionError(f"-o {pair}: {error}") from error
    return config


def _summary(game: AnyGame, report: CheckReport) -> Iterator[str]:
    def counts(counter: Counter[str]) -> str:
        return ", ".join(f"{name} {times:,}" for name, times in counter.most_common() if times)

    yield (
        f"{game.id} passes: {report.matches:,} matches, {report.events:,} events,"
        f" {report.examined:,} positions examined, {report.resignations:,} resignations,"
        f" {report.timeouts:,} timeouts"
    )
    rows = {
        "endings": counts(report.endings),
        "actions": counts(report.actions),
        "facts": counts(report.facts),
        "changed by resampling": counts(report.changed),
        "never occurred": ", ".join(report.never_occurred),
        "never changed by resampling": ", ".join(report.never_changed),
    }
    yield from (f"  {title}: {row}" for title, row in rows.items() if row)
