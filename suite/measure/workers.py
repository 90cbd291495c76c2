"""Spreads cells, or the trials of one cell, over local processes. Users' code runs only in those."""

import math
import queue
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, Self

import pandas as pd
from joblib import cpu_count
from tqdm import tqdm

from suite.errors import InputError
from suite.measure.cells import TrialRunner, cell_rows, check_cell, measure_cell, run_trials
from suite.measure.guard import DEFAULT_TIME_LIMIT, Guard, stopping_early
from suite.measure.sandbox import STARTUP_SECONDS, Sandbox, WorkerError
from suite.measure.traits import Traits, is_halfspace, traits_of
from suite.measure.trial import Row
from suite.problems.base import Parameters
from suite.results.cell import Cell
from suite.usercode import Code, imported_hashes, is_outside

# Starting workers takes about this long, so shorter work stays in this process.
_WORTH_WORKERS_SECONDS = 2.0


def outside_references(cell: Cell) -> tuple[str, ...]:
    """What a cell needs of users' code."""
    return tuple(filter(is_outside, cell.references))


def measure_in(sandbox: Sandbox, code: Code, guard: Guard, cell: Cell, seed: int) -> pd.DataFrame:
    with _blaming(code):
        if is_outside(cell.learner):
            return cell_rows(cell, seed, stopping_early(partial(guard.run_trials, sandbox, code)))
        return sandbox.call(code, measure_cell, cell, seed)


class Workers:
    """Up to `jobs` processes, each started when it is first needed."""

    def __init__(self, jobs: int | None = None, time_limit: float = DEFAULT_TIME_LIMIT) -> None:
        if jobs is not None and jobs < 1:
            raise InputError(f"jobs must be at least 1, got {jobs}")
        if not time_limit > 0:
            raise InputError(f"the time limit must be above 0 seconds, got {time_limit}")
        self.jobs = jobs or cpu_count()
        self.guard = Guard(time_limit)
        self._codes: dict[tuple[str, ...], Code] = {}
        self._sandboxes = [Sandbox() for _ in range(self.jobs)]
        self._idle: queue.LifoQueue[Sandbox] = queue.LifoQueue()
        for sandbox in self._sandboxes:
            self._idle.put(sandbox)
        self._threads = ThreadPoolExecutor(self.jobs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for sandbox in self._sandboxes:
            sandbox.close()
        self._threads.shutdown()

    def code(self, cell: Cell) -> Code:
        """The snapshot that this cell runs, taken when it is first asked for."""
        references = outside_references(cell)
        if references not in self._codes:
            self._codes[references] = Code.gather(references)
        return self._codes[references]

    def check(self, cells: Iterable[Cell]) -> dict[str, str]:
        """Raise InputError for whatever would stop a cell. Returns what identifies the users' code in them."""
        identity: dict[str, str] = {}
        for cell in sorted(cells, key=outside_references):
            code = self.code(cell)
            if not code.references:
                check_cell(cell)
                continue
            with self._sandbox() as sandbox, _blaming(code):
                identity |= sandbox.call(code, _check, cell, limit=STARTUP_SECONDS)
            if is_outside(cell.learner):
                identity[f"{cell.learner}, as run with a time limit"] = f"{self.guard.time_limit:g} s"
        return identity | {name: value for code in self._codes.values() for name, value in code.hashes().items()}

    def parameter_names(self, learner: str) -> tuple[str, ...]:
        code = self.code(Cell(learner, Parameters({}), trials=1, n=1))
        with self._sandbox() as sandbox, _blaming(code):
            return sandbox.call(code, traits_of, learner, limit=STARTUP_SECONDS).parameters

    def traits(self, learner: str, settings: dict[str, Any]) -> Traits:
        code = self.code(Cell(learner, Parameters({}), trials=1, n=1, settings=settings))
        with self._sandbox() as sandbox, _blaming(code):
            traits = sandbox.call(code, traits_of, learner, limit=STARTUP_SECONDS)
            (found,) = sandbox.map(code, is_halfspace, [(learner, settings)], self.guard.time_limit)
        return replace(traits, is_halfspace=found is not False)

    def measure_cells(self, cells: Sequence[Cell], seed: int) -> Iterator[tuple[Cell, pd.DataFrame]]:
        """Each cell with its rows, as they finish."""

        def measure(cell: Cell) -> tuple[Cell, pd.DataFrame]:
            with self._sandbox() as sandbox:
                return cell, measure_in(sandbox, self.code(cell), self.guard, cell, seed)

        if min(self.jobs, len(cells)) <= 1 and not any(map(outside_references, cells)):
            return ((cell, measure_cell(cell, seed)) for cell in cells)
        # A worker starts afresh whenever the code changes, so cells that share theirs stay together.
        futures = (self._threads.submit(measure, cell) for cell in sorted(cells, key=outside_references))
        return (future.result() for future in as_completed(futures))

    def measure_one_cell(self, cell: Cell, seed: int, progress: tqdm) -> pd.DataFrame:
        code, start = self.code(cell), time.perf_counter()

        def in_worker(n: int, indices: Sequence[int]) -> list[Row]:
            with self._sandbox() as sandbox, _blaming(code):
                if is_outside(cell.learner):
                    return self.guard.run_trials(sandbox, code, cell, seed, n, indices)
                return sandbox.call(code, run_trials, cell, seed, n, indices)

        def runner(cell: Cell, seed: int, n: int, indices: Sequence[int]) -> list[Row]:
            progress.set_postfix(n=n, refresh=False)
            one: Callable[[int, Sequence[int]], list[Row]]
            one = in_worker if code.references else partial(run_trials, cell, seed)
            rows, left = [], list(indices)
            while left and (self.jobs == 1 or len(left) == 1 or time.perf_counter() - start < _WORTH_WORKERS_SECONDS):
                rows += one(n, [left.pop(0)])
                progress.update()
            size = math.ceil(len(left) / (8 * self.jobs)) or 1
            chunks = [left[i : i + size] for i in range(0, len(left), size)]
            for chunk, part in zip(chunks, self._threads.map(partial(in_worker, n), chunks), strict=True):
                rows += part
                progress.update(len(chunk))
            return rows

        if not code.references:
            return measure_cell(cell, seed, runner)
        chosen: TrialRunner = stopping_early(runner) if is_outside(cell.learner) else runner
        return cell_rows(cell, seed, chosen)

    @contextmanager
    def _sandbox(self) -> Iterator[Sandbox]:
        sandbox = self._idle.get()
        try:
            yield sandbox
        finally:
            self._idle.put(sandbox)


@contextmanager
def _blaming(code: Code) -> Iterator[None]:
    """Where users' code runs, a fault outside the learner is bad input. Elsewhere it is a bug."""
    try:
        yield
    except WorkerError as error:
        if not code.references:
            raise
        raise InputError(f"cannot run {', '.join(code.references)}: {error}") from error


def _check(cell: Cell) -> dict[str, str]:
    check_cell(cell)
    return imported_hashes()
