"""Learners on a user's table."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure
from tqdm import tqdm

from suite.compare.comparison import Comparison
from suite.compare.folds import Data
from suite.compare.page import draw, require_free, write_page
from suite.compare.plan import DEFAULT_NUS, fold_count, plan
from suite.measure.workers import Workers
from suite.plain import digest
from suite.report.style import theme
from suite.results.provenance import provenance
from suite.tables.columns import CATEGORIES, NUMBERS
from suite.tables.table import Table, read_table
from suite.usercode import OBJECTS


@dataclass(frozen=True)
class Compared(Comparison):
    def figure(self) -> Figure:
        with theme():
            return draw(self)

    def report(self, out: str | Path | None = None) -> Path:
        """Write the page, by default into a folder of its own in reports/."""
        return write_page(self, Path(out or f"reports/compare-{self.manifest['identity'][:8]}"))


def compare(
    table: str | Path | pd.DataFrame | Table,
    label: str | int = "",
    learners: Sequence[Any] = (),
    *,
    nus: Sequence[float] = DEFAULT_NUS,
    folds: int | None = None,
    whiten: bool = True,
    settings: dict[str, Any] | None = None,
    out: str | Path | None = None,
    seed: int = 0,
    jobs: int | None = None,
    time_limit: float | None = None,
    on_start: Callable[[], object] = lambda: None,
    **reading: Any,
) -> Compared:
    """Cross-validate learners on a table of two classes. `reading` goes to `read_table`; `out` gets the report."""
    read = table if isinstance(table, Table) else read_table(table, label, **reading)
    data = Data(read.values(NUMBERS), read.values(CATEGORIES), read.y)
    content = hashlib.sha256(b"".join(array.tobytes() for array in vars(data).values())).hexdigest()[:16]
    folds, name = fold_count(read, folds), f"#{content}:table"
    entrants = list(learners) if isinstance(learners, list | tuple) else [learners]
    cells = plan(data, name, entrants, settings or {}, nus, folds, seed, whiten)
    OBJECTS[name] = data
    try:
        with Workers(jobs, time_limit) as workers:
            user_code = workers.check({cell.label: cell for cell in cells}.values())
            del user_code[name]
            manifest = provenance() | {"user_code": user_code, "seed": seed, "folds": folds, "table": content}
            manifest["whitened"] = list(dict.fromkeys(cell.label for cell in cells if cell["whiten"]))
            deciding = [manifest[key] for key in ("source", "libraries", "user_code")]
            manifest["identity"] = digest([*deciding, *(cell.key for cell in cells)])[:16]
            if out is not None:
                require_free(Path(out), manifest)
            on_start()
            measured = tqdm(workers.measure_cells(cells, seed), total=len(cells), unit=" cells", disable=None)
            rows = {cell.key: part for cell, part in measured}
    finally:
        del OBJECTS[name]

    parts = [rows[cell.key].assign(learner=cell.label, noise=cell["noise"], nu=cell["nu"]) for cell in cells]
    columns = ["learner", "noise", "nu", "n", "fold", "error", "flipped", "seconds", "failure"]
    result = Compared(
        read, pd.concat(parts, ignore_index=True).rename(columns={"trial": "fold"}).reindex(columns=columns), manifest
    )
    if out is not None:
        result.report(out)
    return result
