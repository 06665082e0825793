"""Results as a table, as JSON and as CSV."""

import csv
import io
import json
import textwrap
from collections.abc import Iterator, Sequence

import msgspec
from rich.cells import cell_len

from tablefold.cli.commands.simulate import changes
from tablefold.cli.commands.simulate.results import CAVEAT, Result, headline, sections_of
from tablefold.cli.terminal.estimates import in_words
from tablefold.cli.terminal.output import to_dict
from tablefold.engine.rules.wording import plain

_CSV_COLUMNS = (
    *("game", "players", "games", "seed", "variant"),
    *("measure", "label", "kind", "value", "low", "high", "observations"),
)
_CSV_COLUMNS_OF_A_DIFFERENCE = ("baseline", "size", "p_value", "stands_out")
_STARTS_OF_A_FORMULA = tuple("=+-@＝＋－＠")


def as_table(results: Sequence[Result], options: Sequence[str]) -> str:
    lines = [plain(headline(results, options))]
    if len(results) > 1:
        lines += _differences(results)
    for section in sections_of(results):
        labels = [plain(label) for label in section.rows]
        indent = max(map(cell_len, [*labels, plain(section.title)[2:]]))
        rows = [_pad(plain(section.title), indent + 2)]
        rows += (f"  {_pad(label, indent)}" for label in labels)
        for number, result in enumerate(results):
            cells = _aligned([in_words(row[number]) for row in section.rows.values()])
            column = [plain(result.variant.name), *cells]
            width = max(map(cell_len, column))
            rows = [f"{row}   {_pad(cell, width)}" for row, cell in zip(rows, column, strict=True)]
        lines += ["", *(row.rstrip() for row in rows)]
    lines += ["", "Matches to look at, with --save"]
    for result in results:
        named = ", ".join(f"{why} {number}" for why, number in result.findings.matches.items())
        lines.append("  " + plain(": ".join(filter(None, (result.variant.name, named)))))
    return "\n".join([*lines, "", CAVEAT, ""])


def _differences(results: Sequence[Result]) -> list[str]:
    groups = changes.groups_of(results)
    cells = [(f"  {plain(each.name)}", *each.cells()) for group in groups for each in group.changes]
    cells.insert(0, ("", *changes.COLUMNS))
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    header, *rows = (
        "  ".join(
            cell.rjust(width) if column == 1 else _pad(cell, width)
            for column, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    )
    lines = ["", plain(changes.heading(results)), *([header] if rows else [])]
    for group in groups:
        lines += [group.title, *rows[: len(group.changes)]]
        del rows[: len(group.changes)]
    return [*lines, "", *textwrap.wrap(changes.HOW_TO_READ, 100)]


def _pad(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def _aligned(cells: Sequence[tuple[str, str, str]]) -> Iterator[str]:
    values, intervals, _ = (max(map(len, column)) for column in zip(*cells, strict=True))
    return (f"{value:>{values}} {interval:<{intervals}} {n}" for value, interval, n in cells)


def as_json(results: Sequence[Result]) -> str:
    """One object a line: one for each value that is compared."""
    lines = []
    for result in results:
        variant, findings = result.variant, msgspec.to_builtins(result.findings)
        del findings["events"]
        run = {
            "game": variant.plan.game.id,
            "players": len(variant.plan.bots),
            "seed": variant.plan.seed,
            # JavaScript rounds a number above 2**53.
            "seed_text": str(variant.plan.seed),
            "bots": variant.plan.bots,
            "variant": variant.name,
            "config": to_dict(variant.config),
        }
        if len(results) > 1:
            differences = msgspec.to_builtins(result.differences)
            run = {"baseline": results[0].variant.name, "differences": differences} | run
        lines.append(json.dumps(run | findings) + "\n")
    return "".join(lines)


def as_csv(results: Sequence[Result]) -> str:
    """One row for each estimate, so that a spreadsheet can pivot on any column."""
    text = io.StringIO()
    columns = _CSV_COLUMNS + (_CSV_COLUMNS_OF_A_DIFFERENCE if len(results) > 1 else ())
    writer = csv.DictWriter(text, columns, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()

    def write(result: Result, row: msgspec.Struct, **more: str) -> None:
        plan = result.variant.plan
        run = (plan.game.id, len(plan.bots), result.findings.games, plan.seed, result.variant.name)
        cells = dict(zip(columns, run, strict=False)) | msgspec.structs.asdict(row) | more
        writer.writerow({column: _inert(cell) for column, cell in cells.items()})

    for change in changes.changes_of(results):
        # A measure of its own keeps a difference out of what is selected for the estimates.
        measure, baseline = f"Difference: {change.difference.measure}", results[0].variant.name
        write(results[change.place], change.difference, measure=measure, baseline=baseline)
    for section in sections_of(results):
        for estimates in section.rows.values():
            for result, estimate in zip(results, estimates, strict=True):
                if estimate is not None:
                    write(result, estimate, measure=section.title)
    return text.getvalue()


def _inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    if not isinstance(cell, str):
        return cell
    # Where the list separator is a semicolon, a new cell starts after each.
    parts = plain(cell).split(";")
    return ";".join(f"'{p}" if p.lstrip().startswith(_STARTS_OF_A_FORMULA) else p for p in parts)
