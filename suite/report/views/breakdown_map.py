"""For each learner and noise, which targets epsilon a fixed sample reaches at which noise rates."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

from suite.analysis.complexity import reaches
from suite.analysis.readings import Reading
from suite.analysis.verdicts import Outcome
from suite.catalog import NOISES
from suite.report.marks import Mark, MarkRow, stacked
from suite.report.style import Block, FigureBlock, add_legend, new_figure, number
from suite.wording import literal

_TARGETS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1)
_SHADES = {"not reached": "0.9", "ε is inside the 95% interval": "#9ecae1", "reached": "#08519c"}
_COLUMNS = 8
_EASIER = "A given angle costs less excess error as ν grows, so a higher ν can be easier. "


def render(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    by_noise: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        by_noise.setdefault(outcome.readings[0].cell["noise"], []).append(outcome)
    for noise, series in by_noise.items():
        yield _map(noise, series)


def _map(noise: str, outcomes: Sequence[Outcome]) -> FigureBlock:
    rows = -(-len(outcomes) // _COLUMNS)
    columns = -(-len(outcomes) // rows)
    figure = new_figure(0.7 + 1.3 * columns, 0.3 + 1.9 * rows)
    tables = {outcome.series: _marks(outcome) for outcome in outcomes}
    for index, outcome in enumerate(outcomes):
        ax = figure.add_subplot(rows, columns, index + 1, label=outcome.series)
        _tiles(ax, pd.DataFrame(tables[outcome.series]), outcome.readings)
        if index % columns == 0:
            ax.set_yticks(np.arange(len(_TARGETS)) + 0.5, map(number, _TARGETS))
            ax.set_ylabel(r"$\epsilon$")
    figure.suptitle(literal(noise), fontsize=10)
    add_legend(figure, {label: Patch(color=shade) for label, shade in reversed(_SHADES.items())})
    cell, statistic = outcomes[0].readings[0].cell, str(outcomes[0].check.statistic)
    statistic = statistic.replace("quantile", f"{1 - cell.delta:.0%} quantile")
    is_bounded = noise in NOISES.entries and not NOISES.load(noise).adversarial
    return FigureBlock(
        figure,
        stacked(tables),
        f"A target is reached when the {statistic} of the error is at most ε, with the labels "
        "given under the learner's name; an active learner draws many more. "
        f"{_EASIER if is_bounded else ''}Learners that ask for ε are "
        f"told {cell.epsilon:g}. Fixed: d = {cell['d']}, marginal {cell['marginal']}. "
        f"{cell.trials} trials at each ν.",
        finding=f"Where each learner breaks down under {literal(noise)}. The further down and to "
        "the right the dark squares go, the smaller the error that it reaches under more noise.",
    )


def _marks(outcome: Outcome) -> list[MarkRow]:
    """A tile for each noise rate and target. Its shade counts the interval's ends that reach it."""
    return [
        {"mark": Mark.TILE, "x": x, "y": y, "nu": one.value, "epsilon": target}
        | {"shade": shade, "status": list(_SHADES)[shade]}
        for x, one in enumerate(outcome.readings)
        for y, target in enumerate(_TARGETS)
        for shade in [int(reaches(np.array([one.estimate.low, one.estimate.high]), target).sum())]
    ]


def _tiles(ax: Axes, marks: pd.DataFrame, readings: Sequence[Reading]) -> None:
    shades = marks.pivot(index="y", columns="x", values="shade")
    ax.pcolormesh(
        shades, cmap=ListedColormap(list(_SHADES.values())), vmin=0, vmax=2, edgecolors="white"
    )
    ax.set_xticks(
        np.arange(len(readings)) + 0.5,
        [f"{one.value:g}".removeprefix("0") for one in readings],
        fontsize=7,
    )
    ax.set(xlabel=r"$\nu$", yticks=[])
    ax.grid(False)
    ax.set_frame_on(False)
    cell, labels = readings[0].cell, max(one.rows["labels"].mean() for one in readings)
    ax.set_title(f"{literal(cell.label or cell.learner)}\n{labels:,.0f} labels", fontsize=7.5)
