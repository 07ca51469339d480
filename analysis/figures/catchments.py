"""The modelled catchments and their climates: Figure 1 of Martel et al. (2025)."""

import cartopy.crs as ccrs
import numpy as np
import pandas as pd

from analysis.figures.distributions import boxes
from analysis.figures.maps import draw_land
from analysis.figures.style import GREY, INK, WIDTH, Plot, styled
from analysis.study.world import quantiles_by

_PANELS = {
    "temperature": ("Mean temperature (°C)", "RdYlBu_r"),
    "precipitation": ("Precipitation (mm a year)", "YlGnBu"),
}


@styled
def catchment_climates(catchments: pd.DataFrame) -> Plot:
    """Map the targets and donors by temperature and by precipitation, with boxes below."""
    figure = Plot((WIDTH, 4.1))
    places, target = catchments[["longitude", "latitude"]], catchments["target"].to_numpy()
    projection = ccrs.LambertAzimuthalEqualArea(*(places.min() + places.max()) / 2)
    x, y, _ = projection.transform_points(ccrs.PlateCarree(), *places.to_numpy().T).T
    reach = 1.08 * max(np.abs(x).max(), 1.6 * np.abs(y).max(), 3e5)
    for column, (name, (title, palette)) in enumerate(_PANELS.items()):
        values, left = catchments[name], column / 2
        axes = figure.add_axes((left + 0.005, 0.34, 0.49, 0.6), projection=projection)
        draw_land(axes)
        low, high = values.min(), values.max()
        for chosen, size, edge in ((~target, 9, GREY), (target, 20, INK)):
            dots = axes.scatter(
                x[chosen],
                y[chosen],
                size,
                values[chosen],
                cmap=palette,
                vmin=low,
                vmax=high,
                zorder=3,
            )
            dots.set(edgecolor=edge, linewidth=size / 40)
        axes.set(xlim=(-reach, reach), ylim=(-reach / 1.6, reach / 1.6))
        axes.set_title(title)
        axes.spines["geo"].set(edgecolor=GREY, linewidth=0.5)
        below = figure.add_axes((left + 0.1, 0.13, 0.37, 0.18))
        groups = quantiles_by(values, np.where(target, "Targets", "Donors"))
        boxes(below, groups, "#CFCFCF", horizontal=True)
        below.set_yticks(range(len(groups)), groups.index)
        bar = figure.colorbar(
            dots, figure.add_axes((left + 0.1, 0.1, 0.37, 0.03)), location="bottom"
        )
        bar.set_label(title)
        below.set(xlim=bar.ax.get_xlim(), xticks=[])
    return figure
