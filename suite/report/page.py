"""The report: an overview and a page for each grid and claim, with their files beside."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import effective_n_jobs

from suite.analysis.laws import law_table
from suite.analysis.regressions.findings import RunComparison
from suite.analysis.summary import Row, findings, summary
from suite.compare.scores import CrossValidation
from suite.processes.worker import Pool, Task, Worker
from suite.report import side_by_side
from suite.report.assets import Shelf
from suite.report.attack import write_attack
from suite.report.claim_page import ClaimPage, write_claim_page
from suite.report.cross_validation import write_page
from suite.report.exponents import exponents_figure
from suite.report.grid_page import GridPage, write_grid_page
from suite.report.history import tracked_blocks
from suite.results.records import Part
from suite.results.store import IN_A_REPORT, REPORT_FILES, WITHOUT_A_PAGE, Run, write_atomically
from suite.results.study import Grid, StudyKind

# Below this many pages, starting workers takes longer than drawing.
_PAGES_FOR_WORKERS = 5
# From a report in the reports/ of a clone.
_MANUAL = "../../docs/report.md"


@dataclass(frozen=True)
class Report:
    """A report that has been written: its first page, and a row for each check and series."""

    page: Path
    verdicts: list[Row]

    @property
    def as_expected(self) -> bool:
        """Whether the exit status is 0. A timing never sets it."""
        return not any(row["against_expectation"] and not row["timing"] for row in self.verdicts)


def write_report(
    run: Run, jobs: int = 1, comparison: RunComparison | None = None, pdf: bool = True
) -> Report:
    """With a comparison, the overview opens with its findings. Without `pdf`, figures are SVG."""
    if run.kind is StudyKind.TABLE:
        return Report(write_page(CrossValidation(run), run.folder), [])
    if run.kind is StudyKind.ATTACK:
        return Report(write_attack(run), [])
    pages = _pages(run, effective_n_jobs(jobs), pdf)
    claims = [page for page in pages if isinstance(page, ClaimPage)]
    grids = [page for page in pages if isinstance(page, GridPage)]
    verdicts = [row for page in claims for row in page.verdicts]
    shelf = Shelf(run.folder, "overview", pdf)
    if claims:
        shelf.csv("verdicts", pd.DataFrame(verdicts))
    if grids or not claims:
        shelf.csv("law", _laws(run, grids))
    shelf.page("reading.html", "reading.html", manifest=run.manifest)
    if run.kind is not StudyKind.SWEEP:
        shelf.page("pages/report.css", "report.css")
        contests = side_by_side.contests(grids)
        learners = shelf.save_all(side_by_side.blocks(contests, run.pictures()))
        shelf.page(
            "index.html",
            "overview.html",
            manifest=run.manifest,
            manual=_MANUAL if (run.folder / _MANUAL).is_file() else "",
            learners={Path(one.files["CSV"]).stem: one for one in learners},
            headlines=side_by_side.headlines(contests),
            grids=grids,
            solvers=shelf.save_all(tracked_blocks(run, WITHOUT_A_PAGE)),
            pages={page.claim.name: page for page in claims},
            summary=summary(verdicts),
            findings=findings(verdicts),
            pictures=shelf.save_all(exponents_figure(verdicts)),
            comparison=comparison,
        )
    written = [*shelf.written, *(path for page in pages for path in page.files)]
    _remove_outdated(run, list(filter(IN_A_REPORT.fullmatch, written)))
    return Report(run.folder / "index.html", verdicts)


def _laws(run: Run, grids: Sequence[GridPage]) -> pd.DataFrame:
    """Several grids can have the same learner, so each law names its own."""
    if run.kind is StudyKind.SWEEP or not grids:
        return law_table([law for page in grids for law in page.laws])
    tables = [law_table(page.laws).assign(grid=page.grid.name) for page in grids]
    return pd.concat([table for table in tables if len(table)] or tables)


def _pages(run: Run, jobs: int, pdf: bool) -> list[ClaimPage | GridPage]:
    parts = run.study.parts
    if jobs == 1 or len(parts) < _PAGES_FOR_WORKERS:
        return [_page(run, part, pdf) for part in parts]
    # The largest first, so that no worker is left with one at the end.
    by_size = sorted(parts, key=lambda part: -len(part.cells))
    with Pool(jobs) as pool:
        futures = {
            part.name: pool.submit(Worker.call, Task(_page), run.folder, part, pdf)
            for part in by_size
        }
        return [futures[part.name].result() for part in parts]


def _page(run: Run | Path, part: Part, pdf: bool) -> ClaimPage | GridPage:
    run = _opened(run) if isinstance(run, Path) else run
    write: Any = write_grid_page if isinstance(part, Grid) else write_claim_page
    return write(run, part, pdf)


@cache
def _opened(folder: Path) -> Run:
    """A worker lives for one report, and reads the run's claims once."""
    return Run(folder)


def _remove_outdated(run: Run, written: Sequence[str]) -> None:
    """An earlier report's Figure 9 must not pass for this one's. A user's own files stay."""
    for path in set(run.report_files()) - {run.folder / name for name in written}:
        path.unlink(missing_ok=True)
    write_atomically(run.folder / REPORT_FILES, "".join(f"{name}\n" for name in sorted(written)))
