import numpy as np
import pandas as pd
import pytest

from analysis.climate.koppen import koppen_zone


def normals(coldest, hottest, summer, winter):
    """Six like months of summer and six of winter, with their precipitation in mm."""
    row = {"t_mean": (coldest + hottest) / 2, "t_coldest": coldest, "t_hottest": hottest}
    row |= {"months_above_10": (np.linspace(coldest, hottest, 12) > 10).sum()}
    row |= {"p_annual": 6 * (summer + winter), "p_driest": min(summer, winter)}
    for half, month in (("summer", summer), ("winter", winter)):
        row |= {f"p_{half}": 6 * month, f"p_{half}_driest": month, f"p_{half}_wettest": month}
    return pd.DataFrame([row])


@pytest.mark.parametrize(
    ("zone", "climate"),
    [
        ("Af", (25, 27, 200, 100)),
        ("Am", (25, 27, 350, 40)),
        ("Aw", (25, 27, 200, 5)),
        ("BWh", (15, 35, 5, 5)),
        ("Csa", (8, 25, 10, 100)),
        ("Cfb", (4, 18, 60, 60)),
        ("Dfc", (-20, 14, 60, 40)),
        ("Dwb", (-10, 20, 110, 5)),
        ("ET", (-20, 6, 40, 40)),
        # 420 mm is under 10 × (2 × 10 + 28) in summer, but not under 10 × (2 × 10) in winter.
        ("BSk", (1, 19, 60, 10)),
        ("Csb", (1, 19, 10, 60)),
    ],
)
def test_zones_worked_by_hand(zone, climate):
    assert koppen_zone(normals(*climate)).tolist() == [zone]
