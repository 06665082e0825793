"""Charts as SVG. Only this module needs the `charts` extra."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import matplotlib
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from tablefold.cli.commands.simulate.changes import Change
from tablefold.cli.commands.simulate.results import Result, Section
from tablefold.engine.rules.wording import plain

_WIDTH_INCHES = 5.6
_LONGEST_LABEL = 32
_INK = "#333a45"


def colour_of(number: int) -> str:
    """The colour of a comparison's nth value."""
    red, green, blue, _ = colormaps["tab20"](2 * number % 20 + number // 10, bytes=True)
    return f"#{red:02x}{green:02x}{blue:02x}"


def bars(section: Section) -> bytes:
    """A bar for each estimate, with its interval as a whisker."""
    rows = list(section.rows.values())
    thickness = 0.75 / len(rows[0])
    svg = io.BytesIO()
    with _chart(svg, 0.45 + len(rows) * (0.13 + 0.14 * len(rows[0]))) as axes:
        for place, estimates in enumerate(rows):
            for number, estimate in enumerate(estimates):
                if estimate is None:
                    continue
                level = place + (number - (len(estimates) - 1) / 2) * thickness
                axes.barh(level, estimate.value, thickness, color=colour_of(number), alpha=0.85)
                if estimate.low is not None and estimate.high is not None:
                    axes.plot([estimate.low, estimate.high], [level] * 2, "|-", color=_INK, ms=5)
        axes.set_yticks(range(len(rows)), map(_cropped, section.rows))
        axes.set_ylim(len(rows) - 0.5, -0.5)
        if all(each.kind == "rate" for row in rows for each in row if each is not None):
            axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="x")
    return svg.getvalue()


def differences(changes: Sequence[Change]) -> bytes:
    """Each difference and its interval on one scale. Those that may be chance are grey."""
    svg = io.BytesIO()
    with _chart(svg, 0.6 + 0.24 * len(changes), 2 * _WIDTH_INCHES) as axes:
        for level, change in enumerate(changes):
            found = change.difference
            scale = found.size / abs(found.value)
            colour = colour_of(change.place) if found.stands_out else "#9aa1ad"
            axes.plot(found.value * scale, level, "o", color=colour)
            if found.low is not None and found.high is not None:
                axes.plot([found.low * scale, found.high * scale], [level] * 2, color=colour)
        axes.axvline(0, color=_INK)
        labels = (_cropped(change.name, 2 * _LONGEST_LABEL) for change in changes)
        axes.set_yticks(range(len(changes)), labels)
        axes.set(ylim=(len(changes) - 0.5, -0.5), xlabel="difference, in standard deviations")
        axes.grid(axis="x")
    return svg.getvalue()


def lengths(results: Sequence[Result]) -> bytes:
    """How many matches had each number of events."""
    everything = [events for result in results for events in result.findings.events]
    fewest, most = min(everything), max(everything)
    # Whole events to a bin, or the bins would catch unequal numbers of lengths.
    step = (most - fewest) // 30 + 1
    edges = [edge - 0.5 for edge in range(fewest, most + step + 1, step)]
    svg = io.BytesIO()
    with _chart(svg, 2.2) as axes:
        for number, result in enumerate(results):
            opacity = 0.85 / len(results) ** 0.7
            axes.hist(result.findings.events, edges, color=colour_of(number), alpha=opacity)
        axes.set(xlabel="events", ylabel="matches")
        axes.grid(axis="y")
    return svg.getvalue()


def _cropped(label: str, longest: int = _LONGEST_LABEL) -> str:
    text = plain(label)
    return text if len(text) <= longest else text[: longest - 1] + "…"


@contextmanager
def _chart(
    svg: io.BytesIO, height_inches: float, width_inches: float = _WIDTH_INCHES
) -> Iterator[Axes]:
    with rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(
            {
                "axes.axisbelow": True,
                "axes.edgecolor": "#b8bec8",
                "axes.spines.right": False,
                "axes.spines.top": False,
                "font.size": 9,
                "grid.color": "#e6e9ee",
                "lines.linewidth": 1,
                # The browser draws the text, so a glyph that our font lacks is no loss.
                "svg.fonttype": "none",
                "svg.hashsalt": "tablefold",
                "text.parse_math": False,
            }
        )
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((width_inches, height_inches), layout="constrained")
        yield figure.subplots()
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
