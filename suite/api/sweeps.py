"""Learners over a grid of values: the experiment of a paper."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from suite.analysis.grids import grid_table, quantities
from suite.analysis.laws import law_table, laws, written_table
from suite.api.entrants import entrants
from suite.api.execution import engine
from suite.api.grids import Lists, planned_grid
from suite.api.problems import with_table_read
from suite.api.runs import Results
from suite.errors import InputError
from suite.loading.catalog import reference
from suite.problems.base import require_choice
from suite.results.study import Grid, Study, StudyKind

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


class Sweep(Results):
    """A stored sweep. `sweep` returns one, and `Sweep.open(folder)` reads an earlier one."""

    @property
    def grid(self) -> Grid:
        """Its lists, points and cells, as they are stored."""
        return self.study.grids[0]

    @cached_property
    def measurements(self) -> pd.DataFrame:
        """Every point and quantity, with the replicates behind its interval."""
        return grid_table(self.grid, self.rows_if_measured)

    def _table_of(self, quantity: str | None) -> pd.DataFrame:
        quantity = quantity or self.grid.quantity
        if quantity in quantities(self.grid):
            return self.measurements[self.measurements["quantity"] == quantity]
        try:
            return grid_table(self.grid, self.rows_if_measured, [quantity])
        except KeyError as error:
            raise InputError(error.args[0]) from error

    @property
    def table(self) -> pd.DataFrame:
        """A row for each learner and point of the grid.

        `measured` is the cost or the loss there, `low` and `high` are the ends of its 95% interval,
        and `status` is "reached" for a plain measurement. With one list, `axis` and `value` name
        the point too, and `exponent` is the learner's slope along it.
        """
        return self.table_of(self.grid.quantity)

    def table_of(self, quantity: str) -> pd.DataFrame:
        """The same table for another column of the trials, such as "labels" or "seconds"."""
        return written_table(self._table_of(quantity), self.grid.axes)

    def law(self) -> pd.DataFrame:
        """Fit C · d^a · (1/ε)^b · (1/(1 − 2ν))^c to each learner's draws, labels and time.

        There is a row for each `term`: "constant", and each list that was swept. `estimate` has the
        95% interval from `low` to `high`, and `stated` is the exponent of the stated rate on the
        same cells. `fits` is False where the cells do not follow such a law.
        """
        return law_table(laws(self.measurements, self.grid.axes))

    def figure(
        self,
        x: str | None = None,
        quantity: str | None = None,
        ax: "Axes | None" = None,
        *,
        at: dict[str, Any] | None = None,
        guide: str | None = "stated",
    ) -> "Figure":
        """Draw all the learners along one list. Nothing is measured.

        Args:
            x: The list, such as "d" or "nu". By default the first.
            quantity: What is drawn. By default the sweep's own quantity.
            ax: Axes to draw on, in the style of your own rcParams. Without them the figure is new,
                and as wide as one column of a paper.
            at: The values at which the other lists are held. By default their middle ones.
            guide: The dashed lines show the "stated" rates, the fitted "law", or with None nothing.
        """
        from suite.report.grid_figures import own_figure

        return own_figure(self.grid, self._table_of(quantity), x, ax, at or {}, guide)

    def heatmap(
        self,
        x: str | None = None,
        y: str | None = None,
        quantity: str | None = None,
        ax: "Axes | None" = None,
        *,
        at: dict[str, Any] | None = None,
        learner: str | None = None,
    ) -> "Figure":
        """Draw who is cheapest over two lists, or one learner's cost. The rest is as in `figure`.

        A tile's ×2 means that the next learner takes twice as much, and ≈ that the trials cannot
        tell the two apart.

        Args:
            x: The list that runs across. It and `y` are by default the first ones.
            learner: Show the values of this one, as a sweep of one learner does anyway.
        """
        from suite.report.grid_figures import own_heatmap

        table = self._table_of(quantity)
        if learner is not None:
            require_choice("learner", learner, tuple(table["learner"].unique()))
            table = table[table["learner"] == learner]
        spare = (axis.name for axis in self.grid.axes if axis.name not in (x, y, *(at or {})))
        x, y = x or next(spare, None), y or next(spare, None)
        if not (x and y):
            raise InputError("a heatmap needs two lists that were swept, and are not held by `at`")
        return own_heatmap(self.grid, table, x, y, ax, at or {})

    def latex(self, quantity: str | None = None, *, points: bool = False) -> str:
        """A `tabular` for the package booktabs: the exponents, measured and stated.

        With `points`, with one list, or if no law was fitted, it has the value at every point.
        """
        from suite.report.assets import to_latex

        return to_latex(self._written(quantity, points), booktabs=True)

    def _written(self, quantity: str | None, points: bool) -> pd.DataFrame:
        from suite.report.grid_page import points_block
        from suite.report.grid_words import exponents_table

        table = self._table_of(quantity)
        found = laws(table, self.grid.axes)
        if points or len(self.grid.axes) == 1 or not found:
            return points_block(self.grid, table, found).table
        # It has to fit across a page.
        unsaid = ["quantity", "C", *(["cells"] if table["counts"].all() else [])]
        exponents = exponents_table(found, self.grid.axes).drop(columns=unsaid)
        return exponents.replace({"fits": {"^no,.*": "no"}}, regex=True)

    def methods(self, latex: bool = False) -> str:
        """A paragraph that says how it was measured, and ends with the command that repeats it."""
        from suite.report.assets import latex_text
        from suite.report.grid_words import methods
        from suite.report.html import how_to_repeat

        how, command = how_to_repeat(self.manifest["command"])
        text = f"{methods(self, self.grid, self._table_of(None))} {how}"
        if latex:
            typed = (
                rf"\begin{{flushleft}}\ttfamily {latex_text(command, minus=False)}\end{{flushleft}}"
            )
            return f"{latex_text(text)} {typed}"
        return f"{text} {command}".strip()

    def _summary(self) -> pd.DataFrame:
        return self._written(None, points=False)


def sweep(
    learners: Any,
    *,
    d: Any = None,
    epsilon: Any = None,
    n: Any = None,
    marginal: Any = None,
    noise: Any = None,
    nu: Any = None,
    problem: Any = None,
    options: dict[str, Any] | None = None,
    settings: dict[str, Any] | None = None,
    quantity: str | None = None,
    delta: Any = 0.1,
    trials: int = 100,
    max_n: int | None = None,
    labels: Sequence[str] = (),
    xlabel: str | None = None,
    ylabel: str | None = None,
    title: str = "",
    out: str | Path | None = None,
    seed: int = 0,
    jobs: int | None = None,
    time_limit: float | None = None,
    scheduler: str | None = None,
    update: bool = False,
    fresh: bool = False,
    report: bool = True,
) -> Sweep:
    """Measure learners over a grid, and write the figures, the fitted laws and a LaTeX table.

    Any of `d`, `epsilon`, `n`, `nu`, `delta`, `noise`, `marginal`, the options and the settings may
    be a list, a range or an array. Every combination is measured. The other parameters are those of
    `trial`, `measure` and `run`.

    Args:
        learners: One learner, or a list.
        epsilon: Measure the cost of reaching this error. It cannot be combined with `n`.
        n: Measure the loss after so many examples. A stream needs neither this nor `epsilon`.
        settings: Each goes to every learner that has it, and "LEARNER.name" to that one alone.
        quantity: The column of the trials to show, such as "labels" or "seconds". By default it is
            "draws" with `epsilon`, and otherwise the problem's loss.
        labels: Names for the learners in figures and tables, in their order.
        xlabel: The horizontal axis's label. Here and in `ylabel` and `title`, $...$ is mathematics.
        report: If False, the trials are stored and no page is written.
    """
    if epsilon is not None and n is not None:
        raise InputError(
            "give epsilon or n, and not both; a setting named epsilon tells a learner one"
        )
    source, others = with_table_read(problem, options or {})
    usual = {"d": d, "epsilon": epsilon, "n": n, "nu": nu, "delta": delta}
    lists = Lists(usual | {"noise": noise, "marginal": marginal}, others, settings or {})

    with engine(jobs, time_limit, scheduler, fresh) as measuring:
        entered = entrants(learners, lists.settings, measuring.workers, labels)
        grid = planned_grid(lists, entered, source, trials, max_n, quantity)
        axes = [replace(grid.axes[0], label=xlabel or grid.axes[0].label), *grid.axes[1:]]
        grid = replace(grid, axes=axes, quantity_label=ylabel or "", title=title)

        request: dict[str, Any] = {"problem": None if problem is None else reference(problem)}
        request |= lists.request(options or {})
        request |= {"learner": tuple(one.learner for one in entered), "legend": tuple(labels)}
        request |= {"quantity": quantity, "trials": trials, "max-n": max_n}
        request |= {"xlabel": xlabel, "ylabel": ylabel, "title": title or None}
        request |= {"seed": seed, "time-limit": time_limit}
        study = Study(StudyKind.SWEEP, request, grids=[grid])
        folder = measuring.measure(study, measuring.check(study), seed=seed, out=out, update=update)
    result = Sweep(folder)
    if report:
        result.report()
    return result
