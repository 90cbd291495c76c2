"""The look that all figures share, and the blocks that a claim's section is made of."""

import io
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

import matplotlib as mpl
import pandas as pd
import seaborn as sns
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.figure import Figure, SubFigure
from matplotlib.mathtext import MathTextParser

from suite.report import fonts
from suite.wording import literal, scientific, wrapped

PANEL_WIDTH = 3.3
GUIDE = "0.25"
_COLOURS = [sns.color_palette("colorblind")[i] for i in (0, 1, 2, 3, 4, 9, 5, 7, 6, 8)]
# Shapes repeat what colours say, for readers and printers that cannot tell colours apart.
_MARKERS = "osDvPph*<>d"
_MOST_COLUMNS = 5
_PARSER = MathTextParser("path")


Legend = dict[str, Artist]


@dataclass(frozen=True, kw_only=True)
class Placed:
    """Where a figure or a table stands on its page."""

    # It starts a part of the page.
    heading: str = ""
    # On a claim's page: the row that it stands in, and each check and series that it shows.
    row: str = ""
    shows: tuple[tuple[int, str], ...] = ()


@dataclass(frozen=True)
class FigureBlock(Placed):
    """A figure, and the table of marks that it was drawn from."""

    figure: Figure
    marks: pd.DataFrame
    # How it was measured. It follows `finding`, which says what to see.
    caption: str
    # The name of its files, if not its claim's and its number.
    name: str = ""
    finding: str = ""


@dataclass(frozen=True)
class TableBlock(Placed):
    """A table. Its texts are as a figure's."""

    table: pd.DataFrame
    caption: str
    name: str = ""
    finding: str = ""
    latex: bool = False
    # Shown only when the reader opens it.
    folded: bool = False


Block = FigureBlock | TableBlock


@contextmanager
def theme() -> Iterator[None]:
    """The look of every figure."""
    fonts.register()
    own: dict[Any, Any] = {
        **fonts.SETTINGS,
        "figure.titlesize": 9,
        "grid.color": "0.92",
        "axes.titlesize": 9,
        "axes.labelsize": 9,
        "xtick.labelsize": 8,
        "ytick.labelsize": 8,
        "lines.linewidth": 1.3,
        "lines.markersize": 5,
        "legend.fontsize": 8,
        "legend.frameon": False,
        "legend.columnspacing": 1.2,
        "pdf.fonttype": 42,  # Many journals reject the default, Type 3.
        "svg.fonttype": "none",  # Text stays text, which an editor can change.
        "xtick.major.pad": 1,
        "ytick.major.pad": 1,
        "xtick.major.size": 3,
        "ytick.major.size": 3,
        "svg.hashsalt": "pacbench",
    }
    with mpl.rc_context({**sns.axes_style("whitegrid"), **sns.plotting_context("paper"), **own}):
        yield


def figures_of(blocks: Iterable[Block], most: int | None = None) -> list[Figure]:
    """Blocks that a generator makes are drawn in the theme, and no more of them than it takes."""
    with theme():
        return list(islice((one.figure for one in blocks if isinstance(one, FigureBlock)), most))


class _Themed(Figure):
    """A caller who saves it gets the theme's fonts, and a notebook shows it without pyplot."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with theme():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        self.savefig(file := io.BytesIO(), format="png", dpi=130)
        return file.getvalue()


def new_figure(width: float, height: float) -> Figure:
    return _Themed(figsize=(width, height), layout="constrained")


def series_style(index: int) -> dict[str, Any]:
    return {"color": _COLOURS[index % len(_COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}


def drawable(text: str) -> str:
    """A user's label, with its $mathematics$ if matplotlib can set that, and else as it is."""
    try:
        if "$" in text:
            _PARSER.parse(text)
    except ValueError:
        return literal(text)
    return text


def add_legend(figure: Figure, entries: Legend) -> None:
    """One legend under the panels. The figure grows to hold it."""
    figure.set_figheight(figure.get_figheight() + place_legend(figure, entries))


def place_legend(owner: Figure | SubFigure, entries: Legend) -> float:
    """With as many columns as fit. It returns the legend's height in inches."""
    labels = [
        "\n".join(wrapped(text, round(13 * owner.bbox.width / owner.dpi))) for text in entries
    ]
    for columns in range(min(len(entries), _MOST_COLUMNS), 0, -1):
        handles = list(entries.values())
        legend = owner.legend(handles, labels, loc="outside lower center", ncols=columns)
        if (box := legend.get_window_extent()).width < owner.bbox.width or columns == 1:
            return box.height / owner.dpi
        legend.remove()
    return 0.0


def label_axis(axis: Axis) -> None:
    """Few ticks, written as numbers are in the text. Set the axis's scale and limits first."""
    low, high = sorted(axis.get_view_interval())
    if axis.get_scale() == "linear" or (axis.get_scale() == "log" and high < 4 * low):
        axis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
    elif axis.get_scale() == "log":
        subs = (1, 2, 5) if high < 20 * low else (1, 3) if high < 150 * low else (1,)
        axis.set_major_locator(ticker.LogLocator(subs=subs, numticks=6))
    axis.set_major_formatter(lambda value, _: number(value).replace("-", "−"))
    axis.set_minor_locator(ticker.NullLocator())


def number(value: float) -> str:
    """Three significant digits, written as a person would."""
    if not math.isfinite(value):
        return {math.inf: "∞", -math.inf: "-∞"}.get(value, "")
    if value and not 1e-4 <= abs(value) < 1e6:
        return scientific(value)
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
