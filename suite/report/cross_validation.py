"""The figure and the page of `compare`."""

from pathlib import Path
from typing import Any

import pandas as pd

from suite.compare.answer import TITLES, answer, caveat, grids
from suite.compare.flips import CLASSES, FIFTHS, flip_grid
from suite.compare.scores import CrossValidation, Flips
from suite.report.assets import Shelf
from suite.report.marks import Mark, MarkRow, path
from suite.report.panel import Panel, figure_of
from suite.report.style import FigureBlock, TableBlock, theme
from suite.results.terms import Status


def write_page(result: CrossValidation, folder: Path) -> Path:
    """Write index.html, with the figure and the tables beside it."""
    shelf, flips, classes = Shelf(folder, "comparison"), result.flips, result.about.classes
    for name in ("errors", "curves", "folds"):
        shelf.csv(name, getattr(result, name))
    if flips:
        shelf.csv("flips", flips.rates.reset_index())
    with theme():
        figure = shelf.save(errors_figure(result))
        of_flips = flips and shelf.save(_flips_figure(flips, classes))
    columns = pd.DataFrame(result.about.columns, columns=["column", "read as", "detail"])
    return shelf.page(
        "index.html",
        "compare.html",
        result=result,
        answer=answer(result),
        caveat=caveat(result),
        of_flips=of_flips,
        flips=flips and flip_grid(flips, classes),
        grids=grids(result),
        figure=figure,
        columns=shelf.save(TableBlock(columns, "How each column was read.", "columns")),
        failures=result.folds.dropna(subset="failure").groupby("learner", sort=False)["failure"],
    )


def errors_figure(result: CrossValidation) -> FigureBlock:
    """A panel for each noise, and the learning curve."""
    errors, learners = result.errors, list(result.errors["learner"].unique())
    y_label = "error against gold (%)" if result.flips else "error (%)"

    def panel(table: pd.DataFrame, axis: str, x_label: str, title: str) -> Panel:
        rows = [
            _per_cent(row["learner"], row[axis], row["error"], row)
            for _, row in table.query("failed_folds == 0").sort_values(axis).iterrows()
        ]
        ends = [table[axis].min(), table[axis].max()]
        rows += path(Mark.KNOWN, "", ends, [100 * result.majority_error] * 2, label="the constant")
        return Panel(
            rows, x_label, y_label, title, log_x=axis == "n", log_y=False, bars=True, order=learners
        )

    panels = [
        panel(errors[errors["noise"].isin(["none", noise])], "nu", r"flip probability $\nu$", title)
        for noise, title in TITLES.items()
        if noise in set(errors["noise"])
    ]
    panels.append(panel(result.curves, "n", "training rows", "Learning curve, labels as given"))
    caption = (
        "Errors are on held-out rows, with 95% intervals. Noise is added to the training labels "
        "only. A point at which a fold failed is not drawn."
    )
    finding = (
        "A line that stays low as ν grows is a learner that withstands noise. One that still falls "
        "in the last panel would gain from more rows."
    )
    return figure_of(panels, caption, "comparison", finding, share_y=True)


def _flips_figure(flips: Flips, classes: tuple[str, str]) -> FigureBlock:
    """The flip rate in each class, and in each fifth by distance from the boundary."""

    def panel(places: Any, names: list[str], x_label: str) -> Panel:
        rates = flips.rates.reindex(places)
        rows = [
            _per_cent("flip rate", x, row["rate"], row) | {"at": names[x]}
            for x, (_, row) in enumerate(rates.iterrows())
            if pd.notna(row["rate"])
        ]
        overall = [100 * flips.overall["rate"]] * 2
        rows += path(Mark.KNOWN, "", [-0.5, len(names) - 0.5], overall, label="all gold rows")
        return Panel(
            rows, x_label, "labels that differ from gold (%)", categories=names, log_y=False
        )

    fifths = ["near", "2", "3", "4", "far"]
    panels = [
        panel(CLASSES, list(classes), "gold class"),
        panel(FIFTHS, fifths, "fifth of the gold rows, by distance from the boundary"),
    ]
    caption = "The share of gold rows whose label differs, with 95% intervals."
    finding = "Under random noise, every point would lie on the dotted line."
    return figure_of(panels, caption, "flips", finding, share_y=True)


def _per_cent(series: str, x: float, share: float, interval: pd.Series) -> MarkRow:
    ends = {end: 100 * interval[end] for end in ("low", "high")}
    return path(Mark.MEASURED, series, [x], [100 * share], **ends, status=Status.REACHED)[0]
