"""The modelling stages, shrunk, on generated files in the layout of HYSETS."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose

import analysis
from analysis.io.catchments import DESCRIPTORS
from analysis.models.registry import CONCEPTUAL, LSTMS
from analysis.study.experiment import Experiment, data_of, design
from analysis.study.stage import Run
from tests.models.weather import LATITUDE, forcing, parameters

IDS, AREAS = ["01AD002", "01013500", "02OA054"], np.array([864.0, 432.0, 86.4])
STUDY = """
folders.hysets = "hysets"
catchments = { dataset = "hysets", targets = "targets.txt", donors = ["02OA054"] }
calibration = { evaluations = 200, warm_up_years = 1 }
lstm = { network = "residual", units = 8, warm_up_days = 9, batch = 256, epochs = 2, averaging = 0 }

[periods]
weather = [2000-10-01, 2006-09-30]
fitting = [2000-10-01, 2006-09-30]
stopping = [2002-10-01, 2003-09-30]
test = [2003-10-01, 2005-09-30]
"""
FITS = [*CONCEPTUAL, *LSTMS]


def study_in(folder, test_factor=1.0):
    (folder / "hysets").mkdir(parents=True)
    weather = forcing()
    flow = analysis.simulate("gr4j", weather, parameters("gr4j"), latitude=LATITUDE)
    flow["2003-10":"2005-09"] *= test_factor
    daily = {
        "2m_tasmin": weather["tmin"],
        "2m_tasmax": weather["tmax"],
        "total_precipitation": weather["rain"] + weather["snow"],
        "snowfall": weather["snow"],
    }
    files = {
        "ERA5": {name: np.tile(series, (3, 1)) for name, series in daily.items()},
        "QC_stations": {"discharge": np.outer(AREAS / 86.4, flow)},
        "nonQC_stations": {"discharge": np.ones((3, len(flow)))},
    }
    for source, variables in files.items():
        dataset = {name: (("watershed", "time"), values) for name, values in variables.items()}
        dataset["watershedID"] = ("watershed", [1, 2, 3])
        path = folder / "hysets" / f"HYSETS_2023_update_{source}.nc"
        xr.Dataset(dataset, {"time": weather.index.to_numpy()}).to_netcdf(path)
    table = pd.DataFrame({name: [1.0, 2, 3] for name in DESCRIPTORS["hysets"]})
    table = table.assign(Watershed_ID=[1, 2, 3], Official_ID=IDS, Drainage_Area_km2=AREAS)
    table = table.assign(Centroid_Lat_deg_N=LATITUDE, Centroid_Lon_deg_E=[-70, -72, -74])
    table.to_csv(folder / "hysets" / "HYSETS_watershed_properties.txt", sep=";", index=False)
    (folder / "targets.txt").write_text("01AD002\n1013500\n")
    (folder / "study.toml").write_text(STUDY)
    return analysis.open_study(folder / "study.toml")


def test_from_files_to_chapters(tmp_path, command):
    study = study_in(tmp_path)
    scores = study.result("performance")["scores"].xs("test")
    covered = scores.groupby("model", sort=False).size().to_dict()
    assert covered == dict.fromkeys(FITS, 3) | {"lstm-r": 2}
    assert (scores["days"] == 731).all()

    observed = analysis.simulate("gr4j", forcing(), parameters("gr4j"), latitude=LATITUDE)
    fitted = study.result("hmets")["parameters"].loc["01013500"]
    simulated = analysis.simulate("hmets", forcing(), fitted, latitude=LATITUDE)
    expected = analysis.nse(observed=observed["2003-10":"2005-09"], simulated=simulated)
    assert scores.loc[("hmets", "01013500"), "nse"] == pytest.approx(expected)

    command("book", "catchments", "performance", "--study", "study.toml", "-p", "evaluations", "64")
    page = (tmp_path / "_build/html/models/performance.html").read_text(encoding="utf-8")
    assert "not those of the benchmarks" in page


def test_no_flow_of_the_test_period_reaches_a_fit(tmp_path):
    honest, spoiled = study_in(tmp_path / "a"), study_in(tmp_path / "b", test_factor=3)
    for name in FITS:
        assert honest.location(name) is None or honest.location(name) != spoiled.location(name)
        first, second = honest.result(name), spoiled.result(name)
        if name in LSTMS:
            assert first["weights"].read_bytes() == second["weights"].read_bytes()
        else:
            pd.testing.assert_frame_equal(
                first["parameters"], second["parameters"], check_exact=True
            )
    before, after = (s.result("performance")["scores"]["kge_beta"] for s in (honest, spoiled))
    assert_allclose(before["test"], 3 * after["test"])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"targets.txt"', '"none.txt"', "no file .*none.txt"),
        ("02OA054", "99ZZ999", "no catchment 99ZZ999"),
        ("test = [2003-10-01, 2005", "test = [2003-10-01, 2015", "periods.test reaches outside"),
        ("weather = [2000", "weather = [1990", "catchment 01013500: .* on 1990-10-01 is missing"),
    ],
)
def test_a_fault_is_told_before_the_long_work(old, new, cause, tmp_path):
    study_in(tmp_path)
    (tmp_path / "study.toml").write_text(STUDY.replace(old, new))
    with pytest.raises(analysis.InputError, match=cause):
        analysis.open_study(tmp_path / "study.toml").result("gr4j")


def test_the_shipped_results_cover_every_catchment():
    study = analysis.open_study()
    scores = study.result("performance")["scores"].xs("test")
    assert scores.groupby("model").size().to_dict() == dict.fromkeys(FITS, 671) | {"lstm-r": 148}
    assert study.result("catchments")["climates"]["target"].sum() == 148


@pytest.mark.mirror
@pytest.mark.parametrize("name", CONCEPTUAL)
def test_a_shipped_calibration_comes_from_the_code_and_not_from_the_test_decade(name, camels):
    study, catchment = camels
    weather = catchment.forcing
    table = dict(
        zip(["tmin", "tmax"], weather.extremes, strict=True), rain=weather.rain, snow=weather.snow
    )
    table, observed = pd.DataFrame(table, weather.index), pd.Series(catchment.flow, weather.index)
    observed["1989-10-01":"1999-09-30"] = np.nan
    stored, place = study.result(name), {"latitude": catchment.latitude}
    flow = analysis.simulate(name, table, stored["parameters"].loc[catchment.gauge], **place)
    score = stored["scores"].loc[catchment.gauge, "score"]
    assert analysis.kge(observed=observed["1982":], simulated=flow) == pytest.approx(
        score, abs=1e-9
    )
    # Another processor's rounding can take the search along another path.
    again = analysis.calibrate(name, table, observed=observed, **place)
    assert again.score == pytest.approx(score, abs=0.01)


@pytest.fixture(scope="module")
def camels():
    study = analysis.open_study()
    run = Run(data_of(study.settings), {}, None, {})
    return study, next(Experiment(run, design(study.settings)).source.read(["01022500"]))
