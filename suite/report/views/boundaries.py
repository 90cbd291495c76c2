"""A figure for each noise at d = 2: a sample, and the boundary that each learner finds."""

import math
from collections.abc import Iterator, Sequence

from suite.analysis.readings import Reading
from suite.analysis.verdicts import Outcome
from suite.report.marks import stacked
from suite.report.picture import draw_picture
from suite.report.style import PANEL_WIDTH, Block, FigureBlock, add_legend, new_figure
from suite.report.views._plane import LOOKS, REACH, blank, boundary_rows, half_width, sample_rows
from suite.results.cell import describe_value
from suite.wording import listed, literal

# No blue and no red, which are the labels' colours. Dashes keep lines that coincide visible.
_LINES = [
    ("#de8f05", "-"),
    ("#9b4fc2", (0, (5, 2))),
    ("#029e73", (0, (1.5, 1.2))),
    ("#56b4e9", (0, (3, 3))),
]


def render(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    samples = [one for outcome in outcomes if not outcome.learner for one in outcome.readings]
    learners = [outcome for outcome in outcomes if outcome.learner]
    for index, sample in enumerate(samples if learners else []):
        note = outcomes[0].check.note if index == 0 else ""
        if note and len(samples) > 1:
            note = f"This is the first of {len(samples)} such pictures. {note}"
        yield _figure(sample, learners, note)


def _figure(sample: Reading, learners: Sequence[Outcome], note: str) -> FigureBlock:
    wide = half_width(sample.rows)
    rows = sample_rows(sample.rows) + boundary_rows("true boundary", 0.0, wide)
    looks, angles = dict(LOOKS), []
    for index, outcome in enumerate(learners):
        colour, dashes = _LINES[index % len(_LINES)]
        for reading in outcome.readings:
            tilt = reading.rows.iloc[0].get("tilt", math.nan)
            if reading.value == sample.value and math.isfinite(tilt):
                rows += boundary_rows(outcome.series, tilt, wide)
                looks[outcome.series] = {"color": colour, "ls": dashes, "lw": 2, "zorder": 4}
                angles.append(f"{abs(math.degrees(tilt)):.1f}° for {literal(outcome.series)}")

    figure = new_figure(PANEL_WIDTH, PANEL_WIDTH * 2 * REACH / (REACH + wide) + 0.25)
    ax = figure.add_subplot(aspect="equal", label="main")
    blank(ax, REACH, REACH)
    ax.set_xlim(right=wide)
    ax.set_title(literal(f"{sample.value}, {describe_value('nu', sample.cell['nu'])}"))
    add_legend(figure, draw_picture(ax, rows, looks))
    return FigureBlock(
        figure,
        stacked({"main": rows}),
        f"Each line is one fit at $d = 2$ on {learners[0].readings[0].cell.n:,} examples, or that "
        f"many a round. The picture shows {sample.cell.n:,} points.",
        finding=f"The angle to the true boundary is {listed(angles) or 'unknown'}. {note}".strip(),
    )
