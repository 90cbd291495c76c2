"""Claims, measured into a folder."""

import shlex
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from tqdm import tqdm

from suite.analysis.verdicts import Outcome, judge_stored
from suite.catalog import reference
from suite.claims import Claim, Profile
from suite.claims.registry import SECTIONS, opened_claims
from suite.claims.substitution import Substitute
from suite.errors import InputError
from suite.measure.cluster import connect
from suite.measure.workers import Workers
from suite.results.cell import Cell, digest
from suite.results.records import ClaimRecord
from suite.results.store import IDENTITY, Run, new_manifest

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Results(Run):
    """A stored run as data frames and figures. `Results.open(folder)` reads an earlier one."""

    @classmethod
    def open(cls, folder: str | Path) -> "Results":
        return cls(Run.open(Path(folder)).folder)

    @cached_property
    def outcomes(self) -> dict[str, list[Outcome]]:
        return {claim.name: judge_stored(self, claim) for claim in self.claims}

    @property
    def verdicts(self) -> pd.DataFrame:
        """A row for each check and series."""
        return pd.DataFrame(outcome.describe() for outcomes in self.outcomes.values() for outcome in outcomes)

    @property
    def points(self) -> pd.DataFrame:
        """Every point of every figure. `rows(cell)` gives the trials behind one."""
        from suite.report.tables import points_table

        tables = {name: points_table(outcomes) for name, outcomes in self.outcomes.items()}
        return pd.concat(tables, names=["claim"]).reset_index("claim").reset_index(drop=True)

    def failures(self, learner: str) -> tuple[pd.Series, int]:
        """The messages of this learner's failed trials, and the number of all its trials."""
        keys = {key: None for claim in self.claims for key, cell in claim.cells.items() if cell.learner == learner}
        messages = pd.concat(self.rows(key).drop_duplicates(["n", "trial"])["failure"] for key in keys)
        return messages.dropna(), len(messages)

    def figures(self) -> list["Figure"]:
        from suite.report.figures import blocks
        from suite.report.style import FigureBlock, theme

        with theme():
            drawn = [block for outcomes in self.outcomes.values() for block in blocks(outcomes)]
        return [block.figure for block in drawn if isinstance(block, FigureBlock)]

    def report(self) -> Path:
        """Write the page into the run's folder."""
        from suite.report.page import write_report

        return write_report(self).page


def run(
    claims: str | Path | Claim | Sequence[str | Path | Claim] = (),
    out: str | Path | None = None,
    profile: str = "quick",
    seed: int = 0,
    jobs: int | None = None,
    learner: Any = None,
    settings: dict[str, Any] | None = None,
    time_limit: float | None = None,
    scheduler: str | None = None,
) -> Results:
    """Measure claims, given by name, by file or as objects. Cells that the folder holds from the same run are kept."""
    asked = [claims] if isinstance(claims, str | Path | Claim) else list(claims)
    learner, settings = None if learner is None else reference(learner), settings or {}
    if profile not in list(Profile):
        raise InputError(f"the profile must be one of {', '.join(Profile)}, got {profile!r}")

    with Workers(jobs, time_limit) as workers, ExitStack() as stack:
        cluster = stack.enter_context(connect(scheduler, workers)) if scheduler is not None else None
        with opened_claims(asked) as (chosen, claim_code):
            substitute = Substitute(learner, settings, workers.parameter_names(learner) if learner else ())
            records = substitute.records(chosen, Profile(profile), named=bool(asked))
            cells = {key: cell for record in records for key, cell in record.cells.items()}
            user_code = claim_code.hashes() | workers.check(cells.values())
        if settings and not any(cell.learner for cell in cells.values()):
            raise InputError("these claims measure no learner, so there is no parameter to set")
        for record in (record for record in records if record.section not in SECTIONS.values()):
            _require_typesetting(record)

        words = ["pacbench", "run", *(one.name if isinstance(one, Claim) else str(one) for one in asked)]
        words += ["--profile", profile, "--seed", str(seed)]
        words += ["--learner", learner] if learner else []
        words += ["--time-limit", f"{time_limit:g}"] if time_limit is not None else []
        words += [word for name, value in settings.items() for word in ("--set", f"{name}={value!r}")]
        manifest = new_manifest(records, seed, profile, shlex.join(words), user_code)
        # Named after everything that decides the rows: the same command resumes, and another never collides.
        default = Path("reports") / f"{profile}-{digest([manifest[name] for name in IDENTITY])[:8]}"
        with Run.writing(Path(out or default), manifest, records) as stored:
            left = [cell for key, cell in cells.items() if not stored.has(key)]
            with tqdm(total=len(cells), initial=len(cells) - len(left), unit=" cells", disable=None) as progress:
                for cell, rows in (cluster or workers).measure_cells(left, seed):
                    _require_columns(records, cell, rows)
                    stored.write_rows(cell.key, rows)
                    progress.update()
    return Results(stored.folder)


def _require_typesetting(claim: ClaimRecord) -> None:
    """A formula that matplotlib cannot draw stops the run before it starts, and not at the report."""
    from matplotlib.cbook import is_math_text
    from matplotlib.mathtext import MathTextParser

    for check in claim.checks:
        labels = [one.label for one in (check.axis, check.stated, check.reference) if one]
        for text in filter(is_math_text, [check.title, check.quantity_label, *labels]):
            try:
                MathTextParser("path").parse(text)
            except ValueError as error:
                raise InputError(f"{claim.name}: cannot typeset {text}: {str(error).splitlines()[-1]}") from error


def _require_columns(records: Sequence[ClaimRecord], cell: Cell, rows: pd.DataFrame) -> None:
    """A misspelt column stops the run at its first cell, and not at the report."""
    if rows["failure"].notna().all():
        return
    for claim in (claim for claim in records if cell.key in claim.cells):
        for check in claim.checks:
            for point in (point for point in check.points if point.cell == cell.key):
                wanted = [check.quantity, check.axis.name if point.value is None else None]
                wanted += [curve.column for curve in (check.stated, check.reference) if curve]
                if missing := [name for name in wanted if name and name not in rows]:
                    raise InputError(f"{claim.name} reads {missing[0]!r}, but its trials give only {', '.join(rows)}")
