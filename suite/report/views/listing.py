"""The rows of a check as they are, in a table, under its title and note."""

from collections.abc import Iterator, Sequence

import pandas as pd

from suite.analysis.verdicts import Outcome
from suite.report.style import Block, TableBlock

_BOOKKEEPING = ["trial", "n", "seconds", "failure"]


def render(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    check = outcomes[0].check
    rows = pd.concat([reading.rows for outcome in outcomes for reading in outcome.readings])
    table = rows.drop(columns=_BOOKKEEPING).rename(columns=lambda name: name.replace("_", " "))
    yield TableBlock(table, check.note, finding=f"{check.title}.")
