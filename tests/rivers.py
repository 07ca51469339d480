"""Generated rivers with persistent wet and dry years, and two imperfect models of each."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

# The height of the spring flood, and the size of the daily noise in ln Q.
KINDS = {"snowmelt": (8.0, 0.25), "mixed": (3.0, 0.5), "flashy": (1.0, 0.8)}


def persistent(random, count, memory):
    """Return a stationary AR(1) series of unit variance."""
    noise = random.standard_normal(count + 100) * np.sqrt(1 - memory**2)
    return lfilter([1], [1, -memory], noise)[100:]


def river(seed, years=30, kind="mixed", memory=0.5, start="1980-10-01"):
    """Return a table with `observed`, `simulated` and `other`. `memory` links successive years."""
    random = np.random.default_rng(seed)
    dates = pd.date_range(start, periods=round(years * 365.25), unit="s")
    time = np.arange(len(dates)) / 365.25
    flood, noise = KINDS[kind]

    def yearly():
        return np.interp(time, np.arange(years + 2) - 0.5, persistent(random, years + 2, memory))

    def daily():
        return persistent(random, len(dates), 0.85)

    def regime(peak):
        return 1 + flood * np.exp(4 * (np.cos(2 * np.pi * (dates.day_of_year - peak) / 365.25) - 1))

    wetness, weather = 0.25 * yearly(), noise * daily()

    def model(peak, response, bias):
        error = 0.1 * yearly() + 0.4 * noise * daily()
        return bias * regime(peak) * np.exp(response * wetness + 0.8 * weather + error)

    columns = {
        "observed": regime(130) * np.exp(wetness + weather),
        "simulated": model(138, 0.7, 1.05),
        "other": model(125, 0.4, 0.9),
    }
    return pd.DataFrame({name: np.asarray(flow) for name, flow in columns.items()}, dates)
