"""HiGHS, silent and on one thread, so that its times are alike on every machine."""

from collections.abc import Iterator
from contextlib import contextmanager

import highspy
import numpy as np

from suite.arrays import Floats
from suite.errors import SolverError


def new_model(**options: str | float) -> highspy.Highs:
    """An empty model. Run it inside `own_scheduler`."""
    highs = highspy.Highs()
    for name, value in {"output_flag": False, "threads": 1, **options}.items():
        highs.setOptionValue(name, value)
    return highs


@contextmanager
def own_scheduler() -> Iterator[None]:
    """HiGHS keeps the threads of its first run, and refuses any model that asks for another count.

    A user's own models may come before and after ours.
    """
    highspy.Highs.resetGlobalScheduler(True)
    try:
        yield
    finally:
        highspy.Highs.resetGlobalScheduler(True)


def add_rows(
    highs: highspy.Highs, rows: Floats, low: float = 1.0, high: float = highspy.kHighsInf
) -> None:
    """Add the constraints low <= rows·v <= high."""
    n, d = rows.shape
    starts = np.arange(n, dtype=np.int32) * d
    columns = np.tile(np.arange(d, dtype=np.int32), n)
    highs.addRows(n, np.full(n, low), np.full(n, high), n * d, starts, columns, rows.ravel())


def solve(highs: highspy.Highs) -> Floats | None:
    """The optimal values of the variables, or None."""
    with own_scheduler():
        highs.run()
    if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    return np.array(highs.getSolution().col_value)


def box_multipliers(
    highs: highspy.Highs, gain: Floats, rows: Floats, low: float, what: str
) -> Floats:
    """The multipliers of rows·u = 0 where gain·u is largest, for low <= u <= 1.

    This is the dual of a sum of kinked losses, and the multipliers minimise that sum.
    """
    n = len(gain)
    highs.addVars(n, np.full(n, low), np.ones(n))
    highs.changeColsCost(n, np.arange(n, dtype=np.int32), -gain)
    add_rows(highs, rows, low=0.0, high=0.0)
    if solve(highs) is None:
        status = highs.modelStatusToString(highs.getModelStatus())
        raise SolverError(f"HiGHS did not solve for {what}: {status}")
    return -np.array(highs.getSolution().row_dual)
