"""Measures Tablefold, boardgame.io and Colyseus. docs/performance.md has the method."""

import argparse
import asyncio
import json
import os
import platform
import resource
import shutil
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

ISOLATION = "isolation"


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


def measure_isolation(arguments, loads):
    from tests.bench.isolation import client, report, suite

    results = []
    for _, load, scale in product(range(arguments.runs or 1), loads, arguments.scale):
        plan = client.Plan(load, scale, arguments.seconds, arguments.patience)
        results.append(suite.measure(plan, arguments.other_python or sys.executable))
        print(report.in_words(results[-1]), file=sys.stderr if arguments.json else None, flush=True)
    return results


def spread(values):
    return {"median": statistics.median(values), "min": min(values), "max": max(values)}


def show(report):
    table = Table("suite", "figure", "median", "min", "max", box=None)
    for suite, figures in (report["suites"] | {"ratios": report["ratio_spreads"]}).items():
        for figure, values in figures.items():
            numbers = (f"{v:,.0f}" if v >= 100 else f"{v:.2f}" for v in values.values())
            table.add_row(suite, figure, *numbers)
    if table.rows:
        Console().print(table)
    if runs := report.get(ISOLATION):
        missed = [f"{r['load']} x{r['scale']:g}" for r in runs if not all(r["met"].values())]
        print(f"{len(runs) - len(missed)} of {len(runs)} loads met every isolation target.")
        if missed:
            print(f"These did not: {', '.join(missed)}.")


def up_to(most):
    def number(text):
        if not 0 < float(text) <= most:
            raise argparse.ArgumentTypeError(f"must be over 0 and at most {most}, not {text}")
        return float(text)

    return number


def make_parser():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("--json", action="store_true", help="print JSON, not a table")
    parser.add_argument("--runs", type=int, help="3 by default, and 1 of isolation")
    parser.add_argument("--only", nargs="+", metavar="SUITE", help="run just these suites")
    parser.add_argument(
        "--other-python",
        metavar="PATH",
        help="another checkout's Python: isolation runs on its server instead, and per_player,"
        " multiplexed and the real games on both",
    )
    parser.add_argument(
        "--archives",
        metavar="FOLDER",
        help="where archive_pages keeps its filled databases, for the next run to use again",
    )
    parser.add_argument("--tables", type=int, help="the one size at which to measure site")
    option = parser.add_argument_group(ISOLATION).add_argument
    option("--load", nargs="+", help="run just these loads")
    option("--scale", nargs="+", type=up_to(10), default=[1, 10], help="times each load: 1 and 10")
    option("--seconds", type=up_to(60), default=8, help="how long to repeat a load for: 8")
    option("--patience", type=up_to(600), default=120, help="seconds to wait for a round: 120")
    return parser


def main():
    parser = make_parser()
    arguments = parser.parse_args()
    if arguments.runs is not None and arguments.runs < 1:
        parser.error("--runs must be at least 1")
    if arguments.tables is not None and not 1 <= arguments.tables <= 4000:
        parser.error("--tables must be from 1 to 4,000")
    if (other := arguments.other_python) and not shutil.which(other):
        parser.error(f"--other-python must be a program, such as .venv/bin/python, not {other}")
    runs = arguments.runs or 3
    # So that a benchmark which is stopped still stops its servers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    with tempfile.TemporaryDirectory() as folder:
        # The toy game must be installed before anything imports it, here and in the servers.
        os.environ["PYTHONPATH"] = toy = str(install_toy(Path(folder)))
        sys.path.append(toy)
        from tests.bench.isolation.loads import LOADS
        from tests.bench.suites import RATIOS, all_groups, with_other

        groups = all_groups(arguments.archives, arguments.tables)
        names = [name for group in groups for name in group] + [ISOLATION]
        wanted = set(arguments.only or names)
        if unknown := wanted.difference(names):
            parser.error(f"no suite {', '.join(unknown)}; the suites are {', '.join(names)}")
        loads = arguments.load or list(LOADS)
        if unknown := set(loads).difference(LOADS):
            parser.error(f"no load {', '.join(unknown)}; the loads are {', '.join(LOADS)}")
        groups = [{name: group[name] for name in group if name in wanted} for group in groups]
        if other:
            groups = [with_other(group, other) for group in groups]
        results = measure(groups, runs)
        isolation = measure_isolation(arguments, loads) if ISOLATION in wanted else []
    suites = {
        name: {figure: spread([run[figure] for run in each]) for figure in each[0]}
        for name, each in results.items()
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
    report = {"machine": machine, "runs": runs, "suites": suites, "ratios": ratios}
    report |= {"ratio_spreads": spreads, "other_python": other, ISOLATION: isolation}
    if arguments.json:
        print(json.dumps(report, indent=2))
    else:
        show(report)


if __name__ == "__main__":
    main()
