"""Localization at d = 2, a column for each round: the band in the plane, and stretched."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from suite.analysis.verdicts import Outcome
from suite.report.marks import Mark, MarkRow, path, stacked
from suite.report.picture import draw_picture
from suite.report.style import Block, FigureBlock, Legend, add_legend, new_figure
from suite.report.views._plane import LOOKS, REACH, blank, boundary_rows, half_width, sample_rows
from suite.results.cell import describe_value
from suite.wording import literal

_WIDTH = 9.9
_MOST_COLUMNS = 7
_MOST_POINTS = 150
_BAND = "#fdf0c8"
_LOOKS = LOOKS | {
    "band": {"color": _BAND, "zorder": 0},
    "before the round": {"color": "#de8f05", "linestyle": (0, (3, 2)), "lw": 1.5, "zorder": 4},
    "after the round": {"color": "#029e73", "linewidth": 1.8, "zorder": 4},
}


def render(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    for outcome in outcomes:
        # A learner that asks for no band has no rounds to draw.
        rounds = [reading.rows for reading in outcome.readings if "band_width" in reading.rows]
        if len(rounds) > 1:
            yield _figure(outcome, [_some(points) for points in rounds[:-1][:_MOST_COLUMNS]])


def _some(points: pd.DataFrame) -> pd.DataFrame:
    """As many as a small panel can show. A planted point is always among them."""
    return points[(np.arange(len(points)) < _MOST_POINTS) | (points["planted"] > 0)]


def _figure(outcome: Outcome, rounds: Sequence[pd.DataFrame]) -> FigureBlock:
    cell, wide = outcome.readings[0].cell, max(map(half_width, rounds))
    figure = new_figure(_WIDTH, 2 * _WIDTH / len(rounds) * REACH / wide + 0.9)
    grid = figure.subplots(2, len(rounds), squeeze=False)
    legend: Legend = {}
    tables = {}
    for number, (points, (plane, band)) in enumerate(zip(rounds, grid.T, strict=True), start=1):
        first = points.iloc[0]
        blank(plane, wide, REACH)
        blank(band, wide, first["band_width"])
        plane.set(label=f"plane {number}", aspect="equal")
        band.set(label=f"band {number}", facecolor=_BAND)
        tables[f"plane {number}"] = _band_rows(first, wide) + _rows(points, wide, 0.0)
        # Turned so that the band is level. Scaled to the band, every round poses the same problem.
        tables[f"band {number}"] = _rows(points, wide, first["band_tilt"])
        for ax in (plane, band):
            legend |= draw_picture(ax, tables[str(ax.get_label())], _LOOKS)
        plane.set_title(f"round {number}: γ = {first['band_width']:.2g}", fontsize=10)
        before, after = (abs(math.degrees(first[column])) for column in ("band_tilt", "tilt"))
        band.set_xlabel(
            f"{first['corrupted_share']:.0%} corrupted\n{before:.1f}° → {after:.1f}°", fontsize=10
        )
    grid[0, 0].set_ylabel("the plane")
    grid[1, 0].set_ylabel("the band, stretched")
    result = abs(math.degrees(outcome.readings[-1].rows["tilt"].iloc[0]))
    title = f"{outcome.series} under {cell['noise']}, {describe_value('nu', cell['nu'])}"
    figure.suptitle(literal(title), fontsize=11)
    add_legend(figure, legend)
    return FigureBlock(
        figure,
        stacked(tables),
        "γ is the band's half-width. Under each round is the angle to the target before and after "
        f"it. The last round, number {len(outcome.readings)}, is not drawn. It is one trial at "
        f"$d = 2$, with {cell.n:,} points a round, of which the first {_MOST_POINTS} are drawn.",
        finding=f"{outcome.check.note} The learner ends {result:.1f}° from the target.".strip(),
    )


def _band_rows(first: pd.Series, wide: float) -> list[MarkRow]:
    corners = np.array([[-1, 1, 1, -1], [-1, -1, 1, 1]]) * [[3 * wide], [first["band_width"]]]
    return path(Mark.AREA, "band", *_turning(first["band_tilt"]).T @ corners)


def _rows(points: pd.DataFrame, wide: float, turn: float) -> list[MarkRow]:
    """The points and the three boundaries, turned so that a line with this tilt is level."""
    across, along = _turning(turn) @ points[["across", "along"]].to_numpy().T
    first, rows = points.iloc[0], sample_rows(points.assign(across=across, along=along))
    rows += boundary_rows("true boundary", -turn, wide)
    rows += boundary_rows("before the round", first["band_tilt"] - turn, wide)
    return rows + boundary_rows("after the round", first["tilt"] - turn, wide)


def _turning(tilt: float) -> np.ndarray:
    """The rotation that makes a boundary with this tilt level."""
    return np.array([[math.cos(tilt), -math.sin(tilt)], [math.sin(tilt), math.cos(tilt)]])
