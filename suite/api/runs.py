"""Claims measured into a folder, and any stored run as data frames and figures."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from suite.analysis.grids import grid_table
from suite.analysis.laws import written_table
from suite.analysis.verdicts import Outcome, judge
from suite.api.execution import engine
from suite.claims import Claim, Profile
from suite.claims.registry import SECTIONS, opened_claims
from suite.claims.substitution import Substitute
from suite.errors import InputError
from suite.loading.catalog import reference
from suite.results.records import ClaimRecord
from suite.results.store import Run
from suite.results.study import ARGUMENTS, PICTURE, Study, StudyKind
from suite.results.terms import one_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Results(Run):
    """A stored run as data frames and figures. `run` returns one."""

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        """Read a run that was stored earlier."""
        return cls(Run.open(Path(folder)).folder)

    @cached_property
    def outcomes(self) -> dict[str, list[Outcome]]:
        """For each claim, what each check found of each series."""
        return {claim.name: judge(claim, self.rows_if_measured) for claim in self.claims}

    @property
    def verdicts(self) -> pd.DataFrame:
        """A data frame with a row for each check and series.

        `verdict` is what was found, `expected` is what the claim expects, and `detail` gives the
        evidence. For a rate, `exponent` is the measured slope, `low` and `high` are the ends of its
        95% interval, and `stated_exponent` is the slope of the stated rate. `foil` is True on the
        rows of a foil.
        """
        return pd.DataFrame(
            outcome.describe() for outcomes in self.outcomes.values() for outcome in outcomes
        )

    @property
    def points(self) -> pd.DataFrame:
        """Every point of every figure. `rows(cell)` gives the trials behind one."""
        from suite.report.assets import points_table

        tables = {name: points_table(outcomes) for name, outcomes in self.outcomes.items()}
        for grid in self.study.grids:
            # Beside its learners, an attack has a picture, and a table may have its flip rates.
            flips = [key for key, cell in grid.cells.items() if not cell.learner]
            scored = [one for one in grid.points if one.cell not in flips and one.series != PICTURE]
            shown = replace(grid, cells={p.cell: grid.cells[p.cell] for p in scored}, points=scored)
            table = written_table(grid_table(shown, self.rows_if_measured), grid.axes)
            rates = [self._flip_rates(key) for key in flips if self.has(key)]
            tables[grid.name] = pd.concat([table[table["quantity"] == grid.quantity], *rates])
        return pd.concat(tables, names=["claim"]).reset_index("claim").reset_index(drop=True)

    def _flip_rates(self, cell: str) -> pd.DataFrame:
        rates = self.rows(cell)[["place", "rate", "low", "high"]]
        return rates.rename(columns={"rate": "measured"}).assign(quantity="rate", cell=cell)

    def failures(self, learner: str) -> tuple[pd.Series, int]:
        """The message of each trial that a learner failed, and how many trials it had."""
        cells = self.study.cells().items()
        keys = [key for key, cell in cells if cell.learner == learner and self.has(key)]
        parts = [self.rows(key).drop_duplicates(["n", "trial"])["failure"] for key in keys]
        messages = pd.concat(parts or [pd.Series()])
        return messages.dropna(), len(messages)

    def figures(self) -> list["Figure"]:
        """Draw every figure of the report, in its order."""
        return self._figures()

    def _figures(self, most: int | None = None) -> list["Figure"]:
        from suite.report.claim_page import blocks
        from suite.report.grid_page import grid_blocks
        from suite.report.style import figures_of

        grids = (
            grid_blocks(grid, grid_table(grid, self.rows_if_measured), [])
            for grid in self.study.grids
        )
        return figures_of(chain(*grids, *map(blocks, self.outcomes.values())), most)

    def report(self) -> Path:
        """Write the report into the run's folder, and return the page to open."""
        from suite.report.page import write_report

        self.require_rows()
        return write_report(self).page

    def _summary(self) -> pd.DataFrame:
        """What stands for it in a notebook, with its first figure."""
        columns = ["claim", "series", "quantity", "axis", "exponent", "stated_exponent", "verdict"]
        return self.verdicts.reindex(columns=columns)

    def _repr_html_(self) -> str:
        from suite.report.assets import in_a_notebook

        return in_a_notebook(self._summary(), self._figures(1))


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
    update: bool = False,
    fresh: bool = False,
) -> Results:
    """Measure claims, and store their trials in a folder.

    The other parameters are those of `trial`.

    Args:
        claims: One or a list, each a name from `pacbench list claims`, the path of a claim file,
            or a `Claim`. By default all the built-in claims.
        out: The folder. By default it is under reports/, and named after the request. If it holds
            part of the same run, only what is missing is measured.
        profile: "quick", or "full" for more trials and wider sweeps.
        learner: It is judged, with its `settings`, in place of the one that each claim is about.
        scheduler: The address of a Dask scheduler, to measure on its cluster.
        update: If `out` holds the results of another request, or of other code, replace them.
        fresh: Reuse nothing from the cache of trials, or from `out`.
    """
    asked = [claims] if isinstance(claims, str | Path | Claim) else list(claims)
    learner, settings = None if learner is None else reference(learner), settings or {}
    chosen_profile = one_of(Profile, profile)

    with engine(jobs, time_limit, scheduler, fresh) as measuring:
        with opened_claims(asked) as (chosen, claim_code):
            substitute = Substitute(settings=settings)
            if learner:
                substitute = Substitute(
                    learner, settings, measuring.workers.traits(learner, settings)
                )
            records, skipped = substitute.records(chosen, chosen_profile, named=bool(asked))
            user_code = claim_code.hashes() | measuring.check(
                Study(StudyKind.CLAIMS, claims=records)
            )
        if settings and not any(cell.learner for one in records for cell in one.cells.values()):
            raise InputError("these claims measure no learner, so there is no parameter to set")
        for record in (record for record in records if record.section not in SECTIONS.values()):
            _require_typesetting(record)
        for reason in skipped:
            warnings.warn(f"left out {reason}", stacklevel=2)

        names = [one.name if isinstance(one, Claim) else str(one) for one in asked]
        request = {ARGUMENTS: names, "profile": profile, "seed": seed, "learner": learner}
        request |= {"time-limit": time_limit, "set": settings}
        study = Study(StudyKind.CLAIMS, request, records)
        folder = measuring.measure(study, user_code, seed=seed, out=out, update=update)
    return Results(folder)


def _require_typesetting(claim: ClaimRecord) -> None:
    """A formula that matplotlib cannot draw stops the run now, and not at the report."""
    from matplotlib.cbook import is_math_text
    from matplotlib.mathtext import MathTextParser

    for check in claim.checks:
        labels = [one.label for one in (check.axis, check.stated, check.reference) if one]
        for text in filter(is_math_text, [check.title, check.quantity_label, *labels]):
            try:
                MathTextParser("path").parse(text)
            except ValueError as error:
                raise InputError(
                    f"{claim.name}: cannot typeset {text}: {str(error).splitlines()[-1]}"
                ) from error
