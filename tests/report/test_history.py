"""The figures of asv's history stay readable however many cells a sweep has."""

import pandas as pd

from suite.report.history import history_figures
from suite.report.style import theme
from suite.results.store import HISTORY


def figure_of(cells, value):
    rows = [
        (commit, "2026-01-01", "claim", "sweep", figure, cell, value(commit, figure, cell))
        for commit in ("old", "new")
        for figure in ("draws", "fit time (s)")
        for cell in cells
    ]
    (block,) = history_figures(pd.DataFrame(rows, columns=list(HISTORY)))
    return block


def names_in(block):
    return [text.get_text() for text in block.figure.legends[0].get_texts()]


def test_the_legend_follows_the_sweep():
    cells = [f"d = {d}" for d in (4, 8, 16, 32)]
    assert names_in(figure_of(cells, lambda *_: 1.0)) == cells


def test_of_many_cells_those_that_changed_are_named_and_all_are_drawn():
    def value(commit, figure, cell):
        if commit == "old":
            return 100.0
        if figure == "draws":
            return {"cell 38": 101.0, "cell 39": None}.get(cell, 100.0)
        return 200.0 - int(cell.split()[1])

    block = figure_of([f"cell {index}" for index in range(40)], value)
    assert names_in(block) == [f"cell {index}" for index in (*range(8), 38, 39)]
    assert block.marks["series"].nunique() == 40
    assert "Of its 40 cells, the 10" in block.caption


def test_long_names_stay_inside_the_figure():
    cells = [f"cell {index} " + "noise=massart-quadrant " * 9 for index in range(10)]
    with theme():
        figure = figure_of(cells, lambda *_: 1.0).figure
        figure.draw_without_rendering()
    box = figure.legends[0].get_window_extent()
    assert 0 <= box.x0 < box.x1 <= figure.bbox.x1
    assert all(ax.get_window_extent().height > 1.5 * figure.dpi for ax in figure.axes)
