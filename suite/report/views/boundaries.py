"""A panel for each noise at d = 2: a sample, and the boundary that each learner finds."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from matplotlib.axes import Axes

from suite.analysis.readings import Reading
from suite.analysis.verdicts import Outcome
from suite.report.panels import Legend
from suite.report.style import PANEL_WIDTH, Block, FigureBlock, add_legend, literal, new_figure
from suite.report.views._plane import (
    REACH,
    TRUE_BOUNDARY,
    blank,
    draw_boundary,
    draw_points,
    half_width,
)
from suite.results.cell import describe_value

_COLUMNS = 3
_SHORT_LABEL = 19
# No blue and no red, which are the labels' colours. Dashes keep lines that coincide visible.
_LINES = [
    ("#de8f05", "-"),
    ("#9b4fc2", (0, (5, 2))),
    ("#029e73", (0, (1.5, 1.2))),
    ("#56b4e9", (0, (3, 3))),
]


def render(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    samples = [
        reading for outcome in outcomes if not outcome.learner for reading in outcome.readings
    ]
    learners = [outcome for outcome in outcomes if outcome.learner]
    if not (samples and learners):
        return
    columns = min(len(samples), _COLUMNS)
    rows = math.ceil(len(samples) / columns)
    wide = max(half_width(sample.rows) for sample in samples)
    figure = new_figure(
        PANEL_WIDTH * columns, (PANEL_WIDTH * 2 * REACH / (REACH + wide) + 0.85) * rows
    )
    legend: Legend = {}
    for index, sample in enumerate(samples):
        ax = figure.add_subplot(rows, columns, index + 1, aspect="equal")
        blank(ax, REACH, REACH)
        ax.set_xlim(right=wide)
        ax.set_title(
            literal(f"{sample.value}, {describe_value('nu', sample.cell['nu'])}"), fontsize=11
        )
        draw_points(ax, sample.rows, legend)
        legend["true boundary"] = draw_boundary(ax, 0.0, **TRUE_BOUNDARY)
        _draw_learners(ax, sample, learners)
    legend = dict(sorted(legend.items()))
    if len(samples) < rows * columns:
        spare = figure.add_subplot(rows, columns, rows * columns)
        spare.set_axis_off()
        spare.legend(list(legend.values()), list(legend), loc="center", frameon=False, fontsize=11)
    else:
        add_legend(figure, legend)
    size = learners[0].readings[0].cell.n
    yield FigureBlock(
        figure,
        f"{outcomes[0].check.note} Each learner is given with its angle to the target, after one "
        f"fit on {size:,} examples, or that many a round. The panels show {samples[0].cell.n:,} "
        "points.",
    )


def _draw_learners(ax: Axes, sample: Reading, learners: Sequence[Outcome]) -> None:
    lines = {}
    for index, outcome in enumerate(learners):
        colour, dashes = _LINES[index % len(_LINES)]
        for reading in outcome.readings:
            if reading.value == sample.value and math.isfinite(
                tilt := reading.rows.iloc[0].get("tilt", math.nan)
            ):
                label = f"{literal(outcome.series)} {abs(math.degrees(tilt)):.1f}°"
                lines[label] = draw_boundary(
                    ax, tilt, color=colour, linestyle=dashes, linewidth=2.2
                )
    if lines:
        columns = 2 if max(map(len, lines)) <= _SHORT_LABEL else 1
        place: dict[str, Any] = {
            "loc": "upper center",
            "bbox_to_anchor": (0.5, 0),
            "borderaxespad": 0.2,
        }
        ax.legend(
            list(lines.values()),
            list(lines),
            ncols=columns,
            frameon=False,
            fontsize=8.5,
            columnspacing=0.8,
            **place,
        )
