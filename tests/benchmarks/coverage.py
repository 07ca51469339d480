"""How often the 90 % intervals hold the long-run score of a generated river."""

import numpy as np
import pandas as pd

import analysis
from tests.rivers import KINDS, river

LONG_RUN = 1_900  # years


def evaluate(table, min_years=10):
    models = {name: table[name] for name in ("simulated", "other")}
    return analysis.evaluate(observed=table["observed"], simulated=models, min_years=min_years)


def rows(result):
    """Return the first model's scores and its lead over the second, by a common label."""
    own = result.intervals.xs("simulated", level="model").droplevel("gauge")
    lead = result.differences.droplevel(["gauge", "model", "other"])
    return pd.concat({"score": own, "difference": lead.rename(columns={"difference": "value"})})


def coverage(kind, lengths, trials, first_seed=0, memory=0.5, long_runs=8):
    """Return the share of intervals that hold the truth, with a column per record length."""
    runs = [river(10**6 + k, LONG_RUN, kind, memory) for k in range(long_runs)]
    truth = np.mean([rows(evaluate(run))["value"] for run in runs], axis=0)
    shares = {}
    for years in lengths:
        seeds = range(first_seed, first_seed + trials)
        found = [rows(evaluate(river(seed, years, kind, memory), min(years, 10))) for seed in seeds]
        shares[years] = sum((f["low"] <= truth) & (truth <= f["high"]) for f in found) / trials
    return pd.DataFrame(shares)


def main():
    # The tests use other seeds, and so did the choice of method.
    tables = {kind: coverage(kind, (30, 10, 5), 1000, first_seed=50_000) for kind in KINDS}
    tables["mixed, memory 0.7"] = coverage("mixed", (30, 10, 5), 1000, 50_000, memory=0.7)
    print((100 * pd.concat(tables, axis=1)).round(1).to_string())


if __name__ == "__main__":
    main()
