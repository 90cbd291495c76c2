"""A stored run as data frames and figures."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import pandas as pd

from suite.analysis.verdicts import Outcome, judge_stored
from suite.results.store import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Results(Run):
    """A stored run as data frames and figures. `Results.open(folder)` reads an earlier one."""

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        """The run that this folder holds."""
        return cls(Run.open(Path(folder)).folder)

    @cached_property
    def outcomes(self) -> dict[str, list[Outcome]]:
        """For each claim, what each check found of each series."""
        return {claim.name: judge_stored(self, claim) for claim in self.claims}

    @property
    def verdicts(self) -> pd.DataFrame:
        """A row for each check and series."""
        return pd.DataFrame(
            outcome.describe() for outcomes in self.outcomes.values() for outcome in outcomes
        )

    @property
    def points(self) -> pd.DataFrame:
        """Every point of every figure. `rows(cell)` gives the trials behind one."""
        from suite.report.points import points_table

        tables = {name: points_table(outcomes) for name, outcomes in self.outcomes.items()}
        return pd.concat(tables, names=["claim"]).reset_index("claim").reset_index(drop=True)

    def failures(self, learner: str) -> tuple[pd.Series, int]:
        """The messages of this learner's failed trials, and the number of all its trials."""
        keys = {
            key: None
            for claim in self.claims
            for key, cell in claim.cells.items()
            if cell.learner == learner
        }
        messages = pd.concat(
            self.rows(key).drop_duplicates(["n", "trial"])["failure"] for key in keys
        )
        return messages.dropna(), len(messages)

    def figures(self) -> list["Figure"]:
        """Every figure of the report, as matplotlib's."""
        from suite.report.figures import blocks
        from suite.report.style import FigureBlock, theme

        with theme():
            drawn = [block for outcomes in self.outcomes.values() for block in blocks(outcomes)]
        return [block.figure for block in drawn if isinstance(block, FigureBlock)]

    def report(self) -> Path:
        """Write the page into the run's folder."""
        from suite.report.page import write_report

        self.require_rows()
        return write_report(self).page
