"""One trial: what a trial function is given, and how its rows are collected."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from suite.catalog import load
from suite.errors import InputError
from suite.measure.clock import processor_seconds
from suite.measure.learners import build_learner
from suite.oracle import Oracle
from suite.problems.streams import Streams
from suite.results.cell import Cell, digest
from suite.usercode import describe_error, is_outside

Row = dict[str, Any]
Result = TypeVar("Result")
FAILED = {"loss": 1.0, "error": 1.0, "excess_error": 1.0, "disagreement": 1.0}


class LearnerFailure(Exception):
    """The learner raised. The trial counts as failed, and the run goes on."""


class Trial:
    """The argument of a trial function, which returns a row or a list of rows.

    A row that a search uses holds `loss`, the quantity that epsilon bounds. The seed depends on the run's
    seed, the problem and the trial's index, and on nothing else: learners and sizes share their data.
    """

    def __init__(self, cell: Cell, n: int, run_seed: int, index: int) -> None:
        self.cell = cell
        self.n = n
        self.index = index
        # A user's noise is the same noise wherever its file lies.
        problem = {key: value.rpartition(":")[2] if is_outside(value) else value for key, value in cell.problem.items()}
        self.streams = Streams(int(digest([str(run_seed), problem, index])[:32], 16))
        self.oracle: Oracle | None = None
        self.seconds = 0.0

    def learner(self, **if_accepted: Any) -> Any:
        """A new, seeded learner with the cell's settings, and with those of these parameters that it has."""
        with self.blaming_learner():
            return build_learner(self.cell, int(self.streams("learner").integers(2**31)), if_accepted)

    def watch(self, oracle: Oracle) -> Oracle:
        """Have this oracle's counts written to the row as `draws` and `labels`."""
        self.oracle = oracle
        return oracle

    def timed(self, work: Callable[[], Result]) -> Result:
        """Run the learner, on the clock. asv repeats the call, so that must be safe."""
        children = is_outside(self.cell.learner)
        start = processor_seconds(children)
        try:
            with self.blaming_learner():
                return work()
        finally:
            self.seconds += max(processor_seconds(children) - start, 0.0)

    @contextmanager
    def blaming_learner(self) -> Iterator[None]:
        """An exception in here fails the trial. Anywhere else it is a bug, and stops the run."""
        try:
            yield
        except (InputError, LearnerFailure):
            raise
        except (Exception, SystemExit) as error:
            raise LearnerFailure(describe_error(error)) from error

    def run(self) -> list[Row]:
        failure = None
        try:
            result = load(str(self.cell.trial))(self)
        except LearnerFailure as error:
            result, failure = FAILED, str(error)
        counts = {} if self.oracle is None else {"draws": self.oracle.draws, "labels": self.oracle.labels}
        shared = {"trial": self.index, "n": self.n, **counts, "seconds": self.seconds}
        rows = result if isinstance(result, list) else [result]
        if not rows or not all(isinstance(row, dict) for row in rows):
            raise InputError(f"{self.cell.trial} must return a dictionary, or a list of them")
        return [shared | row | {"failure": failure} for row in rows]
