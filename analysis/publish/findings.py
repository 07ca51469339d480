"""Everything that an evaluation found, as the verdict, the report and the files need it."""

from dataclasses import dataclass

import pandas as pd

from analysis.diagnostics.settings import Settings
from analysis.diagnostics.skill import Skill
from analysis.records.pairing import Pairs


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

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables by the name of their file."""
        return vars(self.skill) | {
            "audit": self.audit,
            "intervals": self.intervals,
            "differences": self.differences,
        }
