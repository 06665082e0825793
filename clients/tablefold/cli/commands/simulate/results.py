"""Findings arranged for reading: the same sections for the table, the CSV and the page."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from tablefold.cli.commands.simulate.plans import Variant
from tablefold.engine import listed
from tablefold.search.differences import Difference
from tablefold.search.estimates import Estimate, LabelOrder
from tablefold.search.findings import Findings, Title, title_of

CAVEAT = (
    "Brackets hold 95% confidence intervals, and n is the number of observations."
    " These figures come from bots."
)


class Result(Struct, frozen=True):
    variant: Variant
    findings: Findings
    differences: list[Difference]
    """From the first value of a comparison."""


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
    several_bots = len(findings.wins_by_bot) > 1
    measures: dict[str, list[Estimate]] = {
        Title.WINS_BY_BOT: findings.wins_by_bot if several_bots else [],
        Title.WINS_BY_SEAT: findings.wins_by_seat,
        Title.WINS_BY_ORDER: findings.wins_by_order,
        Title.SCORES_BY_BOT: findings.scores_by_bot,
        Title.SCORES_BY_SEAT: findings.scores_by_seat,
        Title.LENGTH: findings.length,
        Title.ENDINGS: findings.endings,
        Title.ENDED: [findings.limit_endings, findings.shared_wins],
    }
    return measures | {title_of(measure): found for measure, found in findings.figures.items()}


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
