"""Catchments for modelling: the weather, flow and descriptors of CAMELS-US or HYSETS."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from analysis.compiled import Floats
from analysis.errors import InputError
from analysis.io.datasets import Dataset
from analysis.models.forcing import Forcing, forcing_from
from analysis.records.cleaning import Cleaning, Period
from analysis.records.pairing import match_gauges, on_days
from analysis.records.record import Record
from analysis.records.units import as_depth

# None is climatic, so that a scenario need change only the weather. The area comes first.
DESCRIPTORS = {
    "camels-us": [
        *("area_gages2", "elev_mean", "slope_mean", "frac_forest", "lai_max", "gvf_max"),
        *("soil_depth_pelletier", "soil_depth_statsgo", "soil_porosity", "soil_conductivity"),
        *("max_water_content", "sand_frac", "clay_frac", "carbonate_rocks_frac"),
        "geol_permeability",
    ],
    "hysets": [
        *("Drainage_Area_km2", "Elevation_m", "Slope_deg", "Aspect_deg", "Perimeter", "Gravelius"),
        *(f"Land_Use_{use}_frac" for use in ("Crops", "Forest", "Grass", "Shrubs", "Water")),
        *("Land_Use_Wetland_frac", "Land_Use_Urban_frac", "Permeability_logk_m2", "Porosity_frac"),
    ],
}
CAMELS_TABLES = tuple(
    f"camels_{name}.txt" for name in ("topo", "name", "clim", "vege", "soil", "geol")
)


@dataclass(frozen=True)
class Catchment:
    """Weather, and observed flow in mm/day on the same days."""

    gauge: str
    latitude: float
    forcing: Forcing
    flow: Floats


class CatchmentSet:
    """A data set's catchments, on the days of a period."""

    def __init__(self, name: str, folder: Path, period: Period) -> None:
        self._dataset, self._cleaning = Dataset(name, folder), Cleaning(period)
        self.attributes = self._camels() if name == "camels-us" else self._hysets()
        if lacking := [column for column in DESCRIPTORS[name] if column not in self.attributes]:
            raise InputError(f"{folder}: the table of catchments lacks {lacking[0]}")
        self.descriptors = self.attributes[DESCRIPTORS[name]].astype(float)
        self._areas = self.descriptors.iloc[:, 0].to_dict()
        if name == "camels-us":
            self.descriptors = self.descriptors.assign(
                area_gages2=np.log(self.descriptors["area_gages2"])
            )
        self.flow = self._dataset.flow(self._cleaning)

    def _camels(self) -> pd.DataFrame:
        paths = map(self._dataset.file, CAMELS_TABLES)
        tables = [pd.read_csv(p, sep=";", dtype={"gauge_id": str}, index_col=0) for p in paths]
        places = {"gauge_lat": "latitude", "gauge_lon": "longitude"}
        return pd.concat(tables, axis=1).rename(columns=places).rename_axis("gauge")

    def _hysets(self) -> pd.DataFrame:
        path = self._dataset.file("HYSETS_watershed_properties.txt")
        table = pd.read_csv(path, sep=None, engine="python", dtype={"Official_ID": str})
        places = {"Centroid_Lat_deg_N": "latitude", "Centroid_Lon_deg_E": "longitude"}
        table = table.drop_duplicates("Official_ID", keep="last").set_index("Official_ID")
        return table.rename(columns=places).rename_axis("gauge")

    def known(self, listed: Sequence[str]) -> list[str]:
        """Return the data set's own ids for some that a user listed."""
        found = match_gauges(listed, self.attributes.index)
        if unknown := [gauge for gauge in listed if gauge not in found]:
            raise InputError(f"{self._dataset.name} has no catchment {unknown[0]}")
        return list(dict.fromkeys(str(found[gauge]) for gauge in listed))

    def read(self, gauges: Sequence[str]) -> Iterator[Catchment]:
        """Yield each catchment, checked."""
        names = self._dataset.variables("weather")
        weather = self._dataset.read("weather", names, replace(self._cleaning, weather=True))
        first, last = self._cleaning.bounds("standard")
        days = last + 1 - first
        for gauge in gauges:
            try:
                if gauge not in self.flow or gauge not in weather["tmin"]:
                    raise InputError("its flow or its weather is not there")
                series = {
                    name: Record("standard", first, on_days(weather[name][gauge], first, days))
                    for name in names
                }
                forcing = forcing_from(_with_rain(series))
                flow = on_days(as_depth(self.flow[gauge], self._areas[gauge]), first, days)
            except InputError as error:
                raise InputError(f"{self._dataset.name}, catchment {gauge}: {error}") from None
            yield Catchment(gauge, float(self.attributes["latitude"].loc[gauge]), forcing, flow)


def _with_rain(series: dict[str, Record]) -> dict[str, Record]:
    """Where snowfall is given, rain is the rest. Rounding in ERA5 can take either just below 0."""
    if "snow" not in series:
        return series
    total, snow = series["precipitation"], series["snow"]
    parts = {"rain": total.flow - snow.flow, "snow": snow.flow}
    return series | {
        name: replace(total, flow=np.where((part < 0) & (part > -0.1), 0, part))
        for name, part in parts.items()
    }
