"""Every learner on every problem: the draws and the labels to reach epsilon, in a picture each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from suite.analysis.standings import Place, Standing, place, standings
from suite.analysis.verdicts import Outcome
from suite.report.marks import Mark, stacked
from suite.report.style import Block, FigureBlock, new_figure, number
from suite.results.terms import Status
from suite.wording import literal

_COLUMNS = ["panel", "mark", "series", "family", "at", "x", "y", "text", "status", "shade"]
_DEAREST = 32
_BOLD: dict[str, Any] = {"fontfamily": "DejaVu Sans", "fontweight": "bold"}
_MISSED = "0.9"
_BEST = {"draws": "best possible", "labels": "Fano's bound"}


def render(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    entries = standings(outcomes)
    cell = outcomes[0].readings[0].cell
    dimension = Counter(one.cell["d"] for outcome in outcomes for one in outcome.readings)
    for cost in _BEST:
        marks = _marks(entries, cost)
        yield FigureBlock(
            _board(marks, cost),
            marks,
            "Bold wins its row outright, and = marks a tie for first: the 95% intervals overlap. "
            "A grey cell missed ε and gives its error at the cap: ✕ has stalled, and △ may still "
            "be falling. An empty cell was not run. Unless a row says otherwise, the marginal is "
            f"Gaussian and d = {dimension.most_common(1)[0][0]}.",
            f"leaderboard-{cost}",
            f"The {cost} that each learner needs to reach ε = {cell.epsilon:g}. The darker a cell, "
            "the nearer it is to the fewest in its row.",
        )


def _marks(entries: Sequence[Standing], cost: str) -> pd.DataFrame:
    """A tile for each learner and problem. Its shade is the cost over the row's fewest."""
    learners = [_BEST[cost], *dict.fromkeys(entry.learner for entry in entries)]
    tiles = []
    for row, problem in enumerate(dict.fromkeys(entry.problem for entry in entries)):
        entered = [entry for entry in entries if entry.problem == problem]
        fewest = min((one.costs[cost].value for one in entered if one.reached), default=1)
        shared = {"mark": Mark.TILE, "family": entered[0].family, "at": problem, "y": row}
        for entry in entered:
            rank, value = place(entry, entered, cost), entry.costs[cost].value
            shown = {"text": _rounded(value), cost: value, "shade": value / fewest}
            if rank is Place.MISSES:
                mark = "✕" if entry.status == Status.STALLED else "△"
                shown = {"text": f"{mark} {entry.last_loss.value:.2g}"}
            own = {"series": entry.learner, "x": learners.index(entry.learner), "status": rank}
            tiles.append(shared | own | shown)
        if all(bests := [entry.best_possible[cost] or 0 for entry in entered]):
            best = {"series": _BEST[cost], "x": 0, "text": _rounded(bests[0]), cost: bests[0]}
            tiles.append(shared | best)
    return stacked({"main": tiles}).reindex(columns=[*_COLUMNS, cost])


def _board(marks: pd.DataFrame, cost: str) -> Figure:
    learners = {0: _BEST[cost]} | dict(zip(marks["x"], marks["series"], strict=True))
    problems = marks.drop_duplicates("y")
    figure = new_figure(3.2 + 0.52 * len(learners), 1.3 + 0.33 * len(problems))
    ax = figure.add_subplot(label="main")

    def grid(values: pd.Series) -> pd.DataFrame:
        table = marks.assign(value=values).pivot(index="y", columns="x", values="value")
        return table.reindex(columns=range(len(learners))).astype(float)

    shades = sns.blend_palette(["#08306b", "#3d8dc4", "#c6dbef"], as_cmap=True)
    missed = grid(pd.Series(1.0, marks.index).where(marks["status"] == Place.MISSES))
    ax.pcolormesh(missed, cmap=sns.blend_palette([_MISSED] * 2, as_cmap=True), edgecolors="white")
    mesh = ax.pcolormesh(
        grid(marks["shade"]), cmap=shades, norm=LogNorm(1, _DEAREST), edgecolors="white"
    )
    for tile in marks.itertuples():
        ax.text(
            tile.x + 0.5,
            tile.y + 0.5,
            "=" * (tile.status == Place.TIES) + tile.text,
            color="white" if tile.shade < 8 else "0.1",
            **(_BOLD if tile.status == Place.WINS else {}),
            fontstyle="italic" if tile.x == 0 else "normal",
            ha="center",
            va="center",
            fontsize=7,
            in_layout=False,
        )
    bar = figure.colorbar(
        mesh, label=f"{cost} ÷ the row's fewest", extend="max", aspect=25, pad=0.02
    )
    bar.set_ticks([1, 2, 4, 8, 16, _DEAREST], labels=["1", "2", "4", "8", "16", str(_DEAREST)])
    bar.minorticks_off()
    # The advice and the tables speak of families, so each row names its own.
    names = [
        literal(one.at if one.at == one.family.lower() else f"{one.at}\n({one.family.lower()})")
        for one in problems.itertuples()
    ]
    ax.set_yticks(problems["y"] + 0.5, names, fontsize=7.5)
    ax.tick_params(labeltop=True, labelbottom=False)
    slanted: dict[str, Any] = {"rotation": 30, "ha": "left", "rotation_mode": "anchor"}
    ax.set_xticks([x + 0.5 for x in learners], map(literal, learners.values()), **slanted)
    ax.invert_yaxis()
    ax.grid(False)
    sns.despine(ax=ax, left=True, bottom=True)
    return figure


def _rounded(cost: float) -> str:
    return number(float(f"{cost:.3g}"))
