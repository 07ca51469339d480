"""`make bench`: each benchmark by name, or the quick ones, on one core."""

import importlib
import os
import sys

for library in ("OPENBLAS", "OMP", "MKL", "NUMBA"):
    os.environ[f"{library}_NUM_THREADS"] = "1"
if hasattr(os, "sched_setaffinity"):
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

for name in sys.argv[1:] or ["functions", "commands", "models", "mbcn"]:
    print(f"\n{name}", flush=True)
    importlib.import_module(f"tests.benchmarks.{name}").main()
