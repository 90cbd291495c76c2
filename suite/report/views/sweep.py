"""A sweep for a paper: one figure as wide as a column, and a table with intervals."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from suite.analysis.intervals import Estimate
from suite.analysis.verdicts import Outcome
from suite.report.captions import conditions, what_to_see
from suite.report.layout import figure_of
from suite.report.panels import cost_panel
from suite.report.style import Block, TableBlock, number
from suite.results.cell import describe_value
from suite.results.terms import Status
from suite.wording import capitalised


def render(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    if any(math.isfinite(one.estimate.value) for outcome in outcomes for one in outcome.readings):
        figure = figure_of([cost_panel(outcomes)], conditions(outcomes), "sweep")
        yield replace(figure, finding=what_to_see(outcomes))
    yield TableBlock(interval_table(outcomes), caption(outcomes), name="sweep-table", latex=True)


def caption(outcomes: Sequence[Outcome]) -> str:
    """What the table holds."""
    check = outcomes[0].check
    text = f"{capitalised(check.quantity_label)}, with 95% intervals."
    if any(outcome.exponent for outcome in outcomes):
        text += f" The exponent is the slope against {check.axis.label} on logarithmic axes."
    return text


def interval_table(outcomes: Sequence[Outcome]) -> pd.DataFrame:
    """A line for each value and a column for each learner, and then the exponents."""
    axis = describe_value(outcomes[0].check.axis.name, "").removesuffix(" = ")
    values = list(dict.fromkeys(one.value for outcome in outcomes for one in outcome.readings))
    searches = outcomes[0].readings[0].cell.searches
    columns = [
        {one.value: _cost(one.estimate, searches) for one in outcome.readings}
        for outcome in outcomes
    ]
    lines = [
        [
            value if isinstance(value, str) else f"{value:.12g}",
            *(one.get(value, "") for one in columns),
        ]
        for value in values
    ]
    if any(outcome.exponent for outcome in outcomes):
        lines.append(["exponent", *(_exponent(outcome.exponent) for outcome in outcomes)])
    return pd.DataFrame(lines, columns=[axis, *(outcome.series for outcome in outcomes)])


def _cost(estimate: Estimate, searches: bool) -> str:
    if not math.isfinite(estimate.value):
        return "failed"
    if searches and estimate.status is not Status.REACHED:
        return f"> {number(estimate.value)} ({estimate.status})"
    return f"{number(estimate.value)} [{number(estimate.low)}, {number(estimate.high)}]"


def _exponent(slope: Estimate | None) -> str:
    return (
        f"{slope.value:z.2f} [{slope.low:z.2f}, {slope.high:z.2f}]".replace("inf", "∞")
        if slope
        else ""
    )
