import numpy as np
import pandas as pd
import pytest

import analysis
from analysis.diagnostics.climatology import kge_of_climatology
from tests.rivers import river


def days(*values):
    return pd.Series(values, pd.date_range("2001-01-01", periods=len(values)), dtype=float)


def test_a_case_worked_by_hand_is_not_symmetric():
    o, s = days(1, 2, 3, 6), days(2, 2, 6, 6)
    row = analysis.evaluate(observed=o, simulated=s).scores.iloc[0]
    assert row["nse"] == pytest.approx(1 - 10 / 14)
    assert analysis.nse(observed=s, simulated=o) == pytest.approx(1 - 10 / 16)
    r, beta, gamma = 12 / (14 * 16) ** 0.5, 4 / 3, (16 / 14) ** 0.5 / (4 / 3)
    assert row[["kge_r", "kge_beta", "kge_gamma"]].tolist() == pytest.approx([r, beta, gamma])
    assert row["kge"] == pytest.approx(1 - np.linalg.norm(np.array([r, beta, gamma]) - 1))
    assert row["nrmse"] == pytest.approx((10 / 4) ** 0.5 / 5)


@pytest.mark.parametrize("function", [analysis.nse, analysis.kge, analysis.evaluate])
def test_the_series_go_by_keyword(function):
    with pytest.raises(TypeError):
        function(days(1, 2), days(2, 1))


def test_a_day_missing_in_either_is_missing_in_both():
    o, s = days(1, 2, np.nan, 3, 50, 6), days(2, 2, 80, 6, np.nan, 6)
    row = analysis.evaluate(observed=o, simulated=s).scores.iloc[0]
    assert (row["days"], row["nse"], row["epsilon"]) == pytest.approx((4, 1 - 10 / 14, 0.03))


def test_a_large_mean_costs_no_digits():
    o, s = days(1, 2, 3, 6) + 1e9, days(2, 2, 6, 6) + 1e9
    assert analysis.nse(observed=o, simulated=s) == pytest.approx(1 - 10 / 14, abs=1e-14)


def test_constant_observations_give_nan_and_a_reason():
    with pytest.warns(analysis.UndefinedWarning, match="observed flow is constant"):
        assert np.isnan(analysis.nse(observed=days(0.1, 0.1, 0.1), simulated=days(1, 2, 3)))


@pytest.mark.parametrize("month", range(1, 13))
def test_the_climatology_against_a_loop_over_years(month):
    flow = river(month, 14, start="1987-02-11")["observed"]
    flow.iloc[700:900] = np.nan
    year = flow.index.year + (flow.index.month >= month)
    day = np.minimum(flow.index.day_of_year, 365)
    prediction = pd.Series(np.nan, flow.index)
    for left_out in set(year):
        means = flow[year != left_out].groupby(day[year != left_out]).mean()
        prediction[year == left_out] = means[day[year == left_out]].to_numpy()
    expected = 1 - ((flow - prediction) ** 2).sum() / ((flow - flow.mean()) ** 2).sum()
    ours = analysis.regime(flow, water_year_start=month)["nse_climatology"].iloc[0]
    assert ours == pytest.approx(expected, abs=1e-12)


def test_in_sample_the_climatology_scores_the_seasonal_fraction():
    flow = river(3)["observed"]
    parts = analysis.decompose(flow)
    both, fraction = {"observed": flow, "simulated": parts.seasonal}, parts.fractions["seasonal"]
    assert analysis.nse(**both) == pytest.approx(fraction, abs=1e-12)
    assert analysis.kge(**both) == pytest.approx(kge_of_climatology(fraction), abs=1e-12)


def test_the_split_sample_of_two_kinds_of_year():
    dates = pd.date_range("1980-10-01", "2004-09-30")
    wet = pd.Series((dates.year + (dates.month >= 10)) % 2, dates)
    flow = 5 + 2 * np.sin(2 * np.pi * dates.day_of_year.to_numpy() / 365) + 0.5 * wet
    row = analysis.regime(flow, precipitation=1.0 + wet).iloc[0]
    assert row["nse_split_precipitation"] == pytest.approx(1 - 0.5**2 / 2, abs=1e-3)
    assert row["nse_split_random"] > row["nse_split_precipitation"] + 0.05
    short = analysis.regime(flow[:"1995"], precipitation=1.0 + wet).iloc[0]
    assert np.isnan(short["nse_split_random"])
    assert "20 are needed" in short["notes"]
