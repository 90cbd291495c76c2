"""A comparison's figure and page."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from suite.compare.comparison import CAVEAT, Comparison
from suite.compare.folds import NOISES
from suite.errors import InputError
from suite.report.assets import save_block
from suite.report.html import render
from suite.report.points import to_csv
from suite.report.style import GUIDE, FigureBlock, TableBlock, add_legend, literal, new_figure, series_style, theme
from suite.results.store import write_atomically

MANIFEST = "comparison.json"
_TITLES = {"rcn": "Random classification noise", "massart-quadrant": "Massart noise"}


def require_free(folder: Path, manifest: dict[str, Any]) -> None:
    """Only the same comparison may be written over."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if (
        not (folder / MANIFEST).is_file()
        or f'"identity": "{manifest["identity"]}"' not in (folder / MANIFEST).read_text()
    ):
        raise InputError(f"{folder} is not an empty folder, and does not hold this comparison; choose another folder")


def write_page(comparison: Comparison, folder: Path) -> Path:
    require_free(folder, comparison.manifest)
    write_atomically(folder / MANIFEST, json.dumps(comparison.manifest, indent=1) + "\n")
    for name in ("errors", "curves", "folds"):
        write_atomically(folder / "tables" / f"{name}.csv", to_csv(getattr(comparison, name)))
    caption = (
        "Error on held-out rows, with 95% intervals. Noise is added to the training labels only. Learners are set "
        "slightly apart along the axis, and a point at which a fold failed is not drawn."
    )
    with theme():
        figure = save_block(FigureBlock(draw(comparison), caption), folder, "comparison")
    columns = save_block(
        TableBlock(comparison.table.describe_columns(), "How each column was read."), folder, "columns"
    )
    failed = comparison.folds.dropna(subset="failure").groupby("learner", sort=False)["failure"]
    page = render(
        "compare.html",
        comparison=comparison,
        manifest=comparison.manifest,
        caveat=CAVEAT,
        grids={_TITLES[noise]: error_grid(comparison, noise) for noise in noises_in(comparison)},
        given=error_grid(comparison, "none"),
        figure=figure,
        columns=columns,
        failures=[(learner, len(messages), messages.iloc[-1]) for learner, messages in failed],
    )
    write_atomically(folder / "index.html", page)
    return folder / "index.html"


def noises_in(comparison: Comparison) -> list[str]:
    return [noise for noise in NOISES if (comparison.folds["noise"] == noise).any()]


def error_grid(comparison: Comparison, noise: str) -> list[list[str]]:
    """A header and a line for each learner, in per cent."""

    def text(row: Any) -> str:
        return "failed" if row.failed_folds else f"{100 * row.error:.1f} [{100 * row.low:.1f}, {100 * row.high:.1f}]"

    rows = comparison.errors.query("noise == @noise")
    header = ["learner", *(f"ν = {nu:g}" if nu else "as given" for nu in rows["nu"].unique())]
    return [header, *([name, *map(text, part.itertuples())] for name, part in rows.groupby("learner", sort=False))]


def draw(comparison: Comparison) -> Figure:
    errors, curves, noises = comparison.errors, comparison.curves, noises_in(comparison)
    figure = new_figure(max(3.3 * (len(noises) + 1), 4.8), 3.2)
    *panels, last = figure.subplots(1, len(noises) + 1, sharey=True, squeeze=False)[0]
    for ax, noise in zip(panels, noises, strict=True):
        _lines(ax, errors[errors["noise"].isin(["none", noise])], "nu")
        ax.set(title=_TITLES[noise], xlabel=r"$\nu$")
    last.set(title="Learning curve, labels as given", xlabel="training rows", xscale="log")
    legend = _lines(last, curves, "n")
    last.xaxis.set_minor_locator(ticker.NullLocator())
    for ax in figure.axes:
        legend["always the larger class"] = ax.axhline(comparison.majority_error, color=GUIDE, linestyle=":")
    figure.axes[0].set(ylabel="error", ylim=(0, None))
    figure.axes[0].yaxis.set_major_formatter(lambda error, _: f"{100 * error:.3g}%")
    add_legend(figure, legend)
    return figure


def _lines(ax: Axes, rows: pd.DataFrame, axis: str) -> dict[str, Artist]:
    learners, ticks = rows["learner"].unique(), np.sort(rows[axis].unique())
    forward, back = (np.log, np.exp) if axis == "n" else (np.asarray, np.asarray)
    step = 0.3 * min(np.diff(forward(ticks)), default=0.1) / max(len(learners), 4)
    legend: dict[str, Artist] = {}
    for index, learner in enumerate(learners):
        part, style = rows[rows["learner"] == learner].sort_values(axis), series_style(index)
        x = back(forward(part[axis].to_numpy()) + (index - (len(learners) - 1) / 2) * step)
        error, low, high = part[["error", "low", "high"]].where(part["failed_folds"] == 0).to_numpy().T
        ax.plot(x, error, markersize=4, linewidth=1.2, **style)
        ax.vlines(x, low, high, color=style["color"], linewidth=0.8, alpha=0.6)
        legend[literal(learner)] = Line2D([], [], markersize=5, **style)
    ax.set_xticks(ticks, [f"{tick:,g}" for tick in ticks])
    return legend
