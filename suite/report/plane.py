"""Draws a problem in the plane, from the rows of `suite.measure.picture`.

The true boundary is level, with +1 above it. The column `series` names each row's learner.
"""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from suite.arrays import Floats
from suite.report.marks import Drawn, Look, Mark, MarkRow, draw_picture, finished, path, stacked
from suite.report.style import PANEL_WIDTH, FigureBlock, Legend, add_legend, new_figure, number
from suite.results.cell import Cell, describe_value
from suite.results.store import PICTURES
from suite.wording import listed, literal

_PLACE = ["across", "along"]
_POSITIVE: Look = {"color": "#2b6cb0", "marker": "o"}
_NEGATIVE: Look = {"color": "#c53030", "marker": "s"}
_FAINT: Look = {"markersize": 2.6, "alpha": 0.35, "markeredgewidth": 0}
_BOLD: Look = {"markersize": 4, "markeredgecolor": "white", "markeredgewidth": 0.3}
_STAR: Look = {"marker": "*", "markersize": 14, "mec": "black", "mew": 0.6, "zorder": 8}
_DISC: Look = {"marker": "o", "markersize": 6, "markeredgecolor": "0.3"}
_NOISY = "#f8d9ae"
_LOOKS: dict[str, Look] = {
    "labelled +1": _POSITIVE | _FAINT,
    "labelled −1": _NEGATIVE | _FAINT,
    "flipped to +1": _POSITIVE | _BOLD,
    "flipped to −1": _NEGATIVE | _BOLD,
    "planted as +1": _POSITIVE | _STAR,
    "planted as −1": _NEGATIVE | _STAR,
    "a sample": {"color": "0.45", "marker": ".", "markersize": 1.5},
    "noisy labels": _DISC | {"color": _NOISY},
    "clean labels": _DISC | {"color": "white"},
    "the learner errs": {"color": "black", "marker": "x", "markersize": 5, "mew": 1.3, "zorder": 7},
    "the mistake": {"color": "black", "marker": "o", "markersize": 9, "mfc": "none", "zorder": 7},
    "band": {"color": "#fdf0c8", "zorder": 0},
    "before the round": {"color": "#de8f05", "linestyle": (0, (3, 2)), "lw": 1.5, "zorder": 4},
    "after the round": {"color": "#029e73", "linewidth": 1.8, "zorder": 5},
    "the learner, in a typical trial": {"color": "#029e73", "linewidth": 1.8, "zorder": 5},
    "in other trials": {"color": "#029e73", "linewidth": 0.5, "alpha": 0.5, "zorder": 4},
}
# No blue and no red, which are the labels' colours. Dashes keep lines that coincide visible.
_COLOURS = ["#de8f05", "#9b4fc2", "#029e73", "#56b4e9", "#8c564b"]
_DASHES = ["-", (0, (5, 2)), (0, (1.5, 1.2)), (0, (3, 3)), (0, (6, 5))]


def prepared(rows: pd.DataFrame, errors: bool = False) -> pd.DataFrame:
    """With every column and with the true boundary, whose error `errors` adds to its name."""
    rows = rows.reindex(columns=list(PICTURES)).astype({"part": object, "series": object})
    opt = rows["opt"].max()
    name = f"true boundary ({opt:.1%})" if errors and opt >= 0 else "true boundary"
    truth = {"part": "target", "series": name, "along": 1.0, "across": 0.0, "level": 0.0}
    return pd.concat([pd.DataFrame([truth]), rows], ignore_index=True)


def draw(ax: Axes, rows: pd.DataFrame, width: float, height: float) -> Drawn:
    """The prepared rows, as far as `width` and `height` from the origin."""
    ax.set(xlim=(-width, width), ylim=(-height, height))
    ax.grid(False)
    looks, far = dict(_LOOKS), 2 * (width + height)
    marks = list(_points(rows, np.array([width, height])))
    for _, line in rows.dropna(subset="low").query("part == 'before'").iterrows():
        low, high = (_ends(line, far, np.clip(line[end], -far, far)) for end in ("low", "high"))
        marks += path(Mark.AREA, "band", *np.vstack([low, high[::-1]]).T)
    field = rows[rows["part"] == "field"]
    if (most := field["flip"].max()) > 0:
        name = "flipped labels" if most == 1 else f"flipped with probability {most:g}"
        looks[name] = {"color": _NOISY, "zorder": 0}
        marks += _traced(Mark.AREA, name, field, "flip", [most / 2, 2 * most])
    styles = zip(itertools.cycle(_COLOURS), itertools.cycle(_DASHES))
    for index, line in rows[rows["part"].isin(["target", "before", "boundary"])].iterrows():
        name = line["series"]
        if line["part"] == "target":
            looks[name] = {"color": "black", "linewidth": 1.3, "zorder": 3}
        elif name not in looks:
            looks[name] = dict(zip(["color", "ls"], next(styles), strict=True), lw=2, zorder=4)
        if math.hypot(*line[_PLACE]) > 0:
            marks += path(Mark.LINE, name, *_ends(line, far).T, part=index)
        else:
            marks += _traced(Mark.LINE, name, field[field["series"] == name], "predicted", [0.5])
    return marks, draw_picture(ax, marks, looks)


