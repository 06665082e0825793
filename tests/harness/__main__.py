"""The long runs behind docs/reliability.md. Each starts its own servers, on loopback."""

import argparse
import asyncio
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack

import uvloop

from tablefold.api.v1 import match_pb2
from tests.harness.archive_trial import MUST_BE_USED, ArchiveTrial
from tests.harness.consumer_process import Consumer
from tests.harness.faults import deployment
from tests.harness.match_checks import APPLIED_LATE
from tests.harness.slaps import far_wins, races
from tests.harness.tickets import ticket_trial
from tests.support.processes import RedisProcess, ServerProcess


async def run_faults(arguments, folder):
    began = time.monotonic()

    def print_progress():
        print(
            f"{time.monotonic() - began:.0f} s: {verdict.acknowledged:,} acknowledged actions,",
            f"{verdict.faults} faults, {verdict.matches:,} matches, {verdict.checked:,} checked,",
            f"{len(verdict.problems)} problems",
            flush=True,
        )

    async def keep_printing():
        while True:
            await asyncio.sleep(30)
            print_progress()
            if verdict.problems:
                print(f"The first: {verdict.problems[0]}", flush=True)

    async with deployment(folder, head_check=not arguments.no_head_check) as deployed:
        with Consumer(folder, "killed", deployed.site.addresses) as consumer:
            trial = ArchiveTrial(deployed, consumer)
            verdict, printing = trial.verdict, asyncio.create_task(keep_printing())
            await trial.play(
                seed=arguments.seed,
                actions=arguments.actions,
                faults=arguments.faults,
                at_once=arguments.at_once,
            )
            print_progress()
            await trial.check()
            printing.cancel()
            verdict.problems += (f"there were no {name}" for name in trial.unused)
            # Before anything is stopped, which might fail.
            for name, count in sorted(deployed.inflicted.items()):
                print(f"{count:9,} × {name}")
            for name in (*MUST_BE_USED, APPLIED_LATE):
                print(f"{verdict.used[name]:9,} {name}")
            for line in deployed.tracebacks():
                print(f"A server logged: {line:.500}")
            print(*verdict.problems, sep="\n")
            print_progress()
    return bool(verdict.problems)


async def run_tickets(arguments, folder):
    verdict = await ticket_trial(
        folder, tickets=arguments.count, kills=arguments.kills, seed=arguments.seed
    )
    print(*verdict.problems, sep="\n")
    print(f"{verdict.seated:,} players were seated in {verdict.matches:,} matches")
    print(f"{verdict.withdrawn:,} withdrew")
    print(f"{verdict.kills.total()} kills: {dict(verdict.kills)}")
    print(f"{len(verdict.problems)} problems")
    return bool(verdict.problems)


def start_servers(stack, folder, count):
    url = stack.enter_context(RedisProcess(folder)).url
    return [stack.enter_context(ServerProcess(folder, url)).address for _ in range(count)]


async def run_races(arguments, folder):
    with ExitStack() as stack:
        wins = await races(start_servers(stack, folder, 3), arguments.count)
    print(f"{sum(wins):,} races, each with one winner and two losers told. Wins by server: {wins}")
    return False


async def run_reflexes(arguments, folder):
    with ExitStack() as stack:
        [address] = start_servers(stack, folder, 1)
        for name in ("ARBITRATION_REACTION", "ARBITRATION_ARRIVAL"):
            how = match_pb2.Arbitration.Value(name)
            wins = await far_wins(
                address, arguments.count, round_trip=0.1, sooner=0.03, arbitration=how
            )
            print(f"{name}: the far player wins {wins} of {arguments.count}")
    return False


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.harness", description=__doc__)
    runs = parser.add_subparsers(required=True)
    faults = runs.add_parser(
        "faults", help="all five games, through kills, pauses, cuts and delays"
    )
    faults.add_argument("--seed", type=int, default=1)
    faults.add_argument("--actions", type=int, default=100_000)
    faults.add_argument("--faults", type=int, default=100)
    faults.add_argument("--at-once", type=int, default=30, help="matches in play")
    faults.add_argument("--no-head-check", action="store_true", help="break the append on purpose")
    faults.set_defaults(run=run_faults)
    tickets = runs.add_parser("tickets", help="quick match, through kills and withdrawals")
    tickets.add_argument("--seed", type=int, default=1)
    tickets.add_argument("--count", type=int, default=1000)
    tickets.add_argument("--kills", type=int, default=30)
    tickets.set_defaults(run=run_tickets)
    for name, about, count, run in (
        ("races", "slaps from three servers at once", 10_000, run_races),
        ("reflexes", "100 ms further away, and 30 ms quicker", 100, run_reflexes),
    ):
        command = runs.add_parser(name, help=about)
        command.add_argument("--count", type=int, default=count)
        command.set_defaults(run=run)
    arguments = parser.parse_args()
    folder = tempfile.mkdtemp(prefix="tablefold-harness-")
    print(f"The logs are in {folder}, which is kept only if the run fails.", flush=True)
    if uvloop.run(arguments.run(arguments, folder)):
        return 1
    shutil.rmtree(folder)
    return 0


if __name__ == "__main__":
    sys.exit(main())
