"""The look that all figures share, and the blocks that a claim's section is made of."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
import pandas as pd
import seaborn as sns
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser

PANEL_WIDTH = 3.3
GUIDE = "0.25"
_COLOURS = [sns.color_palette("colorblind")[i] for i in (0, 1, 2, 3, 4, 9, 5, 7, 6, 8)]
# Shapes repeat what colours say, for readers and printers that cannot tell colours apart.
_MARKERS = "osDvPph*<>d"


@dataclass(frozen=True)
class FigureBlock:
    figure: Figure
    caption: str
    # The name of its files, if not its claim's and its number.
    name: str = ""


@dataclass(frozen=True)
class TableBlock:
    table: pd.DataFrame
    caption: str
    name: str = ""
    latex: bool = False


Block = FigureBlock | TableBlock


@contextmanager
def theme() -> Iterator[None]:
    own: dict[Any, Any] = {
        "font.family": "DejaVu Sans",
        "grid.color": "0.92",
        "axes.titlesize": 9,
        "axes.labelsize": 9,
        "xtick.labelsize": 8,
        "ytick.labelsize": 8,
        "legend.fontsize": 8,
        "pdf.fonttype": 42,  # Many journals reject the default, Type 3.
        "svg.hashsalt": "pacbench",
    }
    with mpl.rc_context({**sns.axes_style("whitegrid"), **sns.plotting_context("paper"), **own}):
        yield


def new_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def series_style(index: int) -> dict[str, Any]:
    return {"color": _COLOURS[index % len(_COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}


def literal(text: str) -> str:
    """A name as matplotlib must be given it to draw it unchanged."""
    return text.replace("$", r"\$")


def drawable(text: str) -> str:
    """A user's label, with its $mathematics$ if matplotlib can set that, and else as it is."""
    try:
        MathTextParser("path").parse(text)
    except ValueError:
        return literal(text)
    return text


def add_legend(figure: Figure, entries: dict[str, Artist]) -> None:
    """One legend under the panels, with as many columns as fit. The figure grows to hold it."""
    if not entries:
        return
    longest = max(len(label) / (1.7 if "$" in label else 1) for label in entries)
    columns = max(1, min(len(entries), int(figure.get_figwidth() / (0.6 + 0.062 * longest))))
    figure.set_figheight(figure.get_figheight() + 0.2 * -(-len(entries) // columns))
    figure.legend(
        list(entries.values()),
        list(entries),
        loc="outside lower center",
        ncols=columns,
        frameon=False,
    )


def number(value: float) -> str:
    """Three significant digits, written as a person would."""
    if not math.isfinite(value):
        return {math.inf: "∞", -math.inf: "-∞"}.get(value, "")
    if value and not 1e-4 <= abs(value) < 1e6:
        mantissa, exponent = f"{value:.2e}".split("e")
        power = "10" + str(int(exponent)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
        return power if float(mantissa) == 1 else f"{float(mantissa):g}×{power}"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def label_log_axis(axis: Axis) -> None:
    """Plain labels that stay readable whether the axis spans a factor of two or a million.

    Call it last.
    """
    low, high = axis.get_view_interval()
    if high / low < 4:
        axis.set_major_locator(ticker.MaxNLocator(4))
    else:
        axis.set_major_locator(
            ticker.LogLocator(subs=(1, 2, 5) if high / low < 150 else (1,), numticks=8)
        )
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: number(value)))
    axis.set_minor_locator(ticker.NullLocator())
