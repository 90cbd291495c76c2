"""Each trial's value against its own bound, in a panel for each value of the check's axis."""

from collections.abc import Iterator, Sequence
from typing import Any

from matplotlib.lines import Line2D

from suite.analysis.verdicts import Outcome
from suite.report.figures import conditions
from suite.report.panels import Legend
from suite.report.style import (
    GUIDE,
    PANEL_WIDTH,
    Block,
    FigureBlock,
    add_legend,
    literal,
    new_figure,
    series_style,
)
from suite.results.cell import describe_value


def render(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    check = outcomes[0].check
    assert check.stated is not None and check.stated.column is not None
    values = list(
        dict.fromkeys(reading.value for outcome in outcomes for reading in outcome.readings)
    )
    figure = new_figure(PANEL_WIDTH * len(values), 3.0)
    panels = dict(zip(values, figure.subplots(1, len(values), squeeze=False)[0], strict=True))
    legend: Legend = {}
    for index, outcome in enumerate(outcomes):
        style: dict[str, Any] = series_style(index) | {
            "linestyle": "",
            "markersize": 3.5,
            "alpha": 0.8,
        }
        for reading in outcome.readings:
            panels[reading.value].plot(
                reading.rows[check.stated.column], reading.rows[check.quantity], **style
            )
        legend[literal(outcome.series)] = Line2D([], [], **style)
    for value, ax in panels.items():
        legend["equality"] = ax.axline((0, 0), slope=1, color=GUIDE, linestyle="--", linewidth=1)
        ax.set(
            title=describe_value(check.axis.name, value),
            xlabel=check.stated.label,
            ylabel=check.quantity_label,
        )
    figure.suptitle(check.title, fontsize=10)
    add_legend(figure, legend)
    fixed = conditions(outcomes).partition("; bands")[0]
    yield FigureBlock(
        figure,
        f"Each mark is one trial, and keeps the bound if it is not above the diagonal. {fixed}.",
    )
