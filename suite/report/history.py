"""A claim's tracked figures over the commits that asv has measured."""

from collections.abc import Iterator

import pandas as pd
import seaborn as sns

from suite.report.marks import Mark, path, stacked
from suite.report.picture import draw_picture
from suite.report.style import (
    PANEL_WIDTH,
    FigureBlock,
    Legend,
    add_legend,
    new_figure,
    series_style,
)
from suite.report.ticks import label_log_axis
from suite.wording import literal

_COLUMNS = 3
_MOST_LABELS = 8


def history_figures(history: pd.DataFrame) -> Iterator[FigureBlock]:
    """A figure for each sweep measured at two commits or more: a panel a metric, a line a cell."""
    for sweep, table in history.groupby("sweep", sort=False):
        commits = list(table["commit"].unique())
        if len(commits) > 1:
            yield _sweep_figure(str(sweep), table, commits)


def _sweep_figure(sweep: str, table: pd.DataFrame, commits: list[str]) -> FigureBlock:
    cells = list(table["cell"].unique())
    # Costs first, then time, then memory.
    names = sorted(
        table["figure"].unique(), key=lambda name: (name.endswith("(MB)"), name.endswith("(s)"))
    )
    columns, rows = min(len(names), _COLUMNS), -(-len(names) // _COLUMNS)
    figure = new_figure(max(PANEL_WIDTH * columns, 4.8), 2.8 * rows)
    colours = sns.color_palette("colorblind" if len(cells) <= 10 else "husl", len(cells))
    labelled = range(len(commits) - 1, -1, -len(commits) // _MOST_LABELS)
    looks = {
        cell: series_style(index) | {"color": colours[index], "markersize": 4, "linewidth": 1.2}
        for index, cell in enumerate(cells)
    }
    legend: Legend = {}
    tables = {}
    for position, name in enumerate(names, 1):
        ax = figure.add_subplot(rows, columns, position, label=name)
        shown = table[table["figure"] == name]
        # A commit at which a benchmark failed leaves a gap in its line.
        values = shown.pivot_table("value", "commit", "cell").reindex(commits)
        tables[name] = [
            row | {"at": commits[row["x"]]}
            for cell in values
            for row in path(Mark.LINE, str(cell), range(len(commits)), values[cell])
        ]
        legend |= draw_picture(ax, tables[name], looks)
        low, high = shown["value"].min(), shown["value"].max()
        if low > 0:
            ax.set(yscale="log", ylim=(low / 1.25, high * 1.25))
            label_log_axis(ax.yaxis)
        ax.set_xticks(
            labelled, [literal(commits[i][:8]) for i in labelled], rotation=45, ha="right"
        )
        ax.set(xlabel="commit", ylabel=literal(name))
    add_legend(figure, legend)
    dates = table["date"].str[:10]
    span = dates.iloc[0] if dates.nunique() == 1 else f"{dates.iloc[0]} to {dates.iloc[-1]}"
    return FigureBlock(
        figure,
        stacked(tables),
        literal(f"{sweep}, at {len(commits)} commits ({span}), oldest first."),
        finding="A line that steps up shows a commit that made something worse.",
    )
