"""The real rivers that ship with the package."""

import pandas as pd

from analysis.errors import InputError
from analysis.paths import DATA

RIVERS = {
    "au_saumon": "Au Saumon, Quebec",
    "baskatong": "Baskatong, Quebec",
    "leaf": "Leaf River, Mississippi",
}
EXAMPLE = DATA / "sample" / "example" / "baskatong.csv"


def sample_river(name: str) -> pd.DataFrame:
    """Return daily `flow` and `precipitation` (mm/day) of "au_saumon", "baskatong" or "leaf".

    The two Quebec rivers also have `tmean` (°C). The data are from Université Laval (MIT licence).
    """
    if name not in RIVERS:
        raise InputError(f"unknown river {name!r}: choose from {', '.join(RIVERS)}")
    return pd.read_csv(DATA / "sample" / f"{name}.csv", index_col="date", parse_dates=True)


def example_pair() -> pd.DataFrame:
    """Return Baskatong's `observed` flow, and that `simulated` by an uncalibrated bucket model."""
    return pd.read_csv(EXAMPLE, index_col="date", parse_dates=True)
