"""Findings arranged for reading: the same sections for the table, the CSV and the page."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from tablefold.cli.commands.simulate.plans import Variant
from tablefold.engine import listed
from tablefold.search.estimates import Estimate, LabelOrder
from tablefold.search.simulation import Findings

LENGTH = "Length"
CAVEAT = (
    "Brackets hold 95% confidence intervals, and n is the number of observations."
    " These figures come from bots."
)


class Result(Struct, frozen=True):
    variant: Variant
    findings: Findings


class Section(Struct, frozen=True):
    title: str
    rows: dict[str, list[Estimate | None]]
    """For each label, an estimate from each result that has one."""


def sections_of(results: Sequence[Result]) -> list[Section]:
    columns = [_measures(result.findings) for result in results]
    sections = []
    for title in dict.fromkeys(title for column in columns for title in column):
        by_label = [{each.label: each for each in column.get(title, ())} for column in columns]
        order = LabelOrder()
        for estimates in by_label:
            order.add(estimates)
        if rows := {label: [found.get(label) for found in by_label] for label in order.labels()}:
            sections.append(Section(title, rows))
    return sections


def _measures(findings: Findings) -> dict[str, list[Estimate]]:
    measures = {
        "Wins, by bot": findings.wins_by_bot if len(findings.wins_by_bot) > 1 else [],
        "Wins, by seat": findings.wins_by_seat,
        "Wins, by order of play": findings.wins_by_order,
        LENGTH: findings.length,
        "Endings": findings.endings,
        "Matches that ended": [findings.limit_endings, findings.shared_wins],
    }
    for title, estimates in findings.figures.items():
        measures[f"{title} (the game's own)" if title in measures else title] = estimates
    return measures


def headline(results: Sequence[Result], options: Sequence[str]) -> str:
    plan, games = results[0].variant.plan, results[0].findings.games
    matches = f"{games:,} {'match' if games == 1 else 'matches'}"
    parts = [f"{matches} for each value" if len(results) > 1 else matches]
    if all(result.variant.plan.bots == plan.bots for result in results):
        bots = ", ".join(f"{count} {kind}" for kind, count in Counter(plan.bots).items())
        parts.append(f"{len(plan.bots)} players ({bots})")
    else:
        parts.append(f"{listed(dict.fromkeys(plan.bots))} bots")
    return f"{plan.game.title} - {', '.join([*parts, f'seed {plan.seed}', *options])}"


def in_words(estimate: Estimate | None) -> tuple[str, str, str]:
    """The value, its interval, and how many observations it rests on."""
    if estimate is None:
        return "-", "", ""
    value, low, high = estimate.value, estimate.low, estimate.high
    form = ".1%" if estimate.kind == "rate" else ",.1f" if abs(value) >= 100 else ".2f"
    interval = "" if low is None else f"[{low:{form}}, {high:{form}}]"
    return f"{value:{form}}", interval, f"n={estimate.observations:,}"
