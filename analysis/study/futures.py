"""The weather of each climate model, today and in the future, from either source."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Protocol

import numpy as np
import pandas as pd

from analysis.climate.correction import mbcn
from analysis.errors import InputError
from analysis.io import monthly_changes
from analysis.io.catchments import Catchment
from analysis.models.forcing import Forcing, forcing_of
from analysis.study.experiment import Experiment
from analysis.study.stage import Run

Climate = Mapping[str, Any]  # the study's [climate] table


class Futures(Protocol):
    """Making one checks that all that it will need is there."""

    gcms: list[str]

    def weather(self, gcm: str, targets: list[str]) -> tuple[list[Catchment], list[Catchment]]:
        """Return some targets under the reference weather, and under the future's."""


class MonthlyChanges:
    """Observed weather, shifted by each month's change over the catchment's region."""

    def __init__(self, run: Run, experiment: Experiment, climate: Climate) -> None:
        self._today = {c.gauge: c for c in experiment.source.read(experiment.targets)}
        places = experiment.source.places.loc[experiment.targets]
        regions = map(monthly_changes.region_of, places["latitude"], places["longitude"])
        self._regions, folder = (
            dict(zip(places.index, regions, strict=True)),
            run.folder("cmip6-monthly"),
        )
        periods = climate["scenario"], climate["reference"], climate["future"]
        self._changes = {
            region: monthly_changes.monthly_changes(folder, region, *periods)
            for region in set(self._regions.values())
        }
        table = pd.concat(self._changes)
        self.gcms = climate["gcms"] or list(table.index.unique("gcm"))
        for gcm in self.gcms:
            if (
                gcm not in table.index.unique("gcm")
                or table.xs(gcm, level="gcm").isna().to_numpy().any()
            ):
                raise InputError(
                    f"the monthly changes lack {gcm}, or some of its years: see climate.gcms"
                )

    def weather(self, gcm: str, targets: list[str]) -> tuple[list[Catchment], list[Catchment]]:
        """Return the observed weather, and the same with the changes."""
        today, later = [self._today[gauge] for gauge in targets], []
        for catchment in today:
            changes = self._changes[self._regions[catchment.gauge]].xs(gcm).to_numpy()
            shifted = catchment.forcing.shifted(*changes[catchment.forcing.months - 1].T)
            later.append(replace(catchment, forcing=shifted))
        return today, later


def _table(forcing: Forcing) -> pd.DataFrame:
    tmin, tmax = forcing.tmin_and_tmax()
    columns = {"tmin": tmin, "tmax": tmax, "precipitation": forcing.rain + forcing.snow}
    return pd.DataFrame(columns, forcing.index)


class CorrectedDays:
    """A model's daily weather, corrected by MBCn against the observed reference period."""

    def __init__(self, run: Run, experiment: Experiment, climate: Climate) -> None:
        from analysis.io.gcms import VARIABLES, DailyGcms

        self._files, self._variables = DailyGcms(run.folder("gcms"), climate["scenario"]), VARIABLES
        self._periods, self._seed = (climate["reference"], climate["future"]), climate["seed"]
        self._places = experiment.source.places.loc[experiment.targets]
        self.gcms = climate["gcms"] or self._files.names
        if not self.gcms:
            raise InputError(f"{run.folder('gcms')}: no file has the name of daily CMIP6 output")
        for gcm in self.gcms:
            for variable in VARIABLES.values():
                for period in self._periods:
                    self._files.series(gcm, variable, period, self._places, trial=True)
        observed = experiment.source.read(experiment.targets, tuple(climate["reference"]))
        self._observed = {catchment.gauge: catchment for catchment in observed}

    def weather(self, gcm: str, targets: list[str]) -> tuple[list[Catchment], list[Catchment]]:
        """Return the corrected weather of both periods, in the model's calendar."""
        raw = []
        for period in self._periods:
            places = self._places.loc[targets]
            series = [self._files.series(gcm, v, period, places) for v in self._variables.values()]
            raw.append((series[0][0].index, np.stack([values for _, values in series], 2)))
        today, later = [], []
        for column, gauge in enumerate(targets):
            catchment = self._observed[gauge]
            past, future = (
                pd.DataFrame(v[:, column], dates, list(self._variables)) for dates, v in raw
            )
            fixed = mbcn(
                observed=_table(catchment.forcing), historical=past, future=future, seed=self._seed
            )
            today.append(replace(catchment, forcing=forcing_of(fixed.historical)))
            later.append(replace(catchment, forcing=forcing_of(fixed.future)))
        return today, later


def futures_of(run: Run, experiment: Experiment, climate: Climate) -> Futures:
    """Open the study's source."""
    source = MonthlyChanges if climate["source"] == "monthly" else CorrectedDays
    return source(run, experiment, climate)
