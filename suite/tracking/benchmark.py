"""What benchmarks/ calls.

Its newest version runs against older commits, so these signatures stay.
"""

import json
import math
import os
import pickle
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock

from suite.analysis.readings import estimate
from suite.catalog import LEARNERS
from suite.claims import Profile
from suite.claims.registry import claim_files, find_claims
from suite.errors import InputError
from suite.measure.cells import measure_cell
from suite.measure.formulas import evaluated, with_formulas
from suite.measure.trial import Result, Trial
from suite.problems.base import make_problem
from suite.results.cell import Cell
from suite.results.provenance import provenance
from suite.results.store import Run, write_atomically

_ATTEMPTS = 5


class _RepeatableTrial(Trial):
    work: Callable[[], Any] | None = None

    def timed(self, work: Callable[[], Result]) -> Result:
        rewind = self.streams.bookmark()

        def again() -> Result:
            rewind()
            return work()

        self.work = again
        return super().timed(work)


def has_claim(name: str) -> bool:
    return name in claim_files()


def preload(claim: str, learners: Sequence[str]) -> None:
    """Import now, in asv's fork server, what each benchmark's process would import again."""
    find_claims([claim])
    _provenance()
    _load_csv_writer()
    for name in learners:
        if name in LEARNERS.entries:
            LEARNERS.load(name)


@cache
def _provenance() -> str:
    return json.dumps(provenance())


@cache
def _load_csv_writer() -> None:
    pd.DataFrame([{"failure": ""}]).to_csv()


def _rows(cell: Cell, seed: int) -> pd.DataFrame:
    """Measured once for all its figures, where asv_local.py gives this run a folder for that."""
    if not (shared := os.environ.get("PACBENCH_SHARED_ROWS")):
        return measure_cell(cell, seed)
    path = Path(shared) / f"{cell.key}-{seed}"
    with FileLock(f"{path}.lock"):
        if not path.exists():
            write_atomically(path, pickle.dumps(measure_cell(cell, seed)))
    return pickle.loads(path.read_bytes())


def rebuilt(description: dict[str, Any]) -> Cell:
    """The cell as its claim has it.

    With its own trial, a described cell has bare parameters. If they are exactly a problem's, the
    trial may ask for that problem's instances.
    """
    cell = Cell(**description)
    with suppress(InputError):
        if cell.trial and (made := make_problem(**cell.problem)).parameters == dict(cell.problem):
            return replace(cell, problem=made)
    return cell


def fit_once(description: dict[str, Any], n: int, seed: int) -> Callable[[], Any]:
    """Run a trial at size n, and return a call that repeats its fit on the same random numbers."""
    # A learner may fail with probability delta, so the first trial that it completes is taken.
    for index in range(_ATTEMPTS):
        trial = _RepeatableTrial(rebuilt(description), n, seed, index)
        if trial.run()[0]["failure"] is None:
            break
    if trial.work is None:
        raise RuntimeError("the trial timed nothing")
    return trial.work


def track(
    claim: str,
    description: dict[str, Any],
    quantity: str,
    statistic: str,
    profile: str,
    seed: int,
    folder: Path | None,
) -> float:
    """Measure a cell and return its figure.

    Its rows go to the folder, for the report; none is ever read.
    """
    cell = rebuilt(description)
    record = find_claims([claim])[0].record(Profile(profile))
    rows = with_formulas(_rows(cell, seed), cell, [record])
    if quantity in record.formulas and quantity not in rows:
        # The cell is from a newer grid than this commit's claim.
        rows[quantity] = evaluated(record.formulas[quantity], rows, cell, claim)
    if folder is not None:
        write_atomically(folder / "claims" / f"{claim}.json", json.dumps(record.describe()))
        write_atomically(folder / "provenance.json", _provenance())
        Run(folder).write_rows(cell.key, rows)
    value = estimate(cell, rows, quantity, statistic).value
    if not math.isfinite(value):
        # asv passes over a NaN without a word, and `asv publish` hangs on an infinity.
        raise RuntimeError(
            f"{quantity} is {value}; failures: {rows['failure'].dropna().unique()[:3]}"
        )
    return value
