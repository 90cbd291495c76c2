"""Labelled points and boundaries in the plane. The true boundary is level, with +1 above it."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from suite.report.marks import Mark, MarkRow, path
from suite.report.picture import Look

REACH = 3.4
_POSITIVE: Look = {"color": "#2b6cb0", "marker": "o"}
_NEGATIVE: Look = {"color": "#c53030", "marker": "s"}
_FAINT: Look = {"markersize": 2.4, "alpha": 0.3, "markeredgewidth": 0}
_BOLD: Look = {"markersize": 4, "markeredgecolor": "white", "markeredgewidth": 0.3}
LOOKS: dict[str, Look] = {
    "labelled +1": _POSITIVE | _FAINT,
    "labelled −1": _NEGATIVE | _FAINT,
    "flipped to +1": _POSITIVE | _BOLD,
    "flipped to −1": _NEGATIVE | _BOLD,
    "planted, labelled +1": _POSITIVE
    | {"marker": "*", "markersize": 15, "markeredgecolor": "black", "mew": 0.6, "zorder": 6},
    "true boundary": {"color": "black", "linewidth": 1.3, "zorder": 4},
}


def blank(ax: Axes, half_width: float, half_height: float) -> None:
    """Axes without ticks, around the origin."""
    ax.set(xlim=(-half_width, half_width), ylim=(-half_height, half_height), xticks=[], yticks=[])
    ax.grid(False)


def sample_rows(points: pd.DataFrame) -> list[MarkRow]:
    """The series give the label that the learner sees, and whether it was corrupted."""
    positive, corrupted, planted = points["y"] > 0, points["corrupted"] > 0, points["planted"] > 0
    flipped = corrupted & ~planted
    chosen = [
        positive & ~corrupted,
        ~positive & ~corrupted,
        positive & flipped,
        ~positive & flipped,
    ]
    rows = []
    for name, some in zip(LOOKS, [*chosen, planted], strict=False):
        shown = points.loc[some, ["across", "along"]].drop_duplicates()
        rows += path(Mark.POINT, name, *(_rounded(shown[column]) for column in shown))
    return rows


def boundary_rows(name: str, tilt: float, reach: float) -> list[MarkRow]:
    """The line through the origin whose normal is turned by `tilt` from up towards the right."""
    ends = np.array([-2 * reach, 2 * reach])
    return path(Mark.LINE, name, ends * math.cos(tilt), -ends * math.sin(tilt))


def half_width(points: pd.DataFrame) -> float:
    """Wide enough for a planted point."""
    planted = points[points["planted"] > 0]
    return max([REACH, *(np.hypot(planted["across"], planted["along"]) + 0.8)])


def _rounded(values: pd.Series) -> list[float]:
    """Three digits are finer than a dot, and halve the size of the CSV."""
    return [float(f"{value:.3g}") for value in values]
