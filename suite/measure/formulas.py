"""Adds to a cell's rows the columns that its checks compute from them."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from suite.errors import InputError
from suite.results.cell import Cell
from suite.results.records import ClaimRecord


def with_formulas(rows: pd.DataFrame, cell: Cell, claims: Iterable[ClaimRecord]) -> pd.DataFrame:
    """A misspelt column stops the run here, at its first cell, and not at the report."""
    if rows["failure"].notna().all():
        return rows
    for claim in (claim for claim in claims if cell.key in claim.cells):
        uses = [(check, point) for check in claim.checks for point in check.points]
        wanted = [name for check, p in uses if p.cell == cell.key for name in check.columns(p)]
        for name in dict.fromkeys(wanted):
            # A named formula is always computed, so that no note of a learner can stand in for it.
            if name in claim.formulas or name not in rows:
                expression = claim.formulas.get(name, name)
                rows = rows.assign(**{name: evaluated(expression, rows, cell, claim.name)})
    return rows


def evaluated(expression: str, rows: pd.DataFrame, cell: Cell, claim: str) -> pd.Series:
    """An expression in the rows' columns and the cell's parameters. A failed trial has no value."""
    parameters = {name: value for name, value in cell.parameters.items() if name not in rows}
    try:
        values = rows.eval(expression, resolvers=[parameters], engine="python")
        return pd.Series(values, rows.index, dtype=float).where(rows["failure"].isna(), np.nan)
    except (NameError, SyntaxError, TypeError, ValueError) as error:
        raise InputError(
            f"{claim} reads {expression!r}, but its trials give only {', '.join(rows)} ({error})"
        ) from error