def _points(rows: pd.DataFrame, corner: Floats) -> Iterator[MarkRow]:
    """A point that was planted outside the panel is drawn at its edge, in its own direction."""
    parts = rows[rows["part"].isin(["sample", "planted", "point", "mistake"])]
    found = []
    for point in parts.drop_duplicates(["part", "label", *_PLACE]).itertuples():
        place, area = np.array([point.across, point.along]), 7 * point.weight
        name = f"{'flipped to' if point.corrupted > 0 else 'labelled'} {point.label:+.0f}"
        if point.part == "planted":
            name, area = f"planted as {point.label:+.0f}", math.nan
            place /= max(1, *np.abs(place / corner / 0.92))
        elif point.part == "point":
            name, area = "noisy labels" if point.flip > 0 else "clean labels", 15 + 900 * point.mass
            if (point.predicted > 0) != (point.along > 0):
                found.append(("the learner errs", place, math.nan))
        elif math.isnan(point.label):
            name = "the mistake" if point.part == "mistake" else "a sample"
        found.append((name.replace("-", "−"), place, area))
    for name, place, area in sorted(found, key=lambda one: list(_LOOKS).index(one[0])):
        # Three digits are finer than a dot, and halve the size of the CSV.
        x, y = (float(f"{value:.3g}") for value in place)
        yield {"mark": Mark.POINT, "series": name, "x": x, "y": y, "area": area}


def _ends(line: pd.Series, far: float, value: float = 0.0) -> Floats:
    """Two points far apart at which the line's score has this value."""
    normal = line[_PLACE].to_numpy(dtype=float)
    foot = (value - line["level"]) * normal / (normal @ normal)
    return foot + np.outer([-far, far], normal[::-1] * [1, -1] / np.linalg.norm(normal))


def _traced(
    mark: Mark, name: str, field: pd.DataFrame, column: str, levels: list[float]
) -> list[MarkRow]:
    """The outline of a region of the grid."""
    if mark is Mark.LINE and field[column].nunique() < 2:
        return []
    grid = [field[one].to_numpy().reshape(field["ring"].nunique(), -1) for one in (*_PLACE, column)]
    scratch = Figure().add_subplot()
    traced = (scratch.contourf if mark is Mark.AREA else scratch.contour)(*grid, levels)
    pieces = enumerate(traced.allsegs[0])
    return [row for part, corners in pieces for row in path(mark, name, *corners.T, part=part)]


def _reach(rows: pd.DataFrame) -> float:
    sample = rows[rows["part"] == "sample"]
    radii = np.hypot(sample["across"], sample["along"])
    return float(1.1 * np.nan_to_num(radii.quantile(0.99))) or 1


def _degrees(line: pd.Series) -> float:
    return abs(math.degrees(math.atan2(line["across"], line["along"])))


def planted_outside(rows: pd.DataFrame) -> str:
    """Where the planted points really lie."""
    points = rows.loc[rows["part"] == "planted", _PLACE].round(2).drop_duplicates().to_numpy()
    places = listed(f"({number(x + 0.0)}, {number(y + 0.0)})".replace("-", "−") for x, y in points)
    where = f" Points are planted at {places}." if 0 < len(points) < 4 else ""
    return f"{where} One planted outside a panel is drawn at its edge." if len(points) else ""


def labelled(cell: Cell, rows: pd.DataFrame) -> pd.DataFrame:
    """A cell's rows, with the names of their learner and their problem."""
    nu = f", {describe_value('nu', cell['nu'])}" if cell["nu"] else ""
    noise = "no noise" if cell["noise"] == "none" else cell["noise"].rpartition(":")[2]
    return rows.assign(series=cell.label or cell.learner, title=noise + nu)


def boundaries(rows: pd.DataFrame) -> FigureBlock:
    """The sample, and the boundary that each learner ends with."""
    title, n = rows["title"].iloc[0], int(rows["n"].max())
    rows = prepared(rows, errors=True)
    rows = rows[~(rows["round"] > 0)]
    ends = rows[rows["part"] == "boundary"]
    names = {one.series: f"{one.series} ({one.error:.1%})" for one in ends.itertuples()}
    figure, reach = new_figure(PANEL_WIDTH, PANEL_WIDTH + 0.45), _reach(rows)
    ax = figure.add_subplot(aspect="equal", label="main", xticks=[], yticks=[])
    ax.set_xlabel("In brackets: the true error, on noisy labels" if names else "", fontsize=8)
    figure.suptitle(literal(title))
    drawn = {ax: draw(ax, rows.replace({"series": names}), reach, reach)}
    angles = [
        f"{_degrees(line):.1f}° for {literal(line['series'])}"
        for _, line in ends.dropna(subset="along").iterrows()
    ]
    caption = (
        f"One trial at $d = 2$, with {n:,} examples, or that many a round. The first are drawn, "
        f"and the true label is +1 above the black line.{planted_outside(rows)}"
    )
    finding = f"The angle to the true boundary is {listed(angles)}." if angles else ""
    return finished(figure, drawn, caption, finding=finding)


