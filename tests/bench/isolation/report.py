"""A load's figures, and whether they meet the targets."""

from statistics import median

from tests.bench.isolation.client import REST_SECONDS
from tests.bench.isolation.loads import MUST_FINISH
from tests.bench.isolation.quiet import CALLS, IDLE_MOVES

WORST_MS = 50
MEDIAN_MS = 10
MOVES_FOR_A_MEDIAN = 10


def _during(samples, phases, after_seconds=0):
    """The moves that overlap a phase, or the next move if it was so short that none does."""
    found = set()
    for phase in phases:
        later = [sample for sample in samples if sample.answered.wall >= phase.start]
        end = phase.end + after_seconds
        found.update(
            [sample for sample in later if sample.sent.wall <= end] or later[:1] or samples[-1:]
        )
    return found


def _waits(samples, phases, until="answered", rest=REST_SECONDS):
    """The worst also covers the rest after a phase, in which the server may be clearing up."""
    during, with_rest = _during(samples, phases), _during(samples, phases, rest)

    def ms(chosen, clock):
        return [1000 * (getattr(getattr(s, until), clock) - getattr(s.sent, clock)) for s in chosen]

    return {
        "moves": len(during),
        "cpu_worst_ms": max(ms(with_rest, "loop_cpu")),
        "cpu_median_ms": median(ms(during, "loop_cpu")),
        "wall_worst_ms": max(ms(with_rest, "wall")),
        "wall_median_ms": median(ms(during, "wall")),
    }


def figures(plan, samples, errors, phases, outcome):
    verdict = _waits(samples, phases)
    parts = {call: _waits([s for s in samples if s.call == call], phases) for call in CALLS}
    if len(names := dict.fromkeys(phase.name for phase in phases)) > 1:
        for name in names:
            parts[name] = _waits(samples, [each for each in phases if each.name == name], rest=0)
    # The many moves of a light part must not hide a heavy one.
    judged = [verdict, *(w for w in parts.values() if w["moves"] >= MOVES_FOR_A_MEDIAN)]
    met = {
        "worst": verdict["cpu_worst_ms"] <= WORST_MS,
        "median": all(waits["cpu_median_ms"] <= MEDIAN_MS for waits in judged),
        "no_quiet_errors": not errors,
        "all_answered": not any(tally["unanswered"] for tally in outcome["work"].values()),
    }
    # A larger load may be refused, but these may not.
    if plan.load in MUST_FINISH and plan.scale <= 1:
        met["all_done"] = all(each["done"] == each["asked"] for each in outcome["work"].values())
    idle = (s.answered.loop_cpu - s.sent.loop_cpu for s in samples[:IDLE_MOVES])
    return {
        "load": plan.load,
        "scale": plan.scale,
        "met": met,
        "verdict": verdict,
        "verdict_by_part": parts,
        "spectator": _waits(samples, phases, until="watched"),
        "idle_cpu_median_ms": 1000 * median(idle),
        "quiet_errors": errors,
        "seconds_a_round": sum(phase.end - phase.start for phase in phases) / outcome["rounds"],
        **outcome,
    }


def _waits_in_words(waits):
    return (
        "CPU worst {cpu_worst_ms:,.1f}, median {cpu_median_ms:,.1f};"
        " wall {wall_worst_ms:,.1f}, {wall_median_ms:,.1f} ms; {moves:,} moves"
    ).format(**waits)


def _counts_in_words(counts):
    return ", ".join(f"{number:,} {name}" for name, number in counts.items())


def in_words(run):
    targets = {"worst": f"worst {WORST_MS} ms", "median": f"median {MEDIAN_MS} ms"}
    verdicts = (
        f"{targets.get(name, name.replace('_', ' '))} {'met' if is_met else 'MISSED'}"
        for name, is_met in run["met"].items()
    )
    lines = {"quiet move": _waits_in_words(run["verdict"])}
    lines |= {f"  {name}": _waits_in_words(waits) for name, waits in run["verdict_by_part"].items()}
    lines["its spectator"] = _waits_in_words(run["spectator"])
    lines["its errors"] = _counts_in_words(run["quiet_errors"])
    lines["when idle"] = f"CPU median {run['idle_cpu_median_ms']:.1f} ms"
    lines["rounds"] = f"{run['rounds']} of {run['seconds_a_round']:.2f} s"
    for unit, tally in run["work"].items():
        rest = tally["refused"] | {"unanswered": tally["unanswered"]}
        lines[unit] = f"{tally['done']:,} done of {tally['asked']:,}, {_counts_in_words(rest)}"
    lines["also"] = _counts_in_words(run["counts"])
    lines["memory"] = (
        "{idle_mib:,.0f} MiB idle, {peak_mib:,.0f} at its peak, and {children_peak_mib:,.0f} in"
        " child processes"
    ).format(**run["server_memory"])
    details = (f"  {name:14} {text}" for name, text in lines.items() if text)
    return "\n".join([f"{run['load']} x{run['scale']:g}: {', '.join(verdicts)}", *details])
