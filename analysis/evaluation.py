"""The result of an evaluation: its tables, its verdict and its report."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.diagnostics.audit import audit
from analysis.diagnostics.comparison import compare_models, metrics_of
from analysis.diagnostics.settings import HIGHLY_SEASONAL, Settings
from analysis.diagnostics.skill import measure_skill
from analysis.errors import InputError, option
from analysis.publish.findings import Findings
from analysis.records.pairing import Pairs, in_water_years

Progress = Callable[[Sequence[Any], str], Iterable[Any]]


class Evaluation:
    """What `analysis.evaluate` returns.

    Tables are indexed by gauge, and by model too if the models were given by name. Those from
    `audit` on are computed when first used.
    """

    scores: pd.DataFrame
    """Scores, benchmark, variance fractions and component NSEs. `notes` explains each NaN."""
    signature_skill: pd.DataFrame
    """The rank correlation of simulated with observed annual values, for each signature."""
    signature_nse: pd.DataFrame
    """The NSE of those annual values."""
    signature_years: pd.DataFrame
    """The number of years behind each."""

    def __init__(
        self,
        pairs: Pairs,
        settings: Settings,
        *,
        seed: int,
        by_model: bool,
        progress: Progress = lambda gauges, _: gauges,
    ) -> None:
        if seed < 0:
            raise InputError(f"{option('seed')} is a whole number, 0 or more")
        self._pairs, self._settings, self._seed = pairs, settings, seed
        self._by_model, self._progress = by_model, progress
        each = (pair for gauge in progress(pairs.gauges, "Scoring") for pair in pairs.at(gauge))
        self._skill = skill = measure_skill(each, settings)
        if not skill.scores["days"].any():
            raise pairs.no_common_dates()
        self.scores = self._indexed(skill.scores)
        self.signature_skill = self._indexed(skill.signature_skill)
        self.signature_nse = self._indexed(skill.signature_nse)
        self.signature_years = self._indexed(skill.signature_years)

    def _indexed(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.copy() if self._by_model else table.droplevel("model")

    @cached_property
    def _audit(self) -> pd.DataFrame:
        rows = []
        for gauge in self._progress(self._pairs.gauges, "Auditing"):
            for pair in self._pairs.at(gauge):
                records = [pair.observed, pair.simulated]
                years, flows = in_water_years(records, self._settings.water_year_start)
                rows.append(audit(pair, flows[0], flows[1], years))
        return pd.DataFrame(rows, index=self._skill.scores.index)

    @cached_property
    def _uncertainty(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        from analysis.diagnostics import uncertainty

        intervals, differences = [], []
        for gauge in self._progress(self._pairs.gauges, "Resampling"):
            rows = uncertainty.uncertainty_rows(self._pairs.at(gauge), self._settings, self._seed)
            intervals += rows[0]
            differences += rows[1]
        first, second = uncertainty.INTERVAL_COLUMNS, uncertainty.DIFFERENCE_COLUMNS
        return (
            pd.DataFrame(intervals, columns=first).set_index(first[:3]),
            pd.DataFrame(differences, columns=second).set_index(second[:4]),
        )

    @property
    def audit(self) -> pd.DataFrame:
        """Days paired, missing and filled, the window, and warnings about units and dates."""
        return self._indexed(self._audit)

    @property
    def intervals(self) -> pd.DataFrame:
        """90 % intervals on NSE, KGE′ and the component NSEs, a row per score."""
        return self._indexed(self._uncertainty[0])

    @property
    def differences(self) -> pd.DataFrame:
        """Each model's scores less each other's, on their common days, with 90 % intervals."""
        return self._uncertainty[1]

    def compare(
        self, threshold: float = HIGHLY_SEASONAL, by: "pd.Series[float] | None" = None
    ) -> pd.DataFrame:
        """Compare every metric between less (`low`) and highly (`high`) seasonal gauges.

        Gives the medians and `p` of the Mann–Whitney U test. `by` replaces the seasonal fraction
        with another value for each gauge.
        """
        scores = self._skill.scores
        index = scores["fraction_seasonal"]
        if by is not None:
            index = by.reindex(scores.index.get_level_values("gauge"))
        return compare_models(metrics_of(scores, self._skill.signature_skill), index, threshold)

    @cached_property
    def findings(self) -> Findings:
        """All tables together, always indexed by gauge and model."""
        return Findings(
            self._pairs, self._settings, self._seed, self._skill, self._audit, *self._uncertainty
        )

    @property
    def verdict(self) -> str:
        """What the scores say, in plain words."""
        from analysis.publish.verdict import verdict

        return "\n".join(verdict(self.findings))

    def report(self, path: str | Path | None = None) -> str:
        """Return the report as self-contained HTML, and write it to `path` if given."""
        from analysis.publish.report import render_report

        page = render_report(self.findings)
        if path is not None:
            Path(path).write_text(page, encoding="utf-8")
        return page

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles and the notebook's apart.
        style = "width:100%;height:80vh;min-height:600px;border:1px solid #ccc"
        page = escape(self.report())
        return f'<iframe title="Evaluation report" style="{style}" srcdoc="{page}"></iframe>'

    def __repr__(self) -> str:
        return f"Evaluation\n{self.scores[['nse', 'kge', 'nse_climatology', 'nse_interannual']]}"
