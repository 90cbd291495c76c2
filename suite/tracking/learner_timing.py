"""Times a user's learner at the base and in the working tree, side by side."""

import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from suite.analysis.regressions.findings import BROKEN, NOTE, Finding, Pair
from suite.analysis.regressions.resources import confirm_growth
from suite.analysis.regressions.runs import learner_of
from suite.measure.cells import one_thread
from suite.measure.clock import processor_seconds
from suite.measure.outside import UserLearner
from suite.measure.trial import Result, Trial
from suite.measure.workers import blaming, outside_references
from suite.processes.worker import Task, UnfinishedCall, Worker
from suite.results.cell import Cell
from suite.results.store import TIME
from suite.tracking.checkouts import Checkout
from suite.tracking.side_by_side import in_turns, share_one_core
from suite.tracking.stopwatch import fastest

# A learner may fail with probability delta, so the first trial that both sides complete is timed.
_ATTEMPTS = 5
# Less than this is no child's work, but the cost of looking for one, which rivals a quick fit.
_LEAST_CHILD_SECONDS = 1e-3


@dataclass(frozen=True)
class Fit:
    """A cell to time, at size n."""

    claim: str
    name: str
    cell: Cell
    n: int


def judge_times(
    fits: Sequence[Fit],
    sides: Sequence[Checkout],
    workers: Sequence[Worker],
    seed: int,
    limit: float,
) -> tuple[list[Pair], list[Finding]]:
    """Each fit's time on both sides, and findings where it has grown or cannot be taken."""
    named = {str(index): fit for index, fit in enumerate(fits)}
    untimed: dict[tuple[str, str], Finding] = {}
    # The sides swap workers for each measurement, which starts new processes, and cancels any luck
    # that one worker has.
    seats = itertools.cycle([workers, workers[::-1]])

    def measure(names: Sequence[str]) -> dict[str, Pair]:
        pairs, seated = {}, next(seats)
        for name in names:
            fit = named[name]
            subject = (fit.claim, learner_of(fit.cell), TIME)
            try:
                pairs[name] = Pair(*subject, fit.name, *_times(fit, sides, seated, seed, limit))
            except _NoTime as error:
                status = BROKEN if error.only_at_head else NOTE
                detail = f"no fit of n = {fit.n:,} at {fit.name} finishes in {error}"
                untimed.setdefault((fit.claim, status), Finding(status, *subject, detail))
        return pairs

    pairs, findings = confirm_growth(measure(list(named)), measure)
    return pairs, [*findings, *untimed.values()]


class _NoTime(Exception):
    """A fit failed."""

    def __init__(self, side: str, reason: str, is_lost: bool) -> None:
        super().__init__(f"{side}: {reason}")
        self.side, self.is_lost, self.only_at_head = side, is_lost, False


def _times(
    fit: Fit, sides: Sequence[Checkout], workers: Sequence[Worker], seed: int, limit: float
) -> tuple[float, float]:
    def turn(side: Checkout, worker: Worker, task: Task, index: int) -> float:
        with blaming(task.snapshot):
            (answer,) = worker.map(task, [(index,)], limit)
        if isinstance(answer, float):
            return answer
        is_lost = isinstance(answer, UnfinishedCall)
        raise _NoTime(side.name, answer.reason if is_lost else answer, is_lost)

    work, prepare = partial(_turn, fit.cell, fit.n, seed), partial(_prepare, fit.cell)
    tasks = [Task(work, side.snapshot(outside_references(fit.cell)), prepare) for side in sides]
    errors: list[_NoTime] = []
    while len(errors) < _ATTEMPTS and not any(error.is_lost for error in errors):
        try:
            parts = zip(sides, workers, tasks, strict=True)
            return in_turns(*(partial(turn, *part, len(errors)) for part in parts))
        except _NoTime as error:
            errors.append(error)
    # The base goes first, so it has finished every trial that the head failed.
    errors[-1].only_at_head = all(error.side == sides[1].name for error in errors)
    raise errors[-1]


def _prepare(cell: Cell) -> None:
    one_thread(cell)
    share_one_core()


def _turn(cell: Cell, n: int, seed: int, index: int) -> float | str:
    """In a worker: the fastest fit of one turn, or else why the trial fails."""

    def seconds() -> float:
        trial = _TrialUntilFitted(cell, n, seed, index)
        with suppress(_Fitted):
            raise ChildProcessError(trial.run()[0]["failure"] or "the trial times nothing")
        return sum(trial.own_seconds) or trial.seconds

    try:
        return fastest(seconds)
    except ChildProcessError as error:
        return str(error)


class _Fitted(BaseException):
    """Ends a trial before its scoring, which can take far longer than the fit."""


class _TrialUntilFitted(Trial):
    """Each has a new learner: one that is fitted again may start from its last answer."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.own_seconds: list[float] = []

    def learner(self, **if_accepted: Any) -> Any:
        # The wrapper copies the data, which takes as long as a quick fit and would hide its growth.
        wrapper = vars(super().learner(**if_accepted))
        with self.blaming_learner():
            return UserLearner(
                wrapper["_identity"], lambda: _Clocked(wrapper["_build"](), self.own_seconds)
            )

    def timed(self, work: Callable[[], Result]) -> Result:
        self.own_seconds.clear()
        super().timed(work)
        raise _Fitted


class _Clocked:
    """Stands for a learner, and records the time of each `fit`."""

    def __init__(self, learner: Any, seconds: list[float]) -> None:
        vars(self).update(_learner=learner, _seconds=seconds)

    def __getattr__(self, name: str) -> Any:
        if name == "_learner":  # While this object is being copied.
            raise AttributeError(name)
        found = getattr(self._learner, name)
        return partial(self._clock, found) if name == "fit" else found

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._learner, name, value)

    def _clock(self, fit: Callable[..., Any], *data: Any, **options: Any) -> Any:
        before, start = processor_seconds(children=True), processor_seconds()
        fitted = fit(*data, **options)
        own = processor_seconds() - start
        whole = processor_seconds(children=True) - before
        self._seconds.append(whole if whole - own > _LEAST_CHILD_SECONDS else own)
        return fitted
