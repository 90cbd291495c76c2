"""The figure and the page of `compare`."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from suite.analysis.intervals import Estimate
from suite.compare.answer import CAVEAT, TITLES, answer, grids
from suite.compare.scores import CrossValidation
from suite.report import style
from suite.report.assets import save_block
from suite.report.html import render
from suite.report.panels import Legend, measured_line
from suite.report.points import to_csv
from suite.results.store import write_atomically

_CAPTION = (
    "Error on held-out rows, with 95% intervals. Noise is added to the training labels only. "
    "Learners are set slightly apart along the axis, and a point at which a fold failed is not "
    "drawn."
)


def write_page(result: CrossValidation, folder: Path) -> Path:
    """Write index.html, with the figure and the tables beside it."""
    for name in ("errors", "curves", "folds"):
        write_atomically(folder / "tables" / f"{name}.csv", to_csv(getattr(result, name)))
    with style.theme():
        figure = save_block(style.FigureBlock(draw(result), _CAPTION), folder, "comparison")
    columns = pd.DataFrame(result.about.columns, columns=["column", "read as", "detail"])
    page = render(
        "compare.html",
        result=result,
        answer=answer(result),
        caveat=CAVEAT,
        grids=grids(result),
        figure=figure,
        columns=save_block(style.TableBlock(columns, "How each was read."), folder, "columns"),
        failures=result.folds.dropna(subset="failure").groupby("learner", sort=False)["failure"],
    )
    write_atomically(folder / "index.html", page)
    return folder / "index.html"


def draw(result: CrossValidation) -> Figure:
    """A panel for each noise, and the learning curve."""
    errors = result.errors
    noises = [noise for noise in TITLES if noise in set(errors["noise"])]
    figure = style.new_figure(max(style.PANEL_WIDTH * (len(noises) + 1), 4.8), 3.2)
    *panels, last = figure.subplots(1, len(noises) + 1, sharey=True, squeeze=False)[0]
    legend: Legend = {}
    for ax, noise in zip(panels, noises, strict=True):
        _lines(ax, errors[errors["noise"].isin(["none", noise])], "nu", legend)
        ax.set(title=TITLES[noise], xlabel=r"flip probability $\nu$")
    last.set(title="Learning curve, labels as given", xlabel="training rows", xscale="log")
    _lines(last, result.curves, "n", legend)
    last.xaxis.set_minor_locator(ticker.NullLocator())
    for ax in figure.axes:
        legend["the constant"] = ax.axhline(result.majority_error, color=style.GUIDE, ls=":")
    figure.axes[0].set(ylabel="error", ylim=(0, None))
    figure.axes[0].yaxis.set_major_formatter(lambda error, _: f"{100 * error:.3g}%")
    style.add_legend(figure, legend)
    return figure


def _lines(ax: Axes, rows: pd.DataFrame, axis: str, legend: Legend) -> None:
    """Bars set side by side, since the bands of seven learners would hide each other."""
    count, ticks = rows["learner"].nunique(), np.sort(rows[axis].unique())
    forward, back = (np.log, np.exp) if axis == "n" else (np.asarray, np.asarray)
    step = 0.4 * min(np.diff(forward(ticks)), default=0.1) / max(count, 4)
    for index, (learner, part) in enumerate(rows.groupby("learner", sort=False)):
        part = part.query("failed_folds == 0").sort_values(axis)
        x = back(forward(part[axis].to_numpy()) + (index - (count - 1) / 2) * step)
        # With each end twice, the middle 95% of the replicates is the interval itself.
        points = map(Estimate, part[["error", "low", "low", "high", "high"]].to_numpy())
        measured_line(ax, x, list(points), learner, index, legend, joined=False)
        ax.plot(x, part["error"], color=style.series_style(index)["color"], linewidth=1)
    ax.set_xticks(ticks, [f"{tick:,g}" for tick in ticks])
