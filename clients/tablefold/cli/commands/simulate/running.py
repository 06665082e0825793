"""Playing the matches behind a progress bar, saving replays, and putting out the results."""

import re
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from tablefold.cli.commands.simulate import formats
from tablefold.cli.commands.simulate.plans import Variant
from tablefold.cli.commands.simulate.results import Result
from tablefold.cli.failure import Failure, WrongCall
from tablefold.cli.files import check_destination, write_whole
from tablefold.cli.terminal.output import note
from tablefold.cli.terminal.progress import playing
from tablefold.search.simulation import compare
from tablefold.search.workers import in_order

Format = Callable[[Sequence[Result]], str]


def choose_format(
    options: Sequence[str], file: Path | None, *, json: bool, csv: bool, html: bool
) -> Format:
    """Whatever would keep the results from being written is found before a long run."""
    if json + csv + html > 1:
        raise WrongCall("Give only one of --json, --csv and --html.")
    if file is not None:
        if not (json or csv or html):
            raise WrongCall(f"To write the file '{file}', give --json, --csv or --html.")
        check_destination(file)
    if html:
        try:
            from tablefold.cli.commands.simulate.page import as_page
        except ModuleNotFoundError as error:
            raise Failure(
                f"--html needs the extra tablefold[charts] ({error}). Run: pip install matplotlib"
            ) from error
        return partial(as_page, options=options)
    if json or csv:
        return formats.as_json if json else formats.as_csv
    return partial(formats.as_table, options=options)


def play_all(variants: Sequence[Variant], games: int, workers: int) -> list[Result]:
    with playing(games * len(variants)) as advance:
        found = compare([variant.plan for variant in variants], games, workers, advance)
    return [Result(variant, *each) for variant, each in zip(variants, found, strict=True)]


def put_out(text: str, file: Path | None, *, in_utf8: bool) -> None:
    if file is not None:
        write_whole(file, text.encode())
        note(f"Wrote {file}.")
    elif in_utf8:
        # Whatever the terminal's encoding.
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())
    else:
        sys.stdout.write(text)


def check_saves(wanted: Sequence[str], games: int, folder: Path) -> None:
    for which in wanted:
        is_number = re.fullmatch(r"[0-9]{1,9}", which) and 1 <= int(which) <= games
        if not is_number and which not in ("all", "shortest", "longest"):
            raise WrongCall(
                f"--save takes a match's number from 1 to {games}, shortest, longest or all,"
                f" not '{which}'."
            )
    if wanted:
        folder.mkdir(parents=True, exist_ok=True)


def save(results: Sequence[Result], wanted: Sequence[str], folder: Path, workers: int) -> None:
    """Matches are not kept, since playing one again gives the same bytes."""
    for place, result in enumerate(results, start=1):
        plan, findings = result.variant.plan, result.findings
        numbers: Sequence[int] = range(1, findings.games + 1)
        if "all" not in wanted:
            numbers = sorted({findings.matches.get(which) or int(which) for which in wanted})
        # A value may be a path, so it is named by its place in the comparison.
        suffix = f"-value{place}" if result.variant.name else ""
        with closing(in_order(plan.replay, numbers, workers if "all" in wanted else 1)) as replays:
            for number, content in zip(numbers, replays, strict=True):
                path = folder / f"{plan.game.id}-seed{plan.seed}-match{number}{suffix}.tfm"
                write_whole(path, content)
                about = filter(None, (result.variant.name, *plan.seating(number)))
                note(f"Saved {path} ({', '.join(about)}).")
