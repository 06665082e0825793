"""The differences that a comparison leads with, arranged for the table and the page."""

from collections.abc import Sequence

from msgspec import Struct

from tablefold.cli.commands.simulate.results import Result
from tablefold.cli.terminal.estimates import change_in_words
from tablefold.search.differences import Difference, precedence
from tablefold.search.estimates import FEWEST_FOR_AN_INTERVAL

_MOST_FINDINGS = 20
_MOST_OTHERS = 5

HOW_TO_READ = (
    "Size is the difference in standard deviations, so that rates and means rank together."
    " A difference stands out if chance is an unlikely cause even among so many figures."
)
COLUMNS = ("difference", "", "", "", "size")


class Change(Struct, frozen=True):
    place: int
    """Of its value in the comparison, from 0."""
    name: str
    difference: Difference

    def cells(self) -> tuple[str, ...]:
        """One for each of `COLUMNS`."""
        found = self.difference
        return *change_in_words(found), f"n={found.observations:,}", f"{found.size:.2f}"


class Group(Struct, frozen=True):
    title: str
    changes: list[Change]


def changes_of(results: Sequence[Result]) -> list[Change]:
    changes = []
    for place, result in enumerate(results):
        value = f"{result.variant.name}: " if len(results) > 2 else ""
        for each in result.differences:
            changes.append(Change(place, f"{value}{each.measure}: {each.label}", each))
    return sorted(changes, key=lambda change: precedence(change.difference))


def heading(results: Sequence[Result]) -> str:
    first, second, *more = (result.variant.name for result in results)
    return f"From {first} to {'each other value' if more else second}, on the same seeds"


def groups_of(results: Sequence[Result]) -> list[Group]:
    """The findings, and then a few of the rest, so that noise doesn't fill the screen."""
    changes = changes_of(results)
    found = [change for change in changes if change.difference.stands_out]
    others = [change for change in changes[len(found) :] if change.difference.value]
    if results[0].findings.games < FEWEST_FOR_AN_INTERVAL:
        title = f"It takes {FEWEST_FOR_AN_INTERVAL} matches to tell a difference from chance"
    elif not found:
        title = f"None of the {len(changes):,} figures stands out from chance"
    else:
        verb = "stands" if len(found) == 1 else "stand"
        title = f"{len(found):,} of {len(changes):,} figures {verb} out from chance"
        title += f"; the largest {_MOST_FINDINGS}" if len(found) > _MOST_FINDINGS else ""
    groups = [Group(title, found[:_MOST_FINDINGS])]
    if others:
        groups.append(Group("The largest of those that may be chance", others[:_MOST_OTHERS]))
    return groups
