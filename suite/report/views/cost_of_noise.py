"""Errors on the news, as a share of what the crowd's labels cost logistic regression."""

from collections.abc import Iterator, Sequence

import pandas as pd

from suite.analysis.readings import Reading
from suite.analysis.verdicts import Outcome
from suite.catalog import display_name
from suite.report.style import Block, TableBlock
from suite.report.views.human_noise import task_name

_YARDSTICKS = ["logistic_on_clean", "logistic_on_crowd"]


def render(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    lines = [_line(one) for outcome in outcomes for one in outcome.readings]
    trials = outcomes[0].readings[0].cell.trials
    caption = (
        f"Errors in per cent, as means over {trials} folds. The last "
        "column is 0% at the error on clean labels, and 100% at that on the crowd's."
    )
    yield TableBlock(pd.DataFrame(lines), caption, finding=f"{outcomes[0].check.title}.")


def _line(reading: Reading) -> dict[str, str]:
    clean, crowd = reading.rows.reindex(columns=_YARDSTICKS).mean()
    error = reading.estimate.value
    return {
        "task": task_name(reading.cell),
        "learner": reading.cell.label or display_name(reading.cell.learner),
        "flips": reading.cell["flips"],
        "error": f"{100 * error:.1f}",
        "logistic, clean labels": f"{100 * clean:.1f}",
        "logistic, the crowd's": f"{100 * crowd:.1f}",
        "share of the cost that remains": f"{(error - clean) / (crowd - clean):.0%}",
    }
