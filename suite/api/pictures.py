"""A problem in the plane, and what learners make of it: the picture of a lecture."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from suite.api.entrants import entrants
from suite.api.execution import engine
from suite.api.problems import chosen_problem
from suite.errors import InputError
from suite.loading.plain import digest
from suite.measure.picture import picture_trial, rounds_trial
from suite.problems.halfspace import Halfspace
from suite.results.cell import Cell

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TABLE = ["learner", "error", "excess_error", "disagreement", "opt", "draws", "labels"]


@dataclass(frozen=True, repr=False)
class Picture:
    """One trial of each learner, on the same points. `picture` returns it."""

    rows: pd.DataFrame

    @property
    def table(self) -> pd.DataFrame:
        """Each learner's true errors and costs, in the columns of `trial`."""
        ends = self.rows.dropna(subset="opt").rename(columns={"series": "learner"})
        return ends[_TABLE].astype({"draws": int, "labels": int}).reset_index(drop=True)

    def figure(self) -> "Figure":
        """Draw the points, the flipped labels, the true boundary and each learner's."""
        return self.figures()[0]

    def figures(self) -> list["Figure"]:
        """Draw that, and then the rounds of each learner that has any."""
        from suite.report.plane import pictures
        from suite.report.style import figures_of

        return figures_of(pictures(self.rows))

    def save(self, out: str | Path | None = None) -> dict[Path, str]:
        """Write each figure as PDF, SVG, PNG and CSV, and return the PDFs with their captions.

        They go to `out`/figures, by default in a folder under reports/.
        """
        from suite.report.assets import Shelf
        from suite.report.plane import pictures

        folder = Path(out or f"reports/picture-{digest(self.table.to_csv())[:8]}")
        saved = Shelf(folder, "picture", png=True).save_all(pictures(self.rows))
        return {folder / one.files["PDF"]: f"{one.finding} {one.caption}" for one in saved}

    def _repr_html_(self) -> str:
        from suite.report.assets import in_a_notebook

        return in_a_notebook(self.table, self.figures())


def picture(
    learners: Any,
    *,
    noise: Any = None,
    nu: float | None = None,
    n: int = 1000,
    d: int = 2,
    marginal: Any = None,
    problem: Any = None,
    options: dict[str, Any] | None = None,
    epsilon: float | None = None,
    settings: dict[str, Any] | None = None,
    labels: Sequence[str] = (),
    out: str | Path | None = None,
    seed: int = 0,
    jobs: int | None = None,
    time_limit: float | None = None,
) -> Picture:
    """Fit learners in the plane, on the data of the first trial of `trial`, to draw what they do.

    The other parameters are those of `trial` and `sweep`.

    Args:
        d: It has to be 2.
        out: If given, the figures are saved there.
    """
    from suite.report.plane import labelled

    made = chosen_problem(problem, options, d=d, marginal=marginal, noise=noise, nu=nu)
    if not isinstance(made, Halfspace) or made.d != 2 or made.get("target") == "disc":
        raise InputError("only a halfspace at d = 2 has a picture in the plane")
    with engine(jobs, time_limit, None, fresh=False) as measuring:
        cells = [Cell("", made, 1, n=n, trial=picture_trial)] + [
            Cell(learner, made, 1, epsilon, n=n, settings=own, trial=rounds_trial, label=label)
            for learner, label, own in entrants(learners, settings or {}, measuring.workers, labels)
        ]
        measuring.workers.check(cells)
        found = {cell.key: rows for cell, rows in measuring.measure_cells(cells, seed)}
    for cell in cells:
        if len(failed := found[cell.key]["failure"].dropna()):
            raise InputError(f"{cell.label} has no picture in the plane: {failed.iloc[0]}")
    result = Picture(pd.concat(labelled(cell, found[cell.key]) for cell in cells))
    if out:
        result.save(out)
    return result
