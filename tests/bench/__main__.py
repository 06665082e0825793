"""Measures Tablefold and boardgame.io on the same work. docs/performance.md has the method."""

import argparse
import inspect
import json
import os
import platform
import resource
import signal
import statistics
import sys
import tempfile
from pathlib import Path

import uvloop
from rich.console import Console
from rich.table import Table

from tests.support.toy import install_toy


def measure(suites, runs):
    """The suites take turns, so that a slow spell of the machine falls on all of them."""
    results = {name: [] for name in suites}
    for run in range(1, runs + 1):
        for name, suite in suites.items():
            figures = suite()
            results[name].append(uvloop.run(figures) if inspect.iscoroutine(figures) else figures)
            print(f"run {run} of {runs}: {name} {json.dumps(results[name][-1])}", file=sys.stderr)
    return {
        name: {figure: spread([run[figure] for run in found]) for figure in found[0]}
        for name, found in results.items()
    }


def spread(values):
    return {"median": statistics.median(values), "min": min(values), "max": max(values)}


def show(report):
    table = Table("suite", "figure", "median", "min", "max", box=None)
    for suite, figures in report["suites"].items():
        for figure, values in figures.items():
            numbers = (f"{v:,.0f}" if v >= 100 else f"{v:.2f}" for v in values.values())
            table.add_row(suite, figure, *numbers)
    for name, ratio in report["ratios"].items():
        table.add_row("ratios", name, f"{ratio:.2f}")
    Console().print(table)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("--json", action="store_true", help="print JSON, not a table")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", nargs="+", metavar="SUITE", help="run just these suites")
    arguments = parser.parse_args()
    # So that a benchmark which is stopped still stops its servers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with tempfile.TemporaryDirectory() as folder:
        # The toy game must be installed before anything imports it, here and in the servers.
        os.environ["PYTHONPATH"] = toy = str(install_toy(Path(folder)))
        sys.path.append(toy)
        from tests.bench.suites import RATIOS, SUITES

        if unknown := set(arguments.only or ()) - set(SUITES):
            parser.error(f"no suite {', '.join(unknown)}; the suites are {', '.join(SUITES)}")
        suites = measure({name: SUITES[name] for name in arguments.only or SUITES}, arguments.runs)
    ratios = {
        name: suites[top][figure]["median"] / suites[bottom][other]["median"]
        for name, ((top, figure), (bottom, other)) in RATIOS.items()
        if top in suites and bottom in suites
    }
    machine = {"python": platform.python_version(), "cores": os.cpu_count()}
    report = {"machine": machine, "runs": arguments.runs, "suites": suites, "ratios": ratios}
    if arguments.json:
        print(json.dumps(report, indent=2))
    else:
        show(report)


if __name__ == "__main__":
    main()
