"""The panels of a figure: a cost along an axis, that over its stated rate, and learning curves."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from suite.analysis.intervals import Estimate
from suite.analysis.optimum import LABELS
from suite.analysis.readings import Reading
from suite.analysis.verdicts import Outcome
from suite.arrays import Floats
from suite.report.style import GUIDE, drawable, label_log_axis, literal, number, series_style
from suite.results.cell import describe_value
from suite.results.terms import Kind, Scale, Statistic, Status

Legend = dict[str, Artist]
_MISSES = {Status.NOT_REACHED: ("^", "not reached at the cap"), Status.STALLED: ("X", "stalled")}
_MOST_MARKERS = 12
_UPWARDS = [(0, 0), (0, 1), (-0.25, 0.7), (0, 1), (0.25, 0.7), (0, 1)]


def cost_panel(
    ax: Axes, outcomes: Sequence[Outcome], series: Sequence[str], legend: Legend
) -> None:
    check = outcomes[0].check
    heights = []
    for outcome in outcomes:
        x, costs = _positions(outcomes, outcome), [reading.estimate for reading in outcome.readings]
        joined = check.axis.scale is not Scale.CATEGORY
        measured_line(
            ax, x, costs, outcome.series, series.index(outcome.series), legend, joined=joined
        )
        stated = _levels([reading.stated for reading in outcome.readings])
        reference = _levels([reading.reference for reading in outcome.readings])
        colour = series_style(series.index(outcome.series))["color"]
        if check.stated:
            explicit = check.kind in (Kind.BOUND, Kind.LEVEL)
            label = {Kind.BOUND: "bound ", Kind.LEVEL: "known: "}.get(
                check.kind, "stated: ∝ "
            ) + check.stated.label
            stated = stated if explicit else stated * _constant(outcome.readings)
            # A rate's constant is fitted to each series, and an explicit bound is often common to
            # them all.
            own_colour = len(outcomes) > 1 and not (explicit and _shared(outcomes, "stated"))
            _guide(ax, x, stated, "--", colour if own_colour else GUIDE, label)
        if check.reference and check.kind is not Kind.LIMIT:
            _guide(
                ax,
                x,
                reference,
                ":",
                GUIDE if _shared(outcomes, "reference") else colour,
                check.reference.label,
            )
        best = _levels([reading.best_possible for reading in outcome.readings])
        if np.isfinite(best).any():
            _guide(ax, x, best, "-.", GUIDE, LABELS[check.quantity])
        heights += [cost.value for cost in costs] + [*stated, *reference, *best]

    known = np.array(heights)[np.isfinite(heights)]
    if (
        len(known)
        and known.min() > 0
        and (check.axis.scale is not Scale.LINEAR or known.max() > 8 * known.min())
    ):
        ax.set_yscale("log")
        ax.set_ylim(_log_limits(ax, known, 10 if check.quantity == "seconds" else 2))
        label_log_axis(ax.yaxis)
    ax.set_ylabel(_wrapped(drawable(check.quantity_label)))
    ax.set_title(drawable(check.title))
    _label_x(ax, outcomes)


def ratio_panel(ax: Axes, outcomes: Sequence[Outcome], series: Sequence[str]) -> None:
    """Agreement with the stated rate is a flat line."""
    for outcome in outcomes:
        constant = _constant(outcome.readings)
        ratios = [
            reading.estimate.scaled(1 / ((reading.stated or np.nan) * constant))
            for reading in outcome.readings
        ]
        measured_line(
            ax,
            _positions(outcomes, outcome),
            ratios,
            outcome.series,
            series.index(outcome.series),
            {},
        )
    ax.axhline(1, color=GUIDE, linestyle="--", linewidth=1)
    ax.set_yscale("log")
    low, high = ax.get_ylim()
    needed = max(high, 1 / low, 2)
    base = 2 if needed <= 64 else 10
    reach = base ** math.ceil(math.log(needed, base))
    ax.set_ylim(0.8 / reach, reach / 0.8)
    ax.set_yticks([1 / reach, 1, reach], [f"1/{number(reach)}", "1", number(reach)])
    ax.yaxis.set_minor_locator(ticker.NullLocator())
    ax.set_ylabel("÷ stated")
    _label_x(ax, outcomes)


def curves_panel(ax: Axes, outcome: Outcome, legend: Legend) -> None:
    """The quantile of the loss as n grows, for each point of one series."""
    searches = [
        (reading, reading.curve) for reading in outcome.readings if reading.curve is not None
    ]
    colours = sns.color_palette("viridis", len(searches))
    keys: Legend = {}
    for index, (reading, curve) in enumerate(searches):
        costs = (
            np.array([one.value for one in curve.summary("draws", Statistic.MEAN)])
            if "draws" in curve.rows
            else curve.sizes
        )
        quantiles = [
            replace(one, samples=np.maximum(one.samples, curve.epsilon / 30))
            for one in curve.losses
        ]
        value = reading.value
        label = value if isinstance(value, str) else describe_value(outcome.check.axis.name, value)
        measured_line(ax, costs, quantiles, label, index, legend, colours[index])
        if reading.estimate.status != Status.REACHED:
            _mark_miss(
                ax, costs[-1], quantiles[-1].value, reading.estimate.status, colours[index], keys
            )
        keys["target ε"] = ax.axhline(curve.epsilon, color=GUIDE, linestyle="-.", linewidth=1)
        if outcome.check.reference and outcome.check.kind is Kind.LIMIT and reading.reference:
            ax.axhline(reading.reference, color=colours[index], linestyle=":", linewidth=1.2)
            keys[outcome.check.reference.label] = Line2D([], [], color=GUIDE, linestyle=":")
    legend.update(keys)
    ax.set(xscale="log", yscale="log", xlabel="draws" if "draws" in searches[0][1].rows else "$n$")
    ax.set_ylabel(
        _wrapped(f"{1 - searches[0][1].delta:.0%} quantile of the {_loss_name(searches[0][0])}")
    )
    ax.set_title(literal(outcome.series))
    label_log_axis(ax.xaxis)
    label_log_axis(ax.yaxis)


def measured_line(
    ax: Axes,
    x: Floats,
    costs: Sequence[Estimate],
    label: str,
    index: int,
    legend: Legend,
    colour: Any = None,
    joined: bool = True,
) -> None:
    """One series: its line and 95% band, or points and bars, and a mark at each missed target."""
    style = series_style(index) | ({} if colour is None else {"color": colour})
    if joined and len(costs) > _MOST_MARKERS:
        style["markevery"] = 0.15
    size = max(7 - 1.5 * index, 4.5)  # So that a series does not hide an equal one drawn before it.
    reached = np.array([cost.status == Status.REACHED for cost in costs], dtype=bool)
    value, low, high = np.array([(cost.value, *cost.span()) for cost in costs]).reshape(-1, 3).T
    # An end that is open is not drawn. One trial has no interval at all, and needs no mark.
    unbounded = reached & np.array(
        [cost.open_above and not cost.open_below for cost in costs], dtype=bool
    )
    low = np.where([cost.open_below for cost in costs], value, low)
    high = np.where([cost.open_above for cost in costs], value, high)
    if unbounded.any():
        look: dict[str, Any] = {
            "marker": _UPWARDS,
            "markersize": 12,
            "markeredgewidth": 0.7,
            "linestyle": "",
            "fillstyle": "none",
        }
        ax.plot(x[unbounded], value[unbounded], color=style["color"], **look)
        legend["no upper limit"] = Line2D([], [], color=GUIDE, **look)
    if joined and reached.sum() > 1:
        sns.lineplot(
            x=x[reached],
            y=value[reached],
            ax=ax,
            estimator=None,
            markersize=size,
            linewidth=1.4,
            **style,
        )
        ax.fill_between(
            x[reached], low[reached], high[reached], color=style["color"], alpha=0.22, linewidth=0
        )
    else:
        ax.plot(x[reached], value[reached], linestyle="", markersize=5, **style)
        ax.vlines(x[reached], low[reached], high[reached], color=style["color"])
    legend[literal(label)] = Line2D(
        [], [], color=style["color"], marker=style["marker"], markersize=5
    )
    for i in np.flatnonzero(~reached).tolist():
        _mark_miss(ax, x[i], value[i], costs[i].status, style["color"], legend)


def _mark_miss(ax: Axes, x: float, y: float, status: Status, colour: Any, legend: Legend) -> None:
    marker, label = _MISSES[status]
    ax.plot(
        [x],
        [y],
        marker=marker,
        markersize=8,
        markerfacecolor="white",
        color=colour,
        linestyle="",
        zorder=4,
    )
    legend[label] = Line2D(
        [], [], marker=marker, markersize=8, markerfacecolor="white", color=GUIDE, linestyle=""
    )


def _guide(ax: Axes, x: Floats, y: Floats, dashes: Any, colour: Any, label: str) -> None:
    lone = (
        {"marker": "_", "markersize": 16, "markeredgecolor": colour, "markeredgewidth": 1.2}
        if len(x) == 1
        else {}
    )
    ax.plot(x, y, linestyle=dashes, color=colour, linewidth=1.1, zorder=3, **lone)
    # Several panels can have a stated rate, so each names its own.
    handle = Line2D([], [], linestyle=dashes, color=GUIDE, linewidth=1.1)
    named = ax.get_legend()
    shown = (
        {}
        if named is None
        else {
            text.get_text(): line
            for text, line in zip(named.get_texts(), named.get_lines(), strict=True)
        }
    )
    shown[label] = handle
    ax.legend(
        list(shown.values()),
        list(shown),
        fontsize=7.5,
        frameon=False,
        handlelength=1.8,
        borderaxespad=0.2,
    )


def _wrapped(label: str) -> str:
    """A long label would be cut off beside a low panel. A line break would end a formula."""
    return label if "$" in label else textwrap.fill(label, 28)


def _levels(values: list[float | None]) -> Floats:
    return np.array(values, dtype=float)


def _shared(outcomes: Sequence[Outcome], formula: str) -> bool:
    """Whether every series has the same curve for this formula."""
    pairs = {
        (reading.value, getattr(reading, formula))
        for outcome in outcomes
        for reading in outcome.readings
    }
    return len(pairs) == len(dict(pairs))


def _constant(readings: Sequence[Reading]) -> float:
    """The factor that lays the stated rate over the measurements, by least squares on log axes."""
    usable = [reading for reading in readings if reading.stated and reading.estimate.value > 0]
    used = [reading for reading in usable if reading.estimate.status == Status.REACHED] or usable
    ratios = [reading.estimate.value / (reading.stated or 1) for reading in used]
    return float(np.exp(np.mean(np.log(ratios)))) if ratios else np.nan


def _log_limits(ax: Axes, heights: Floats, least_span: float) -> tuple[float, float]:
    """Room for the bands, unless one nears 0, and a span wide enough for noise to look flat."""
    low, high = ax.get_ylim()
    low = max(low, heights.min() / 4)
    spare = max(1.0, least_span * low / high) ** 0.5
    return low / spare, high * spare


def _values(outcomes: Sequence[Outcome]) -> list[float | str]:
    return list(
        dict.fromkeys(reading.value for outcome in outcomes for reading in outcome.readings)
    )


def _positions(outcomes: Sequence[Outcome], outcome: Outcome) -> Floats:
    if outcome.check.axis.scale is Scale.CATEGORY:
        place = (
            next(i for i, other in enumerate(outcomes) if other is outcome)
            - (len(outcomes) - 1) / 2
        )
        aside = place * min(0.12, 0.6 / len(outcomes))
        return np.array(
            [_values(outcomes).index(reading.value) + aside for reading in outcome.readings]
        )
    return np.array(
        [reading.value if reading.x is None else reading.x for reading in outcome.readings],
        dtype=float,
    )


def _label_x(ax: Axes, outcomes: Sequence[Outcome]) -> None:
    axis = outcomes[0].check.axis
    ax.set_xlabel(drawable(axis.label))
    if axis.scale is Scale.CATEGORY:
        labels = [literal(str(value)) for value in _values(outcomes)]
        slanted = {"rotation": 30, "ha": "right"} if sum(map(len, labels)) > 32 else {}
        ax.set_xticks(range(len(labels)), labels, **slanted)  # type: ignore[arg-type]
        ax.set_xlim(-0.5, len(labels) - 0.5)
    elif axis.scale is not Scale.LINEAR:
        ax.set_xscale("log")
        label_log_axis(ax.xaxis)
        x = np.unique(np.concatenate([_positions(outcomes, outcome) for outcome in outcomes]))
        if 1 < len(x) <= 7 and np.diff(np.log(x)).min() > np.log(x[-1] / x[0]) / 9:
            ax.set_xticks(x, [number(value) for value in x])


def _loss_name(reading: Reading) -> str:
    for column in ("error", "excess_error", "disagreement"):
        if column in reading.rows and reading.rows[column].equals(reading.rows["loss"]):
            return column.replace("_", " ")
    return "loss"
