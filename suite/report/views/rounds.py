"""Localization at d = 2, a column for each round: the band in the plane, and stretched."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from suite.analysis.verdicts import Outcome
from suite.report.panels import Legend
from suite.report.style import Block, FigureBlock, add_legend, literal, new_figure
from suite.report.views._plane import (
    REACH,
    TRUE_BOUNDARY,
    blank,
    draw_boundary,
    draw_points,
    half_width,
)
from suite.results.cell import describe_value

_WIDTH = 10.0
_MOST_COLUMNS = 7
_BAND: dict[str, Any] = {"color": "#fdf0c8", "linewidth": 0, "zorder": 0}
_BEFORE: dict[str, Any] = {"color": "#de8f05", "linestyle": (0, (3, 2)), "linewidth": 1.5}
_AFTER: dict[str, Any] = {"color": "#029e73", "linewidth": 1.8}


def render(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    for outcome in outcomes:
        # A learner that asks for no band has no rounds to draw.
        rounds = [reading.rows for reading in outcome.readings if "band_width" in reading.rows]
        if len(rounds) > 1:
            yield _figure(outcome, rounds[:-1][:_MOST_COLUMNS])


def _figure(outcome: Outcome, rounds: Sequence[pd.DataFrame]) -> FigureBlock:
    cell, wide = outcome.readings[0].cell, max(map(half_width, rounds))
    figure = new_figure(_WIDTH, 2 * _WIDTH / len(rounds) * REACH / wide + 0.9)
    legend: Legend = {}
    for number, (points, (plane, stretched)) in enumerate(
        zip(rounds, figure.subplots(2, len(rounds), squeeze=False).T, strict=True), start=1
    ):
        first = points.iloc[0]
        _draw_plane(plane, points, wide, legend)
        _draw_stretched(stretched, points, wide)
        plane.set_title(f"round {number}: γ = {first['band_width']:.2g}", fontsize=10)
        before, after = (abs(math.degrees(first[column])) for column in ("band_tilt", "tilt"))
        stretched.set_xlabel(
            f"{first['corrupted_share']:.0%} corrupted\n{before:.1f}° → {after:.1f}°", fontsize=10
        )
    for ax, label in zip(
        figure.axes[:: len(rounds)], ["the plane", "the band, stretched"], strict=True
    ):
        ax.set_ylabel(label)
    result = abs(math.degrees(outcome.readings[-1].rows["tilt"].iloc[0]))
    title = (
        f"{outcome.series} under {cell['noise']}, {describe_value('nu', cell['nu'])}: ends "
        f"{result:.1f}° off"
    )
    figure.suptitle(literal(title), fontsize=11)
    add_legend(figure, legend)
    return FigureBlock(
        figure,
        f"{outcome.check.note} Under each round is the angle to the target before and after it. "
        f"The last round, number {len(outcome.readings)}, is not drawn. One trial at $d = 2$, "
        f"with {cell.n:,} points a round, of which {len(rounds[0]):,} are drawn.",
    )


def _draw_plane(ax: Axes, points: pd.DataFrame, wide: float, legend: Legend) -> None:
    first = points.iloc[0]
    blank(ax, wide, REACH)
    ax.set_aspect("equal")
    draw_points(ax, points, legend)
    corners = np.array([[-1, 1, 1, -1], [-1, -1, 1, 1]]) * [[3 * wide], [first["band_width"]]]
    legend["band"] = ax.fill(*_turning(first["band_tilt"]).T @ corners, **_BAND)[0]
    legend["true boundary"] = draw_boundary(ax, 0.0, **TRUE_BOUNDARY)
    legend["before the round"] = draw_boundary(ax, first["band_tilt"], **_BEFORE)
    legend["after the round"] = draw_boundary(ax, first["tilt"], **_AFTER)


def _draw_stretched(ax: Axes, points: pd.DataFrame, wide: float) -> None:
    """Turned so that the band is level. Scaled to the band, every round poses the same problem."""
    first = points.iloc[0]
    across, along = _turning(first["band_tilt"]) @ points[["across", "along"]].to_numpy().T
    blank(ax, wide, first["band_width"])
    ax.set_facecolor(_BAND["color"])
    draw_points(ax, points.assign(across=across, along=along), {})
    for tilt, style in [
        (0.0, TRUE_BOUNDARY),
        (first["band_tilt"], _BEFORE),
        (first["tilt"], _AFTER),
    ]:
        draw_boundary(ax, tilt - first["band_tilt"], **style)


def _turning(tilt: float) -> np.ndarray:
    """The rotation that makes a boundary with this tilt level."""
    return np.array([[math.cos(tilt), -math.sin(tilt)], [math.sin(tilt), math.cos(tilt)]])