def rounds(rows: pd.DataFrame) -> FigureBlock | None:
    """A column for each of one learner's rounds, with any band stretched below. None without."""
    learner, title, n = rows[["series", "title", "n"]].iloc[0]
    rows = prepared(rows)
    if not (played := list(rows[rows["round"] > 0].groupby("round"))):
        return None
    has_bands, reach = rows["low"].notna().any(), _reach(rows)
    figure = new_figure(max(0.25 + 1.4 * len(played), PANEL_WIDTH), 3.9 if has_bands else 2.4)
    columns = figure.subplots(1 + has_bands, len(played), squeeze=False).T
    legend: Legend = {}
    tables = {}
    for (count, own), (plane, *stretched) in zip(played, columns, strict=True):
        names = np.where(own["part"] == "before", "before the round", "after the round")
        own = pd.concat([rows[:1], own.assign(series=names)])
        plane.set(label=f"plane {count:.0f}", aspect="equal", xticks=[], yticks=[])
        tables[plane.get_label()], keys = draw(plane, own, reach, reach)
        legend |= keys
        for ax in stretched:
            tables[f"band {count:.0f}"] = _draw_stretched(ax, own, reach)
            ax.set(label=f"band {count:.0f}", xticks=[], yticks=[])
        above, below = _about_a_round(own, count)
        plane.set_title(above)
        [plane, *stretched][-1].set_xlabel(below)
    caption = "The boundary is the vote so far."
    if has_bands:
        columns[0, 0].set_ylabel("the plane")
        columns[0, 1].set_ylabel("the band, stretched")
        caption = (
            "The learner draws points from a band, and a round ends where the next is centred."
        )
    elif rows["example"].notna().any():
        caption = "The learner takes the examples one by one. The latest ones are drawn."
    elif rows["weight"].notna().any():
        caption += " A point's area is its weight in the next round."
    figure.suptitle(literal(f"{learner}: {title}"))
    add_legend(figure, {name: legend[name] for name in [*_LOOKS, *legend] if name in legend})
    last = rows[rows["part"] == "boundary"].iloc[-1]
    angle = _degrees(last)
    finding = "" if math.isnan(angle) else f"The angle to the true boundary ends at {angle:.1f}°."
    caption += f" One trial at $d = 2$, with n = {n:,.0f}.{planted_outside(rows)}"
    return FigureBlock(figure, stacked(tables), caption, finding=finding)


def _draw_stretched(ax: Axes, rows: pd.DataFrame, reach: float) -> list[MarkRow]:
    """Turned so that the band is level. Scaled to the band, every round poses the same problem."""
    band = rows[rows["part"] == "before"].iloc[0]
    across, along = band[_PLACE]
    turned = rows.copy()
    turned[_PLACE] = rows[_PLACE].to_numpy() @ np.array([[along, across], [-across, along]])
    height = np.abs(band[["low", "high"]] - band["level"]).max()
    return draw(ax, turned, reach, min(height, 2 * reach))[0]


def _about_a_round(rows: pd.DataFrame, count: float) -> tuple[str, str]:
    """The texts above and below it."""
    known = rows[1:].select_dtypes(float).max()
    above = f"round {count:,.0f}"
    if known["example"] > 0:
        above = f"mistake {count:,.0f}\nexample {known['example']:,.0f}"
    elif known["corrupted_share"] >= 0:
        above += f"\n{known['corrupted_share']:.0%} corrupted"
    lines = rows[rows["part"].isin(["before", "boundary"])].dropna(subset="along")
    below = [
        f"width {number(known['high'] - known['low'])}" if known["high"] > known["low"] else "",
        " → ".join(f"{_degrees(line):.1f}°" for _, line in lines.iterrows()),
        f"error {known['error']:.1%}" if known["error"] >= 0 else "",
    ]
    return above, "\n".join(filter(None, below))


def pictures(rows: pd.DataFrame) -> Iterator[FigureBlock]:
    """The boundaries of all the learners, and then the rounds of each that has any."""
    yield replace(boundaries(rows), name="picture")
    for learner, own in rows.groupby("series", sort=False):
        if block := rounds(own):
            yield replace(block, name="-".join(["rounds", *re.findall(r"\w+", str(learner))]))
