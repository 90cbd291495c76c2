"""Figures over commits: those that asv adds to a page, and the page of `pacbench history`."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from suite.analysis.regressions.findings import Step
from suite.errors import InputError
from suite.report.assets import Shelf
from suite.report.marks import Mark, draw_picture, path, stacked
from suite.report.style import (
    PANEL_WIDTH,
    Block,
    FigureBlock,
    Legend,
    TableBlock,
    add_legend,
    label_axis,
    new_figure,
    series_style,
)
from suite.results.store import MEMORY, TIME, Run
from suite.wording import counted, literal

_COLUMNS = 3
_OF_THE_LOSS = "The mean loss is shown where n is fixed, or where ε is missed at the largest n."
_MOST_LABELS = 8
# As many as there are colours. The other cells are drawn in grey.
_MOST_NAMED = 10
_UNNAMED = {"color": "0.8", "linewidth": 0.6, "zorder": 1}


def tracked_blocks(run: Run, page: str) -> Iterator[Block]:
    """The table of times and the figures of history that belong on this page."""
    timings, history = run.timings(), run.history()
    if timings is not None and len(own := timings[timings["claim"] == page]):
        caption = (
            "The time of one fit on n examples, and the peak memory of a process that makes that "
            "fit, libraries included."
        )
        yield TableBlock(own.drop(columns="claim"), caption, f"{page}-asv", folded=True)
    if history is not None:
        for number, figure in enumerate(history_figures(history[history["claim"] == page]), 1):
            yield replace(figure, name=f"{page}-history-{number}")


def require_room(folder: Path) -> None:
    """Refuse a folder that holds anything but an earlier history."""
    page = folder / "index.html"
    is_ours = page.is_file() and b"<!-- pacbench history -->" in page.read_bytes()
    if folder.exists() and not is_ours and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder, and holds no history; choose another")


def sentences(steps: Sequence[Step]) -> list[str]:
    """What a history found."""
    said = [
        f"At {step.commit[:8]} ({step.subject}). {step.said}"
        for before, step in zip([None, *steps], steps, strict=False)
        if step.findings and (step.values or not before or before.status != step.status)
    ]
    lacking = sum(not step.values for step in steps)
    changed = sum(bool(step.values and step.findings) for step in steps)
    first = f"The learner changed at {changed or 'none'} of {counted(len(steps), 'commit')}"
    return [f"{first}, and is missing or broken at {lacking}." if lacking else f"{first}.", *said]


def write_history(steps: Sequence[Step], learner: str, command: str, folder: Path) -> Path:
    """Write index.html and its files, and return the page."""
    columns = ["sweep", "figure", "cell", "value"]
    measured = pd.concat(
        pd.DataFrame(step.values, columns=columns).assign(commit=step.commit)
        for step in steps
        if step.values
    )
    commits = pd.DataFrame(
        [(one.commit, one.date, one.subject, one.status, one.said) for one in steps],
        columns=["commit", "date", "subject", "status", "what changed"],
    )
    lines = measured[columns[:3]].drop_duplicates()
    table = commits[["commit", "date"]].merge(lines, how="cross").merge(measured, how="left")
    marked = [step.commit for step in steps if step.findings]
    for old in folder.glob("figures/history-*"):
        old.unlink()
    shelf = Shelf(folder, "history")
    shown = commits.assign(commit=commits["commit"].str[:8], date=commits["date"].str[:10])
    assets = shelf.save_all(
        replace(one, finding="", caption=f"Problems: {one.caption} {_OF_THE_LOSS}")
        for one in history_figures(table, marked)
    )
    assets.append(shelf.save(TableBlock(shown, "The commits, oldest first.", "commits")))
    assets.append(shelf.save(TableBlock(table, "Every value.", "history", folded=True)))
    values = {"learner": learner, "sentences": sentences(steps), "command": command}
    return shelf.page("index.html", "history.html", assets=assets, **values)


def history_figures(history: pd.DataFrame, marked: Collection[str] = ()) -> Iterator[FigureBlock]:
    """A figure for each sweep measured at two commits or more: a panel a metric, a line a cell."""
    for sweep, table in history.groupby("sweep", sort=False):
        commits = list(table["commit"].unique())
        if len(commits) > 1:
            yield _sweep_figure(str(sweep), table, commits, marked)


def _sweep_figure(
    sweep: str, table: pd.DataFrame, commits: list[str], marked: Collection[str]
) -> FigureBlock:
    cells = list(table["cell"].unique())
    # Costs first, then time, then memory.
    names = sorted(table["figure"].unique(), key=lambda name: (name == MEMORY, name == TIME))
    columns, rows = min(len(names), _COLUMNS), -(-len(names) // _COLUMNS)
    figure = new_figure(max(PANEL_WIDTH * columns, 4.8), 2.8 * rows)
    spaced = range(len(commits) - 1, -1, -len(commits) // _MOST_LABELS)
    flagged = [i for i, commit in enumerate(commits) if commit in marked]
    # Marked commits are named first, and others where there is room.
    labelled: list[int] = []
    for i in (*flagged, *spaced):
        if all(abs(i - other) >= len(commits) / (1.5 * _MOST_LABELS) for other in labelled):
            labelled.append(i)
    movers = _by_movement(table)[:_MOST_NAMED]
    named = [cell for cell in cells if cell in movers]
    looks = dict.fromkeys(cells, _UNNAMED) | {
        cell: series_style(index) | {"markersize": 4, "linewidth": 1.2}
        for index, cell in enumerate(named)
    }
    legend: Legend = {}
    flags: Legend = {}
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
        for i in flagged:
            works = table.loc[table["commit"] == commits[i], "value"].notna().any()
            label = "changed here" if works else "missing or broken"
            style = {"color": "0.3", "linestyle": ":"} if works else {"color": "#c0392b"}
            flags[label] = ax.axvline(i, linewidth=1, zorder=0, **style)  # type: ignore[arg-type]
        low, high = shown["value"].min(), shown["value"].max()
        if low > 0:
            ax.set(yscale="log", ylim=(low / 1.25, high * 1.25))
            label_axis(ax.yaxis)
        ax.set_xticks(
            labelled, [literal(commits[i][:8]) for i in labelled], rotation=45, ha="right"
        )
        ax.set(xlabel="commit", ylabel=literal(name))
    add_legend(figure, {key: legend[key] for key in map(literal, named) if key in legend} | flags)
    dates = table["date"].str[:10]
    span = dates.iloc[0] if dates.nunique() == 1 else f"{dates.iloc[0]} to {dates.iloc[-1]}"
    caption = f"{sweep}, at {len(commits)} commits ({span}), oldest first."
    if len(named) < len(cells):
        caption += f" Of its {len(cells)} cells, the {len(named)} that moved most are named."
    finding = "Counts and errors repeat exactly, so a step in one comes from a change to the code."
    if TIME in names:
        finding += " Times also move with the state of the machine."
    return FigureBlock(figure, stacked(tables), literal(caption), finding=finding)


def _by_movement(table: pd.DataFrame) -> list[str]:
    """The cells, those that changed most first. Any exact figure outranks time and memory."""
    values = table.groupby(["cell", "figure"], sort=False)["value"]
    moves = ((values.max() - values.min()) / values.max().abs()).fillna(0)
    # A benchmark that fails at only some commits has changed as much as any can.
    moves = moves.mask(values.count().between(1, values.size() - 1), 1.0)
    is_exact = ~moves.index.get_level_values("figure").isin([TIME, MEMORY])
    largest = pd.DataFrame({"exact": moves * is_exact, "any": moves}).groupby("cell", sort=False)
    return list(largest.max().sort_values(["exact", "any"], ascending=False).index)
