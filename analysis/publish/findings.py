"""Everything that an evaluation found, as the verdict, the report and the files need it."""

from dataclasses import dataclass

import pandas as pd

from analysis.diagnostics.settings import Settings
from analysis.diagnostics.skill import Skill
from analysis.records.pairing import Pairs

TABLES = (
    *("scores", "signature_skill", "signature_nse", "signature_years"),
    *("intervals", "differences", "audit"),
)


@dataclass(frozen=True)
class Findings:
    """The tables of an evaluation, indexed by gauge and model, and what they came from."""

    pairs: Pairs
    settings: Settings
    seed: int
    skill: Skill
    audit: pd.DataFrame
    intervals: pd.DataFrame
    differences: pd.DataFrame

    @property
    def one_gauge(self) -> bool:
        """Whether all models were scored at the same single gauge."""
        return len(self.pairs.gauges) == 1

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables by the name of their file."""
        everything = vars(self.skill) | vars(self)
        return {name: everything[name] for name in TABLES}
