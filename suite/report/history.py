"""A claim's tracked figures over the commits that asv has measured."""

from collections.abc import Iterator

import pandas as pd
import seaborn as sns
from matplotlib.artist import Artist

from suite.report.style import (
    PANEL_WIDTH,
    FigureBlock,
    add_legend,
    label_log_axis,
    literal,
    new_figure,
    series_style,
)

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
    legend: dict[str, Artist] = {}
    for position, name in enumerate(names, 1):
        ax, shown = figure.add_subplot(rows, columns, position), table[table["figure"] == name]
        # A commit at which a benchmark failed leaves a gap in its line.
        values = shown.pivot_table("value", "commit", "cell").reindex(commits)
        for index, cell in enumerate(cells):
            if cell in values:
                style = series_style(index) | {"color": colours[index]}
                (legend[literal(cell)],) = ax.plot(
                    values[cell].to_numpy(), markersize=4, linewidth=1.2, **style
                )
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
    return FigureBlock(figure, f"{sweep}, at {len(commits)} commits ({span}), oldest first.")
