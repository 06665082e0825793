"""Measures Tablefold and boardgame.io on the same work. docs/performance.md has the method."""

import argparse
import asyncio
import json
import os
import platform
import resource
import signal
import statistics
import sys
import tempfile
from collections import defaultdict
from itertools import product
from pathlib import Path

import uvloop
from rich.console import Console
from rich.table import Table

from tests.support.toy import install_toy


async def take_turns(suites):
    """Each suite's figures. Only one runs at a time, until it gives way to the next."""
    turn = asyncio.Lock()

    async def give_way():
        turn.release()
        await turn.acquire()

    async def run(suite):
        await turn.acquire()
        figures = await suite(give_way)
        turn.release()
        return figures

    return dict(zip(suites, await asyncio.gather(*map(run, suites.values())), strict=True))


def measure(groups, runs):
    """Each suite's figures from each run."""
    results = defaultdict(list)
    for run, group in product(range(1, runs + 1), groups):
        for name, figures in uvloop.run(take_turns(group)).items():
            results[name].append(figures)
            print(f"run {run} of {runs}: {name} {json.dumps(figures)}", file=sys.stderr)
    return results


def spread(values):
    return {"median": statistics.median(values), "min": min(values), "max": max(values)}


def show(report):
    table = Table("suite", "figure", "median", "min", "max", box=None)
    for suite, figures in (report["suites"] | {"ratios": report["ratio_spreads"]}).items():
        for figure, values in figures.items():
            numbers = (f"{v:,.0f}" if v >= 100 else f"{v:.2f}" for v in values.values())
            table.add_row(suite, figure, *numbers)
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
        from tests.bench.suites import GROUPS, RATIOS

        names = [name for group in GROUPS for name in group]
        wanted = set(arguments.only or names)
        if unknown := wanted.difference(names):
            parser.error(f"no suite {', '.join(unknown)}; the suites are {', '.join(names)}")
        if arguments.runs < 1:
            parser.error("--runs must be at least 1")
        groups = [{name: group[name] for name in group if name in wanted} for group in GROUPS]
        results = measure(groups, arguments.runs)
    suites = {
        name: {figure: spread([run[figure] for run in runs]) for figure in runs[0]}
        for name, runs in results.items()
    }
    spreads = {
        name: spread(
            [a[figure] / b[other] for a, b in zip(results[top], results[low], strict=True)]
        )
        for name, ((top, figure), (low, other)) in RATIOS.items()
        if top in results and low in results
    }
    ratios = {name: values["median"] for name, values in spreads.items()}
    machine = {"python": platform.python_version(), "cores": os.cpu_count()}
    report = {"machine": machine, "runs": arguments.runs, "suites": suites, "ratios": ratios}
    report["ratio_spreads"] = spreads
    if arguments.json:
        print(json.dumps(report, indent=2))
    else:
        show(report)


if __name__ == "__main__":
    main()
