"""`pacbench gate`: a user's learner in the working tree, against the same learner at a commit."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd
from tqdm import tqdm

from suite.analysis.regressions.findings import (
    BETTER,
    BROKEN,
    MISSING,
    NOTE,
    Finding,
    Origin,
    RunComparison,
)
from suite.analysis.regressions.runs import ComparedRun, cell_names, compare
from suite.catalog import load_module
from suite.claims import Claim, Profile
from suite.claims.registry import opened_claims
from suite.claims.substitution import Substitute
from suite.errors import InputError
from suite.measure.formulas import with_formulas
from suite.measure.guard import DEFAULT_TIME_LIMIT, Guard
from suite.measure.workers import PRELOAD, Workers, blaming
from suite.processes.worker import STARTUP_SECONDS, Task, Worker
from suite.results.cell import Cell
from suite.results.records import ClaimRecord
from suite.snapshot import Snapshot
from suite.tracking.checkouts import Checkout, checkouts, differ_in_use
from suite.tracking.commits import default_base, git, repository_root, resolve
from suite.tracking.default_set import DEFAULT_SET
from suite.tracking.learner_timing import Fit, judge_times
from suite.usercode import is_outside

_MOST_NAMED_FILES = 5


@dataclass(frozen=True)
class Request:
    """The arguments of the command."""

    learner: str
    claims: Sequence[str] = ()
    base: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    profile: str = "quick"
    seed: int = 0
    jobs: int | None = None
    time_limit: float | None = None


@dataclass
class _Version:
    """The learner as one checkout has it."""

    checkout: Checkout
    records: list[ClaimRecord] = field(default_factory=list)
    rows: dict[str, pd.DataFrame] = field(default_factory=dict)
    is_absent: bool = False
    # Why it cannot be measured, or why all its trials fail.
    fault: str = ""

    @property
    def cells(self) -> dict[str, Cell]:
        return {key: cell for record in self.records for key, cell in record.cells.items()}


class _CheckoutWorkers(Workers):
    """One pool serves both checkouts in turn, since starting it takes as long as a small gate."""

    @contextmanager
    def working_in(self, checkout: Checkout) -> Iterator[None]:
        self._checkout, self.guard = checkout, Guard(self.guard.time_limit)
        try:
            yield
        except InputError:
            checkout.borrowed()  # A detour explains more than the error that follows from it.
            raise
        checkout.borrowed()

    @contextmanager
    def two(self) -> Iterator[list[Worker]]:
        """Two workers to drive by hand while the pool is idle: those that started first."""
        with closing(Worker(PRELOAD)) as spare:
            yield [spare, *self._workers][-2:]

    def snapshot(self, references: tuple[str, ...]) -> Snapshot:
        return self._checkout.snapshot(references)


def gate_learner(request: Request, say: Callable[[str], None] = print) -> RunComparison:
    """Compare the two, in the repository that holds the current folder."""
    root = repository_root(Path.cwd())
    learner = _own_learner(request.learner, root)
    words = [
        _as_seen_from_here(one, root) if one.endswith(".py") else one for one in request.claims
    ]
    request = replace(request, learner=learner, claims=words)
    commit = (
        default_base(root, with_edits=True) if request.base is None else resolve(root, request.base)
    )
    files = [word for word in words if word.endswith(".py")]
    comparison = RunComparison(*_origins(root, commit, request))
    with (
        opened_claims(words or [DEFAULT_SET]) as (claims, _),
        checkouts(root, commit, learner.rpartition(":")[0], files) as sides,
        _CheckoutWorkers(request.jobs, request.time_limit) as workers,
    ):
        base, head = (_prepared(side, claims, request, workers) for side in sides)
        _require_a_comparison(base, head, request)
        described = git(root, "log", "-1", "--no-show-signature", "--format=%s", commit)
        say(f"The base is {commit[:8]} ({described})")
        for version in (head, base):
            if not (version.fault or head.is_absent or head.fault):
                say(f"Measuring {learner} in {version.checkout.name}")
                _measure(version, request, workers)
        if head.fault or base.fault:
            comparison.findings.append(_breakage(base, head, learner))
            if not head.fault:
                comparison.gap = (
                    "The learner works now, but the base gives nothing to compare with."
                )
        else:
            comparison = _compared(base, head, comparison, learner)
            say("Timing both, side by side")
            fits, limit = (
                _fits(base, head, claims, learner),
                request.time_limit or DEFAULT_TIME_LIMIT,
            )
            with workers.two() as pair:
                times, findings = judge_times(fits, sides, pair, request.seed, limit)
            comparison.pairs += times
            comparison.findings += findings
        comparison.findings += _about_files(*sides, learner)
    scratch = [f"{side.place.copy}{os.sep}" for side in sides]
    comparison.findings = [
        replace(one, detail=one.detail.replace(scratch[0], "").replace(scratch[1], ""))
        for one in comparison.findings
    ]
    return comparison


def _own_learner(learner: str, root: Path) -> str:
    location, _, name = learner.rpartition(":")
    if learner.endswith(".py"):
        raise InputError(f"name the learner in the file too, as in {learner}:Mine")
    if not (is_outside(learner) and location and name):
        raise InputError(
            f"the gate judges a learner of your repository, given as path/file.py:Name or "
            f"package.module:Name, and {learner!r} is not one"
        )
    if location.endswith(".py"):
        location = _as_seen_from_here(location, root)
        if Path(location).is_absolute():
            raise InputError(f"{location} is outside the repository {root}, so no commit has it")
    return f"{location}:{name}"


def _as_seen_from_here(file: str, root: Path) -> str:
    """A file of the repository gets a relative path, which means another file in each copy."""
    path = Path(file).expanduser()
    path = path.parent.resolve() / path.name
    return os.path.relpath(path) if path.is_relative_to(root) else str(path)


def _origins(root: Path, commit: str, request: Request) -> tuple[Origin, Origin]:
    edited = "-dirty" if git(root, "status", "--porcelain") else ""
    head = git(root, "rev-parse", "--verify", "--quiet", "HEAD")
    return (
        Origin(commit[:8], request.seed, request.profile, commit),
        Origin("the working tree", request.seed, request.profile, head and head + edited),
    )


def _prepared(
    checkout: Checkout, claims: Sequence[Claim], request: Request, workers: _CheckoutWorkers
) -> _Version:
    """The cells to measure, once the learner is known to load."""
    learner, settings = request.learner, request.settings
    location, _, name = learner.rpartition(":")
    if not checkout.has_learners_file:
        return _Version(checkout, is_absent=True, fault=f"it has no {location}")
    with workers.working_in(checkout):
        try:
            task = Task(_defines, workers.snapshot((f"{location}:__name__",)))
            with blaming(task.snapshot):
                found = workers.submit(Worker.call, task, location, name, limit=STARTUP_SECONDS)
                is_defined, file = found.result()
            if not is_defined:
                return _Version(checkout, is_absent=True, fault=f"its {location} has no {name}")
            substitute = Substitute(learner, settings, workers.traits(learner, settings))
            records, _ = substitute.records(claims, Profile(request.profile), named=True)
            version = _Version(checkout, [_of_learner(record, learner) for record in records])
            workers.check(version.cells.values())
        except InputError as error:
            return _Version(checkout, fault=str(error))
    if not Path(file).resolve().is_relative_to(checkout.place.copy):
        raise InputError(
            f"{location} is imported from {file or 'no file'} and not from {checkout.name}, so "
            "both sides would run the same code"
        )
    return version


def _defines(location: str, name: str) -> tuple[bool, str]:
    module = load_module(location)
    return hasattr(module, name), getattr(module, "__file__", None) or ""


def _of_learner(claim: ClaimRecord, learner: str) -> ClaimRecord:
    """Without foils and rivals, which are the same on both sides, and the checks on times."""
    checks = [
        replace(check, points=points)
        for check in claim.checks
        if not (check.foil or check.is_timing)
        and (points := [one for one in check.points if claim.cells[one.cell].learner == learner])
    ]
    if not checks:
        raise InputError(f"{claim.name} has no check of this learner's samples or errors")
    used = {key for check in checks for one in check.points for key in (one.cell, one.control)}
    cells = {key: cell for key, cell in claim.cells.items() if key in used}
    return replace(claim, checks=checks, cells=cells)


def _require_a_comparison(base: _Version, head: _Version, request: Request) -> None:
    """Refuse what is wrong with the request, and not with the change."""
    at_base = base.checkout.name
    if base.is_absent and head.is_absent:
        raise InputError(
            f"{request.learner} is neither at {at_base} nor in the working tree: {head.fault}. "
            "The gate judges a learner of this repository, in a file that git does not ignore"
        )
    if base.is_absent:
        raise InputError(
            f"{at_base} lacks the learner {request.learner}: {base.fault}. There is nothing to "
            "compare with until a commit has it; then name that commit with --base"
        )
    if base.fault and head.fault and not head.is_absent:
        raise InputError(f"{head.fault} (in the working tree, and {at_base} cannot be run either)")
    if request.settings and "has no parameter" in base.fault:
        raise InputError(f"--set applies to both sides, and at {at_base} {base.fault}")


def _measure(version: _Version, request: Request, workers: _CheckoutWorkers) -> None:
    cells = version.cells
    with workers.working_in(version.checkout):
        measured = workers.measure_cells(list(cells.values()), request.seed)
        for cell, rows in tqdm(
            measured, total=len(cells), unit=" cells", disable=None, leave=False
        ):
            version.rows[cell.key] = with_formulas(rows, cell, version.records)
    own = (version.rows[key] for key, cell in cells.items() if cell.learner == request.learner)
    failures = pd.concat(rows["failure"] for rows in own)
    if failures.notna().all():
        version.fault = f"every trial fails: {failures.iloc[0]}"


def _breakage(base: _Version, head: _Version, learner: str) -> Finding:
    if head.is_absent:
        return Finding(MISSING, "", learner, "", f"the working tree has lost it: {head.fault}")
    if head.fault:
        return Finding(BROKEN, "", learner, "", head.fault)
    return Finding(BETTER, "", learner, "", f"it works, and at the base it does not: {base.fault}")


def _compared(base: _Version, head: _Version, empty: RunComparison, learner: str) -> RunComparison:
    old, new = (
        ComparedRun(origin, {one.name: one for one in version.records}, version.rows.get)
        for origin, version in ((empty.base, base), (empty.head, head))
    )
    comparison, _ = compare(old, new)
    for name, claim in new.claims.items():
        for reason in claim.left_out:
            status = NOTE if reason in old.claims[name].left_out else MISSING
            comparison.findings.append(Finding(status, name, learner, "", reason))
    return comparison


def _fits(base: _Version, head: _Version, claims: Sequence[Claim], learner: str) -> list[Fit]:
    """The learner's cells that both sides have, each at the size that its claim times."""
    return [
        Fit(claim.name, name, cell, claim.size_to_time(cell))
        for claim, record in zip(claims, head.records, strict=True)
        for key, name in cell_names(record.cells).items()
        if (cell := record.cells[key]).learner == learner and key in base.rows
    ]


def _about_files(base: Checkout, head: Checkout, learner: str) -> Iterator[Finding]:
    if shared := sorted({*base.borrowed(), *head.borrowed()}):
        names = ", ".join(map(str, shared[:_MOST_NAMED_FILES]))
        more = ", ..." if len(shared) > _MOST_NAMED_FILES else ""
        remark = f"git ignores {names}{more}, so both sides used the working tree's"
        yield Finding(NOTE, "", learner, "files", remark)
    if not differ_in_use(base, head):
        remark = "the files that it loads are the same on both sides"
        yield Finding(NOTE, "", learner, "files", remark)
