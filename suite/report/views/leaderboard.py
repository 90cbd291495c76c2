"""Every learner on every problem: the draws to reach epsilon, in one picture."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import seaborn as sns
from matplotlib.colors import LogNorm

from suite.analysis.standings import standings
from suite.analysis.verdicts import Outcome
from suite.report.figures import conditions
from suite.report.style import Block, FigureBlock, literal, new_figure, number
from suite.results.cell import describe_value
from suite.results.terms import Status

_DEAREST = 32
_MISSED = "0.9"


def render(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    entries = standings(outcomes)
    learners = [learner for learner, _ in Counter(entry.learner for entry in entries).most_common()]
    problems = list(dict.fromkeys(entry.problem for entry in entries))
    fewest = {
        problem: min(
            (one.costs["draws"].value for one in entries if one.problem == problem and one.reached),
            default=1,
        )
        for problem in problems
    }
    figure = new_figure(3.4 + 0.52 * len(learners), 1.3 + 0.3 * len(problems))
    ax = figure.add_subplot()
    ratios, missed = np.full((2, len(problems), len(learners)), np.nan)
    for entry in entries:
        row, column = problems.index(entry.problem), learners.index(entry.learner)
        if entry.reached:
            ratios[row, column] = entry.costs["draws"].value / fewest[entry.problem]
            text = number(float(f"{entry.costs['draws'].value:.3g}"))
        else:
            missed[row, column] = 1
            text = f"{'✕' if entry.status == Status.STALLED else '△'} {entry.last_loss.value:.2g}"
        look = {"color": "white" if ratios[row, column] < 8 else "0.1", "fontsize": 7}
        weight = "bold" if ratios[row, column] == 1 else "normal"
        ax.text(column + 0.5, row + 0.5, text, look, ha="center", va="center", fontweight=weight)

    shades = sns.blend_palette(["#08306b", "#3d8dc4", "#c6dbef"], as_cmap=True)
    ax.pcolormesh(missed, cmap=sns.blend_palette([_MISSED] * 2, as_cmap=True), edgecolors="white")
    mesh = ax.pcolormesh(ratios, cmap=shades, norm=LogNorm(1, _DEAREST), edgecolors="white")
    bar = figure.colorbar(mesh, label="draws ÷ the row's fewest", extend="max", aspect=25, pad=0.02)
    bar.set_ticks([1, 2, 4, 8, 16, _DEAREST], labels=["1", "2", "4", "8", "16", str(_DEAREST)])
    bar.minorticks_off()
    names = [
        literal(f"{noise}, {describe_value('nu', nu)}, {marginal}")
        for noise, marginal, nu in problems
    ]
    ax.set_yticks(np.arange(len(problems)) + 0.5, names)
    ax.tick_params(labeltop=True, labelbottom=False)
    slanted = {"rotation": 30, "ha": "left", "rotation_mode": "anchor"}
    ax.set_xticks(np.arange(len(learners)) + 0.5, map(literal, learners), **slanted)  # type: ignore[arg-type]
    ax.invert_yaxis()
    ax.grid(False)
    sns.despine(ax=ax, left=True, bottom=True)
    fixed = conditions(outcomes).partition(";")[0]
    yield FigureBlock(
        figure,
        "Draws to reach ε, with each row's fewest in bold. A grey cell missed ε and gives its "
        "error at the cap: ✕ has stalled, and △ may still be falling. An empty cell was not "
        f"run. {fixed}.",
    )
