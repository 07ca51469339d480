"""MBCn beside xsdba, on four generated variables."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr
import xsdba

import analysis
from analysis.climate.mbcn import energy_distance
from tests.benchmarks.peers import best

NAMES = ["dtr", "pr", "tas", "wind"]


def weather(seed, days, link, bias):
    random = np.random.default_rng(seed)
    time = xr.date_range("1971-01-01", periods=days, calendar="noleap")
    season = np.cos(2 * np.pi * np.arange(days) / 365)
    z = random.standard_normal((4, days))
    z[1:] += link * z[0]
    columns = [
        np.exp(2 + 0.3 * z[0]),
        bias * np.maximum(z[1] + 0.2, 0) ** 2 * 4,
        5 * bias - 12 * season + 4 * z[2],
        np.exp(1 + 0.4 * bias * z[3]),
    ]
    return pd.DataFrame(dict(zip(NAMES, columns, strict=True)), time)


def peer(observed, historical, future):
    """Train, and adjust the future. Ours adjusts the historical days as well."""
    ref, hist, sim = (
        xsdba.stack_variables(
            xr.Dataset(
                {n: ("time", t[n].to_numpy(), {"units": "1"}) for n in NAMES}, {"time": t.index}
            )
        )
        for t in (observed, historical, future)
    )
    with warnings.catch_warnings(action="ignore"):
        fitted = xsdba.MBCn.train(
            ref, hist, base_kws={"nquantiles": 20, "group": "time"}, n_iter=30, n_escore=-1
        )
        ratios = {"kind": "*", "jitter_under_thresh_value": "0.025", "adapt_freq_thresh": "0.05"}
        kinds = {"pr": ratios, "dtr": {"kind": "*"}, "wind": {"kind": "*"}}
        linear = {"interp": "linear", "extrapolation": "constant"}
        adjusted = fitted.adjust(sim, ref, hist, base_kws_vars=kinds, adj_kws=linear)
        return adjusted.transpose("multivar", "time").to_numpy()


def main():
    for days in (10_950, 3_650, 36_500):
        # The future is another draw of the model's present, so both should match the observations.
        samples = {
            "observed": weather(1, days, -0.6, 1),
            "historical": weather(2, days, 0.4, 1.4),
            "future": weather(3, days, 0.4, 1.4),
        }
        step, truth = max(1, days // 3650), samples["observed"].to_numpy().T
        distance = energy_distance(truth[:, ::step], peer(**samples)[:, ::step])
        theirs = best(partial(peer, **samples), 3)
        print(f"4 variables × {days} days: xsdba {theirs:.2f} s, distance {distance:.2f}")
        for by in (None, "month"):
            ours = partial(analysis.mbcn, **samples, ratio=["dtr", "pr", "wind"], by=by)
            distance = energy_distance(truth[:, ::step], ours().future.to_numpy().T[:, ::step])
            seconds = best(ours)
            print(f"  by {by}: {seconds:.3f} s, distance {distance:.2f}: {theirs / seconds:.1f}×")
