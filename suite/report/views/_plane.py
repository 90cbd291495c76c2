"""Draws labelled points and boundaries in the plane.

The true boundary is horizontal, with +1 above it.
"""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from suite.report.panels import Legend

REACH = 3.4
_POSITIVE, _NEGATIVE = "#2b6cb0", "#c53030"
_FAINT: dict[str, Any] = {"markersize": 2.4, "alpha": 0.3, "markeredgewidth": 0}
_BOLD: dict[str, Any] = {"markersize": 4, "markeredgecolor": "white", "markeredgewidth": 0.3}
_PLANTED: dict[str, Any] = {
    "markersize": 15,
    "markeredgecolor": "black",
    "markeredgewidth": 0.6,
    "zorder": 6,
}
TRUE_BOUNDARY: dict[str, Any] = {"color": "black", "linewidth": 1.3}


def blank(ax: Axes, half_width: float, half_height: float) -> None:
    ax.set(xlim=(-half_width, half_width), ylim=(-half_height, half_height), xticks=[], yticks=[])
    ax.grid(False)


def draw_points(ax: Axes, points: pd.DataFrame, legend: Legend) -> None:
    """Colour and shape give the label that the learner sees, and the corrupted points stand out."""
    positive, corrupted, planted = points["y"] > 0, points["corrupted"] > 0, points["planted"] > 0
    flipped = corrupted & ~planted
    for label, chosen, colour, marker, style in [
        ("labelled +1", positive & ~corrupted, _POSITIVE, "o", _FAINT),
        ("labelled −1", ~positive & ~corrupted, _NEGATIVE, "s", _FAINT),
        ("flipped to +1", positive & flipped, _POSITIVE, "o", _BOLD),
        ("flipped to −1", ~positive & flipped, _NEGATIVE, "s", _BOLD),
        ("planted, labelled +1", planted, _POSITIVE, "*", _PLANTED),
    ]:
        if chosen.any():
            shown = points.loc[chosen, ["across", "along"]].drop_duplicates()
            ax.plot(
                shown["across"], shown["along"], color=colour, marker=marker, linestyle="", **style
            )
            key: dict[str, Any] = style | {"markersize": min(style["markersize"] + 2, 11)}
            legend[label] = Line2D([], [], color=colour, marker=marker, linestyle="", **key)


def draw_boundary(ax: Axes, tilt: float, **style: Any) -> Line2D:
    """The line through the origin whose normal is turned by `tilt` from up towards the right."""
    return ax.axline((0, 0), (math.cos(tilt), -math.sin(tilt)), **{"zorder": 4} | style)


def half_width(points: pd.DataFrame) -> float:
    """Wide enough for a planted point."""
    planted = points[points["planted"] > 0]
    return max([REACH, *(np.hypot(planted["across"], planted["along"]) + 0.8)])
