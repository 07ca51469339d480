"""The stages that run the six models under other climates."""

from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from analysis.climate import analogues
from analysis.climate.metrics import flow_metrics, mean_year
from analysis.compiled import Floats
from analysis.errors import InputError
from analysis.io import monthly_changes
from analysis.io.catchments import Catchment
from analysis.progress import tracked
from analysis.study.experiment import Experiment, data_of, design
from analysis.study.file import StudyFile
from analysis.study.fitting import CALIBRATIONS, TRAININGS
from analysis.study.futures import Climate, futures_of
from analysis.study.simulation import simulations
from analysis.study.stage import Inputs, Result, Run, Stage

# Degrees of warming, and the factor on precipitation.
SCENARIOS = {
    "reference": (0, 1),
    "+3 °C": (3, 1),
    "+6 °C": (6, 1),
    "−20 %": (0, 0.8),
    "+20 %": (0, 1.2),
}


def responses(
    run: Run, experiment: Experiment, catchments: list[Catchment], warm_up_years: int
) -> tuple[pd.DataFrame, dict[tuple[str, str], Floats]]:
    """Return the flow metrics and the mean year after the warm-up, by model and gauge."""
    metrics, hydrographs = {}, {}
    for name, catchment, flow in simulations(run, experiment, catchments):
        flow, years = catchment.forcing.on_years(flow, warm_up_years)
        if np.isnan(np.add.reduceat(flow, years.edges[:-1])).all():
            raise InputError(
                "no whole calendar year of weather is left after climate.warm_up_years"
            )
        metrics[name, catchment.gauge] = flow_metrics(flow, years)
        hydrographs[name, catchment.gauge] = mean_year(flow, years)
    index = pd.MultiIndex.from_tuples(metrics, names=["model", "gauge"])
    return pd.DataFrame(metrics.values(), index), hydrographs


def _sensitivity(run: Run, design: dict[str, Any], warm_up_years: int) -> Result:
    experiment = Experiment(run, design)
    targets, tables = list(experiment.source.read(experiment.targets)), {}
    for name, change in SCENARIOS.items():
        changed = [replace(c, forcing=c.forcing.changed(*change)) for c in targets]
        tables[name] = responses(run, experiment, changed, warm_up_years)[0]
    return {"metrics": pd.concat(tables, names=["scenario"])}


class Projector:
    """Carries one climate model's weather to flow, and holds that against the analogues' flow."""

    def __init__(self, run: Run, design: dict[str, Any], climate: Climate) -> None:
        self._run, self._warm_up = run, climate["warm_up_years"]
        self.experiment = Experiment(run, design)
        self.futures = futures_of(run, self.experiment, climate)
        self._reference: tuple[Any, pd.DataFrame] | None = None

    def _features(self, catchment: Catchment) -> Floats:
        weather, area = (
            catchment.forcing,
            self.experiment.source.places["area"].loc[catchment.gauge],
        )
        days = weather.after(self._warm_up)
        water = weather.rain + weather.snow
        return analogues.features(weather.tmean[days], water[days], weather.months[days], area)

    @cached_property
    def _donors(self) -> tuple[pd.DataFrame, Floats]:
        """The observed mean year of each donor, and its features. With no donor, the targets'."""
        experiment, years, features = self.experiment, {}, []
        donors = sorted(set(experiment.gauges) - set(experiment.targets)) or experiment.targets
        for donor in experiment.source.read(donors):
            years[donor.gauge] = mean_year(*donor.forcing.on_years(donor.flow))
            features.append(self._features(donor))
        return pd.DataFrame(years), np.array(features)

    def analogues_of(self, catchment: Catchment) -> pd.DataFrame:
        """Return the observed mean year of each analogue, the closest first."""
        years, features = self._donors
        return years.iloc[:, analogues.nearest(self._features(catchment), features)]

    def respond(
        self, catchments: list[Catchment]
    ) -> tuple[pd.DataFrame, dict[tuple[str, str], Floats]]:
        """Return the `responses` to some weather."""
        return responses(self._run, self.experiment, catchments, self._warm_up)

    def project(self, gcm: str) -> pd.DataFrame:
        """Return a row per model and target: both periods' metrics, the signal, and the misfits."""
        today, later = self.futures.weather(gcm, self.experiment.targets)
        # Monthly changes give every GCM the same reference weather.
        if not self._reference or self._reference[0] is not today[0]:
            self._reference = today[0], self.respond(today)[0]
        metrics, hydrographs = self.respond(later)
        signals, expected = {}, {}
        for before, after in zip(today, later, strict=True):
            (_, cold, dry), (_, warm, wet) = self._features(before)[:3], self._features(after)[:3]
            signals[after.gauge] = {"warming": warm - cold, "wetting": 100 * (wet / dry - 1)}
            expected[after.gauge] = self.analogues_of(after).mean(axis=1).to_numpy()
        misfits = [analogues.misfit(expected[g], year) for (_, g), year in hydrographs.items()]
        parts = {
            "reference": self._reference[1],
            "future": metrics,
            "signal": pd.DataFrame([signals[gauge] for _, gauge in hydrographs], metrics.index),
            "misfit": pd.DataFrame(misfits, metrics.index),
        }
        return pd.concat([part.add_prefix(f"{name}:") for name, part in parts.items()], axis=1)


def _projections(run: Run, design: dict[str, Any], climate: Climate) -> Result:
    projector = Projector(run, design, climate)
    gcms = tracked(projector.futures.gcms, "Projecting")
    table = pd.concat(
        {gcm: run.part(gcm, partial(projector.project, gcm)) for gcm in gcms}, names=["gcm"]
    )
    result = {
        name: table.filter(like=f"{name}:").rename(columns=lambda column: column.split(":")[1])
        for name in ("reference", "future", "signal", "misfit")
    }
    return result | {"signal": result["signal"].xs("gr4j", level="model")}


def climate_settings(study: StudyFile) -> dict[str, Any]:
    """Return the settings of the projections."""
    climate = study.climate.model_dump(mode="json") | {"seed": study.seed}
    return {"design": design(study), "climate": climate}


def climate_data(study: StudyFile) -> Inputs:
    """Return the files of the catchments and of the climate models."""
    if study.climate.source == "monthly":
        return {**data_of(study), "cmip6-monthly": monthly_changes.FILES}
    if "gcms" not in study.folders:
        raise InputError('climate.source is "daily": name the folder of its files as folders.gcms')
    return {**data_of(study), "gcms": ()}


SENSITIVITY = Stage(
    "sensitivity",
    "the targets under four simple changes of the weather",
    _sensitivity,
    lambda study: {"design": design(study), "warm_up_years": study.climate.warm_up_years},
    data_of,
    1,
    needs=(*CALIBRATIONS, *TRAININGS),
)
PROJECTIONS = Stage(
    "projections",
    "the targets under each climate model, and their analogues",
    _projections,
    climate_settings,
    climate_data,
    5,
    needs=(*CALIBRATIONS, *TRAININGS),
    check=Projector,
)
