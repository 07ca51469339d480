"""Expected values from independent implementations."""

from pathlib import Path

import pandas as pd

FOLDER = Path(__file__).parent
RIVERS = ["au_saumon", "baskatong", "leaf", "leaf_dry"]


def table(name, index=0):
    return pd.read_csv(FOLDER / f"{name}.csv", index_col=index)


def dated(name):
    return pd.read_csv(FOLDER / f"{name}.csv", index_col="date", parse_dates=True)


def pair(river):
    """Return the keywords `observed` and `simulated`."""
    return dict(dated(f"diagnostics/{river}").items())
