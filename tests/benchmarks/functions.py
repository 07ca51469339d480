"""The Python functions beside their peers."""

from functools import partial

import analysis
from tests.benchmarks.peers import best, eflowcalc_seconds, gauges, hydroeval_seconds


def report(name, ours, peer, theirs, count):
    print(
        f"  {name:<9} {1e3 * ours / count:7.3f} ms a gauge; "
        f"{peer} {1e3 * theirs / count:7.3f} ms: {theirs / ours:4.1f}×",
        flush=True,
    )


def main():
    for count, years in ((500, 30), (1500, 10), (50, 100), (1, 30)):
        print(f"{count} gauges × {years} years")
        observed, simulated = gauges(count, years)
        both = {"observed": observed, "simulated": simulated}
        flows = {side: table.squeeze() for side, table in both.items()}  # one gauge is a Series
        ours = best(partial(analysis.evaluate, **flows))
        report("evaluate", ours, "eflowcalc", eflowcalc_seconds(**both), count)
        for score in ("nse", "kge"):
            ours = best(partial(getattr(analysis, score), **flows))
            report(score, ours, "hydroeval", hydroeval_seconds(score, **both), count)
