"""The time and the memory of fits on the two sides of a gate.

A shared machine can run 1.6 times slower for minutes on end, so that even repeated measurements
agree on a slowdown that is not there. The sides therefore take turns of a few milliseconds on one
core, which gives both the same machine.
"""

import itertools
import os
import statistics
import time
import tracemalloc
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from suite.analysis.regressions.alarms import confirm_growth
from suite.analysis.regressions.findings import BROKEN, NOTE, Finding, Pair
from suite.analysis.regressions.runs import learner_of
from suite.loading.references import describe_error
from suite.measure.guard import DEFAULT_TIME_LIMIT
from suite.measure.workers import PRELOAD, blaming
from suite.processes.worker import UnfinishedCall, Worker
from suite.results.cell import Cell
from suite.results.store import MEMORY, TIME

if TYPE_CHECKING:
    from suite.tracking.gate import Side

_FEWEST_TURNS, _MOST_TURNS = 3, 15
_SECONDS_FOR_A_FIT, _TURN_SECONDS = 0.5, 0.003
# In a call this long, cold caches no longer matter.
_LONG_SECONDS = 0.05
# A coarse clock can read 0.
_TICK = 1e-7
# A learner may fail with probability delta, so the first trial that both sides complete is timed.
_ATTEMPTS = 5


@dataclass(frozen=True)
class Fit:
    """A cell to time, at size n."""

    claim: str
    name: str
    cell: Cell
    n: int


def timed(
    base: "Side", head: "Side", leaving: Collection[str] = ()
) -> tuple[list[Pair], list[Finding]]:
    """The time and memory of the head's fits on both sides, and findings where they have grown."""
    fits = [fit for fit in head.fits() if fit.cell.key not in leaving]
    sides, workers = (base, head), (Worker(PRELOAD), Worker(PRELOAD))
    named = {f"{i} {what}": (fit, what) for i, fit in enumerate(fits) for what in (TIME, MEMORY)}
    untimed: dict[tuple[str, str], Finding] = {}
    unfinished: set[int] = set()

    def measure(names: Sequence[str]) -> dict[str, Pair]:
        # Each measurement has new processes, so no luck in where their arrays lie can last.
        for worker in workers:
            worker.restart()
        pairs = {}
        for name in names:
            fit, what = named[name]
            subject = (fit.claim, learner_of(fit.cell), what)
            try:
                if id(fit) not in unfinished:
                    pairs[name] = Pair(*subject, fit.name, *_both(fit, what, sides, workers))
            except _Unfinished as error:
                unfinished.add(id(fit))
                status = BROKEN if error.only_at_head else NOTE
                detail = f"no fit of n = {fit.n:,} at {fit.name} finishes in {error}"
                untimed.setdefault((fit.claim, status), Finding(status, *subject, detail))
        return pairs

    with closing(workers[0]), closing(workers[1]):
        pairs, findings = confirm_growth(measure(list(named)), measure)
    return pairs, [*findings, *untimed.values()]


class _Unfinished(Exception):
    """A fit failed."""

    def __init__(self, side: str, reason: str, is_lost: bool) -> None:
        super().__init__(f"{side}: {reason}")
        self.side, self.is_lost, self.only_at_head = side, is_lost, False


def _both(
    fit: Fit, what: str, sides: Sequence["Side"], workers: Sequence[Worker]
) -> tuple[float, float]:
    tasks = [side.timing(fit) for side in sides]
    limit = sides[1].time_limit or DEFAULT_TIME_LIMIT

    def ask(seat: int, index: int) -> float:
        task, arguments = tasks[seat]
        with blaming(task.snapshot):
            (answer,) = workers[seat].map(task, [(what, *arguments, index)], limit)
        if isinstance(answer, float):
            return answer
        is_lost = isinstance(answer, UnfinishedCall)
        raise _Unfinished(sides[seat].origin.name, answer.reason if is_lost else answer, is_lost)

    errors: list[_Unfinished] = []
    while len(errors) < _ATTEMPTS and not any(error.is_lost for error in errors):
        base, head = (partial(ask, seat, len(errors)) for seat in (0, 1))
        try:
            return _in_turns(base, head) if what == TIME else (base(), head())
        except _Unfinished as error:
            errors.append(error)
    # The base goes first, so it has finished every trial that the head failed.
    errors[-1].only_at_head = all(error.side == sides[1].origin.name for error in errors)
    raise errors[-1]


def _in_turns(base: Callable[[], float], head: Callable[[], float]) -> tuple[float, float]:
    """The base's median time, and that times the median ratio of a turn. Each call times a turn."""
    turns: list[tuple[float, float]] = []
    while len(turns) < _FEWEST_TURNS or (
        len(turns) < _MOST_TURNS and sum(map(sum, turns)) < _SECONDS_FOR_A_FIT
    ):
        turns.append((max(base(), _TICK), max(head(), _TICK)))
    typical = statistics.median(before for before, _ in turns)
    return typical, typical * statistics.median(after / before for before, after in turns)


def share_one_core() -> None:
    """Cores differ in speed too, so both sides get the same. macOS has no way to choose one."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def turn(fit_seconds: Callable[..., float], what: str, *arguments: object) -> float | str:
    """In a worker: the least time of one turn, or a fit's megabytes, or else why the fit fails."""
    fit = partial(fit_seconds, *arguments)
    try:
        return _fastest(fit) if what == TIME else _megabytes(fit)
    except Exception as error:
        return describe_error(error.__cause__ or error)


def _fastest(fit: Callable[[], float]) -> float:
    """The first call finds the processor's caches full of the other side."""
    times, start = [], time.process_time()
    for count in itertools.count():
        times.append(fit())
        spent = max(sum(times), time.process_time() - start)
        if spent >= (_TURN_SECONDS if count else _LONG_SECONDS):
            break
    return min(times)


def _megabytes(fit: Callable[[], float]) -> float:
    """What Python, numpy and numba allocate at the peak. Unlike a process's size, it repeats."""
    fit()  # What only a first fit loads is not the fit's.
    tracemalloc.start()
    try:
        fit()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
