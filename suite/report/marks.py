"""The table that a figure is drawn from, and which is saved beside it as CSV.

A row is one drawn point. docs/report.md describes the columns.
"""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Any

import pandas as pd

from suite.analysis.intervals import Estimate
from suite.results.terms import Status

MarkRow = dict[str, Any]


class Mark(StrEnum):
    """What a row is drawn as."""

    # A point with its 95% interval.
    MEASURED = "measured"
    # Lines beside the measurements. Only a stated rate has a fitted constant.
    STATED = "stated"
    BOUND = "bound"
    KNOWN = "known"
    BEST = "best possible"
    TARGET = "target"
    # In pictures: a dot, a point on a line, a corner of a region, and a square of a grid.
    POINT = "point"
    LINE = "line"
    AREA = "area"
    TILE = "tile"


def measured(series: str, x: float, estimate: Estimate, **more: Any) -> MarkRow:
    """A measurement. A cost at a missed target is only a lower bound, and has no interval."""
    interval = {"low": estimate.low, "high": estimate.high}
    return {
        "mark": Mark.MEASURED,
        "series": series,
        "x": x,
        "y": estimate.value,
        **(interval if estimate.status == Status.REACHED else {}),
        "status": estimate.status,
        **more,
    }


def path(
    mark: Mark, series: str, x: Iterable[float], y: Iterable[float | None], **more: Any
) -> list[MarkRow]:
    """A row for each point of a line, a region or a cloud."""
    return [
        {"mark": mark, "series": series, "x": across, "y": up, **more}
        for across, up in zip(x, y, strict=True)
    ]


def stacked(panels: Mapping[str, Sequence[MarkRow]]) -> pd.DataFrame:
    """One table of several panels' rows."""
    return pd.DataFrame([{"panel": name} | row for name, rows in panels.items() for row in rows])
