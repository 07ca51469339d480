"""Do the findings depend on the choices behind them?"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from analysis.diagnostics.settings import COMPONENTS
from analysis.figures.style import (
    BETTER,
    COMPONENT_COLOURS,
    GREY,
    WORSE,
    Plot,
    legend_above,
    panels,
    styled,
)

_KINDS = {
    "significantly_worse": ("Significantly worse", WORSE, 1.0),
    "worse": ("Worse", WORSE, 0.35),
    "better": ("Better", BETTER, 0.35),
    "significantly_better": ("Significantly better", BETTER, 1.0),
}


@styled
def tally_bars(tallies: pd.DataFrame) -> Plot:
    """Draw each row's shares of cases in which the high group does worse or better."""
    figure, (axes,) = panels(0.9 + 0.26 * len(tallies))
    places, bars = np.arange(len(tallies)), {}
    for kind in ("worse", "significantly_worse", "better", "significantly_better"):
        _, colour, alpha = _KINDS[kind]
        start = 0 if colour == WORSE else 1 - tallies[kind]
        bars[kind] = axes.barh(places, tallies[kind], 0.7, start, color=colour, alpha=alpha)
    axes.set_yticks(places, tallies.index)
    axes.axvline(0.5, color=GREY, linewidth=0.7, linestyle="--")
    axes.set(xlim=(0, 1), ylim=(len(tallies) - 0.5, -0.5), xlabel="Share of the cases")
    axes.xaxis.set_major_formatter(PercentFormatter(1, symbol=" %"))
    legend_above(figure, [bars[kind] for kind in _KINDS], [name for name, *_ in _KINDS.values()])
    return figure


@styled
def method_scatter(regimes: pd.DataFrame) -> Plot:
    """Draw each gauge's STL and classical fractions against its Fourier ones."""
    figure, row = panels(3.9, 1, 2)
    base = regimes[regimes["variant"] == "base"]
    for axes, (method, name) in zip(
        row, {"stl": "STL", "classical": "classical"}.items(), strict=True
    ):
        other, handles = regimes[regimes["variant"] == method].reindex(base.index), []
        for component in reversed(COMPONENTS):
            x, y = base[f"fraction_{component}"], other[f"fraction_{component}"]
            handles += axes.plot(
                x, y, "o", color=COMPONENT_COLOURS[component], markersize=2.2, markeredgewidth=0
            )
        axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
        axes.set(
            xlabel="Fraction of the variance, Fourier",
            ylabel=f"Fraction of the variance, {name}",
            xlim=(0, 1),
            ylim=(0, 1),
        )
    legend_above(figure, handles[::-1], [component.capitalize() for component in COMPONENTS])
    for handle in figure.legends[0].get_lines():
        handle.set_markersize(6)
    return figure


@styled
def fraction_trends(regimes: pd.DataFrame) -> Plot:
    """Draw the median and quartiles of each fraction against the cutoff and the record length."""
    names: Mapping[str, str] = {
        "cutoff": "Cutoff (cycles per year)",
        "years": "Record length (years)",
    }
    figure, row = panels(3.0, 1, 2, sharey=True)
    for axes, (variant, name) in zip(row, names.items(), strict=True):
        grouped = regimes[regimes["variant"] == variant].groupby("value")
        handles: list[Any] = []
        for component, colour in COMPONENT_COLOURS.items():
            low, middle, high = (
                grouped[f"fraction_{component}"].quantile(q) for q in (0.25, 0.5, 0.75)
            )
            axes.fill_between(middle.index, low, high, color=colour, alpha=0.18, linewidth=0)
            handles += axes.plot(middle, "o-", color=colour, markersize=4)
        axes.set(xlabel=name, xticks=middle.index, ylim=(0, 1))
    row[0].set_ylabel("Fraction of the variance")
    legend_above(figure, handles, [component.capitalize() for component in COMPONENTS])
    return figure
