"""The commands of `python -m tablefold.testing`."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import Annotated

import typer
from google.protobuf.message import Message

from tablefold._input.complaints import Failure, WrongCall
from tablefold._input.names import installed_game
from tablefold._input.options import read_options
from tablefold._input.usage import AdvisingGroup
from tablefold.engine import (
    AnyGame,
    MatchError,
    installed_games,
    listed,
)
from tablefold.engine.rules.errors import GameFault
from tablefold.engine.rules.wording import plain
from tablefold.search.workers import WorkerKilled, core_count, in_order
from tablefold.testing.checker.checked_match import Terms, check_match
from tablefold.testing.checker.report import CheckFailed, CheckReport
from tablefold.testing.checker.run import MAX_EVENTS, THOROUGHNESS, add_up, player_counts, tables
from tablefold.testing.playthroughs import playthrough

app = typer.Typer(
    cls=AdvisingGroup,
    help="Check games against the laws that all must keep, and record their playthroughs.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Games = Annotated[
    list[str] | None,
    typer.Argument(metavar="GAME", help="An id or FILE.py. By default, every installed game."),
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
    except Failure as error:
        typer.echo(f"error: {plain(str(error))}", err=True)
        raise typer.Exit(2) from None
    except (MatchError, CheckFailed, OSError) as error:
        cause = f" ({error.__cause__!r})" if isinstance(error, GameFault) else ""
        typer.echo(f"error: {error}{cause}", err=True)
        is_wrong_call = isinstance(error, MatchError) and not cause
        raise typer.Exit(2 if is_wrong_call else 1) from None


def _named(ids: list[str] | None) -> list[AnyGame]:
    return [installed_game(typed) for typed in ids] if ids else installed_games()


def _config(game: AnyGame, pairs: list[str]) -> Message:
    config, settings = read_options(game, pairs)
    for field, _ in settings.ListFields():
        advice = " Give --players." if field.name == "players" else ""
        raise WrongCall(f"{field.name} is a match's setting, not an option of {game.id}.{advice}")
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
