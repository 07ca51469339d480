"""Whole commands, from the start of Python to the last file written."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import xarray as xr

from tests.benchmarks.peers import eflowcalc_seconds, gauges


def command(*arguments):
    """Return the seconds and the peak memory, in GB, of one run."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "analysis", *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"analysis {arguments[0]} failed")
    scale = 1e9 if sys.platform == "darwin" else 1e6
    return time.perf_counter() - start, usage.ru_maxrss / scale


def show(name, *arguments, repeats=3):
    seconds = min(command(*arguments)[0] for _ in range(repeats))
    print(f"  {name:<44} {seconds:6.2f} s", flush=True)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        out = "--out", folder / "out"
        show("--help", "--help", repeats=5)
        show("evaluate, one gauge to a report", "evaluate", "--example", *out)
        show("regime, one gauge", "regime", "--example", *out)

        observed, simulated = gauges(671, 30)
        for name, table in (("observed", observed), ("simulated", simulated)):
            table.to_parquet(folder / f"{name}.parquet")
            table.round(4).to_csv(folder / f"{name}.csv")
            xr.DataArray(table, dims=["date", "gauge"], name="flow").to_netcdf(
                folder / f"{name}.nc"
            )
        for kind in ("parquet", "nc", "csv"):
            files = folder / f"observed.{kind}", folder / f"simulated.{kind}"
            show(f"evaluate, 671 gauges × 30 years from .{kind}", "evaluate", *files, *out)
        show("regime, the same from .parquet", "regime", folder / "observed.parquet", *out)
        theirs = eflowcalc_seconds(observed, simulated)
        print(f"  {'eflowcalc, its indicators alone, in memory':<44} {theirs:6.2f} s")
