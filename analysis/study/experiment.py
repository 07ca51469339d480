"""The modelling experiment: which catchments, and which of their days serve what."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.compiled import Flags
from analysis.errors import InputError
from analysis.io.catchments import CAMELS_TABLES, Catchment, CatchmentSet, PublishedCatchments
from analysis.io.own_catchments import OwnCatchments
from analysis.study.file import StudyFile
from analysis.study.stage import Inputs, Run

# The default targets stand in for the article's 148 snowy catchments of northeastern America.
_REGIONS, _YEARS_OF_FLOW, _TARGETS = (1, 2, 4, 5), 25, 148


def _ids(key: str, listed: list[str] | Path | None) -> list[str] | None:
    if not isinstance(listed, Path):
        return listed
    if not listed.is_file():
        raise InputError(f"catchments.{key}: there is no file {listed}; list the gauges' ids in it")
    return listed.read_text(encoding="utf-8-sig", errors="replace").replace(",", " ").split()


def design(study: StudyFile) -> dict[str, Any]:
    """Return the settings that every modelling stage depends on."""
    chosen = study.catchments
    lists = {key: _ids(key, getattr(chosen, key)) for key in ("targets", "donors")}
    if lists["targets"] == [] or (chosen.dataset == "hysets" and None in lists.values()):
        raise InputError("list the gauges' ids in catchments.targets, and any catchments.donors")
    weather = study.periods.weather
    for name, (first, last) in study.periods:
        if first < weather[0] or last > weather[1]:
            raise InputError(f"periods.{name} reaches outside periods.weather")
    return {"dataset": chosen.dataset, **lists, "periods": study.periods.model_dump(mode="json")}


def data_of(study: StudyFile) -> Inputs:
    """Return the files that every modelling stage reads."""
    if study.catchments.dataset == "camels-us":
        return {"camels-us": ("*_streamflow_qc.txt", "*_forcing_leap.txt", *CAMELS_TABLES)}
    if (name := study.catchments.dataset) not in study.folders:
        raise InputError(f"catchments.dataset is {name!r}: name its folder as folders.{name}")
    return {name: ()}


class Experiment:
    """The catchments and periods of a `design`."""

    def __init__(self, run: Run, design: Mapping[str, Any]) -> None:
        self._design, self.periods = design, design["periods"]
        name, period = design["dataset"], self.periods["weather"]
        folder = run.folder(name)
        self.source: CatchmentSet = (
            OwnCatchments(folder, period)
            if name == "own"
            else PublishedCatchments(name, folder, period)
        )
        self.dates = pd.date_range(*self.periods["weather"])

    @cached_property
    def targets(self) -> list[str]:
        """The catchments whose future is studied."""
        if self._design["targets"] is not None:
            return self.source.known(self._design["targets"])
        if not isinstance(self.source, PublishedCatchments):
            donors = self.source.known(self._design["donors"] or [])
            return [gauge for gauge in self.source.places.index if gauge not in donors]
        table = self.source.attributes
        region = table[table["huc_02"].isin(_REGIONS)]
        days = np.array([np.isfinite(self.source.flow[gauge].flow).sum() for gauge in region.index])
        return sorted(region[days >= 365 * _YEARS_OF_FLOW]["frac_snow"].nlargest(_TARGETS).index)

    @cached_property
    def gauges(self) -> list[str]:
        """The targets and the donors."""
        donors = self._design["donors"]
        others = self.source.places.index if donors is None else self.source.known(donors)
        return sorted({*self.targets, *others})

    def days(self, period: str) -> Flags:
        """Mark the days of a period."""
        first, last = self.periods[period]
        return np.asarray((self.dates >= first) & (self.dates <= last))

    def calibration_days(self, warm_up_years: int) -> Flags:
        """Mark the days on which a conceptual model is scored while it is calibrated."""
        start = pd.Timestamp(self.periods["fitting"][0]) + pd.DateOffset(years=warm_up_years)
        return np.asarray(self.days("fitting") & ~self.days("test") & (self.dates >= start))

    def for_fitting(self, gauges: list[str]) -> Iterator[Catchment]:
        """Yield catchments without the flow of the test period, so that no fit can see it."""
        for catchment in self.source.read(gauges):
            yield replace(catchment, flow=np.where(self.days("test"), np.nan, catchment.flow))
