"""Draws the dots, lines and regions of a picture from its table."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path

from suite.report.marks import Mark, MarkRow
from suite.report.style import Legend
from suite.wording import literal

Look = dict[str, Any]


def draw_picture(ax: Axes, rows: Sequence[MarkRow], looks: Mapping[str, Look]) -> Legend:
    """Each series in its own look. The column `part` tells the lines of one series apart."""
    table = pd.DataFrame(rows, columns=["mark", "series", "x", "y", "part", "area"])
    legend: Legend = {}
    for (mark, name), own in table.fillna({"part": 0}).groupby(["mark", "series"], sort=False):
        look = looks[name]
        parts = [part[["x", "y"]].to_numpy(dtype=float) for _, part in own.groupby("part")]
        if mark == Mark.AREA:
            # As one path, so that a ring inside another is a hole.
            ax.add_patch(PathPatch(Path.make_compound_path(*map(Path, parts)), lw=0, **look))
            legend[literal(name)] = Patch(**look)
        elif mark == Mark.LINE:
            for part in parts:
                (legend[literal(name)],) = ax.plot(*part.T, **look)
        else:
            if own["area"].notna().any():
                ax.scatter(
                    own["x"], own["y"], own["area"], look["color"], ec="0.3", lw=0.5, zorder=6
                )
            else:
                ax.plot(own["x"], own["y"], linestyle="", **look)
            key: Look = look | {"markersize": min(look["markersize"] + 2, 10)}
            legend[literal(name)] = Line2D([], [], linestyle="", **key)
    return legend
