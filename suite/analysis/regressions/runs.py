"""Sets one run beside another: their trials, their verdicts, and what only one of them has."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from urllib.parse import quote

import pandas as pd

from suite.analysis.regressions.alarms import (
    CellDifference,
    growth_findings,
    has_grown,
    judge_changes,
    judge_failures,
)
from suite.analysis.regressions.changes import (
    CellRows,
    Change,
    at_shared_size,
    changes,
    failed_trials,
    same_rows,
)
from suite.analysis.regressions.findings import (
    MISSING,
    NOTE,
    UNCONFIRMED,
    Finding,
    Origin,
    Pair,
    RunComparison,
)
from suite.analysis.regressions.turns import Difference, RowsOf, VerdictPair, judge_turns, verdicts
from suite.errors import InputError
from suite.loading.plain import digest
from suite.results.cell import Cell, describe_value
from suite.results.records import Axis, CheckRecord, ClaimRecord, Point
from suite.results.store import MEMORY, TIME, Run
from suite.results.study import ARGUMENTS, Grid
from suite.results.terms import Kind
from suite.wording import counted, grouped

# A cell with no twin in the other run is paired with one that differs only in these, tried in this
# order.
_BUDGET = ("label", "trials", "min_n", "max_n")
_LOOSER = (_BUDGET, (*_BUDGET, "settings"), (*_BUDGET, "settings", "learner"))
_EVERYTHING: tuple[set[str], bool] = (set(), False)


@dataclass(frozen=True)
class ComparedRun:
    origin: Origin
    claims: Mapping[str, ClaimRecord]
    rows_of: RowsOf


@dataclass
class _Evidence:
    comparison: RunComparison
    changes: list[CellDifference[Change]] = field(default_factory=list)
    failures: list[CellDifference[pd.DataFrame]] = field(default_factory=list)
    verdicts: list[VerdictPair] = field(default_factory=list)
    times: list[Pair] = field(default_factory=list)
    # How many of the head's cells have no rows of their own learner to be set against.
    without_base: int = 0
    # By claim and learner, a message with which trials fail only in the head.
    exceptions: dict[tuple[str, str], str] = field(default_factory=dict)


def compare_runs(base: Run, head: Run) -> RunComparison:
    """Two stored runs.

    Nothing can be measured again, so time and memory are shown and fail nothing.
    """
    old, new = (compared_run(run, _origin(run, head)) for run in (base, head))
    comparison, resources = compare(old, new)
    if not comparison.cells and comparison.passed:
        raise InputError(f"{head.folder} and {base.folder} have no measured cell in common")
    absent = [name for name in old.claims if name not in new.claims]
    if _request(head) in (_request(base), _EVERYTHING):
        comparison.findings += [
            Finding(MISSING, name, "", "", "the base has this claim, and the head has lost it")
            for name in absent
        ]
    elif absent:
        remark = f"not compared, since only the base was asked for them: {', '.join(absent)}"
        comparison.findings.append(Finding(NOTE, "", "", "", remark))
        gap = f"The head was not asked for {len(absent)} of the base's {len(old.claims)} claims."
        comparison.gap = f"{comparison.gap} {gap}".strip()
    resources += _memory(base.timings(), head.timings())
    comparison.pairs += resources
    comparison.findings += growth_findings(
        filter(has_grown, resources), UNCONFIRMED, "measured once"
    )
    return comparison


def _origin(run: Run, head: Run) -> Origin:
    """The head's report is written along with the comparison."""
    page, manifest = run.folder / "index.html", run.manifest
    has_report = run is head or page.is_file()
    return Origin(
        str(run.folder),
        **{name: manifest[name] for name in ("seed", "profile", "commit", "command")},
        report=quote(os.path.relpath(page.resolve(), head.folder.resolve())) if has_report else "",
    )


def _request(run: Run) -> tuple[set[str], bool]:
    """The claims that it names, and whether it names a learner, which chooses some."""
    request = run.manifest["request"]
    return set(request.get(ARGUMENTS, ())), "learner" in request


def compared_run(run: Run, origin: Origin) -> ComparedRun:
    """A grid is compared as a claim that only shows its quantity."""
    shown = [
        ClaimRecord(
            grid.name, grid.title, "", "", "", "", [], [], [_exhibit(grid)], cells=grid.cells
        )
        for grid in run.study.grids
    ]
    return ComparedRun(
        origin, {claim.name: claim for claim in (*run.claims, *shown)}, run.rows_if_measured
    )


def _exhibit(grid: Grid) -> CheckRecord:
    axis = grid.axes[0] if grid.axes else Axis("cells", "")
    points = [Point(one.cell, one.series, one.at.get(axis.name, "")) for one in grid.points]
    return CheckRecord(Kind.EXHIBIT, grid.quantity, grid.quantity_label, axis, points, None)


def compare(base: ComparedRun, head: ComparedRun) -> tuple[RunComparison, list[Pair]]:
    """The comparison of the claims that both have, and the fit times that their rows give."""
    evidence = _Evidence(RunComparison(base.origin, head.origin))
    for name, claim in head.claims.items():
        if name in base.claims:
            _compare_claim(base, head, claim, evidence)
        else:
            evidence.comparison.findings.append(
                Finding(NOTE, name, "", "", "new: the baseline has no measurement")
            )
            evidence.without_base += len(claim.cells)
    if evidence.without_base:
        cells = counted(evidence.without_base, "cell")
        evidence.comparison.gap = f"The base has no measurement of the same learner in {cells}."
    findings, evidence.comparison.growths = judge_changes(evidence.changes)
    evidence.comparison.findings += findings + judge_failures(evidence.failures)
    evidence.comparison.findings += judge_turns(evidence.verdicts)
    evidence.comparison.findings += [
        Finding(NOTE, *subject, "new exception", message)
        for subject, message in evidence.exceptions.items()
    ]
    return evidence.comparison, evidence.times


def learner_of(cell: Cell) -> str:
    return cell.label or cell.learner


def cell_names(cells: Mapping[str, Cell]) -> dict[str, str]:
    """A name for each cell, made of what tells it from the other cells of its learner."""
    names = {}
    for key, cell in cells.items():
        peers = [
            other.parameters for other in cells.values() if learner_of(other) == learner_of(cell)
        ]
        own = {name: value for name, value in cell.parameters.items() if name not in _BUDGET}
        varied = [
            name for name in own if any(peer.get(name, own[name]) != own[name] for peer in peers)
        ]
        names[key] = ", ".join(describe_value(name, own[name]) for name in varied) or "its one cell"
    return names


def _compare_claim(
    base: ComparedRun, head: ComparedRun, claim: ClaimRecord, evidence: _Evidence
) -> None:
    old_rows, new_rows = cache(base.rows_of), cache(head.rows_of)
    old_claim = base.claims[claim.name]
    twins, names = _twins(old_claim, claim, old_rows), cell_names(claim.cells)
    lost: Counter[str] = Counter()
    differences: dict[str, Difference] = {}
    for key, twin in twins.items():
        old, new = old_rows(twin.key), new_rows(key)
        if old is None or new is None:
            lost[learner_of(claim.cells[key])] += 1
            continue
        sides = CellRows(twin, old), CellRows(claim.cells[key], new)
        if difference := _compare_cell(claim, key, names[key], *sides, evidence):
            differences[key] = difference

    findings = evidence.comparison.findings
    findings += [
        Finding(MISSING, claim.name, name, "rows", f"no rows for {lost[name]} cells")
        for name in lost
    ]
    if unpaired := sum(key not in twins and new_rows(key) is not None for key in claim.cells):
        findings.append(
            Finding(NOTE, claim.name, "", "", f"the baseline has no rows for {unpaired} cells")
        )
    evidence.without_base += unpaired
    evidence.without_base += sum(claim.cells[key].learner != twins[key].learner for key in twins)
    mine, theirs = (
        [(cells[key].learner, cells[key].settings) for key in twins]
        for cells in (claim.cells, twins)
    )
    if unlike := sum(one != other for one, other in zip(mine, theirs, strict=True)):
        remark = f"{unlike} cells are set against cells with another learner or other settings"
        findings.append(Finding(NOTE, claim.name, "", "", remark))
    # Where the grids differ, the baseline's rows are judged by the newer claim.
    rejudged = verdicts(claim, lambda key: old_rows(twins[key].key) if key in twins else None)
    before = rejudged | ({} if old_claim == claim else verdicts(old_claim, old_rows))
    evidence.verdicts += [
        VerdictPair(before.get(about), rejudged.get(about), outcome, differences)
        for about, outcome in verdicts(claim, new_rows, complete=False).items()
    ]


def _twins(old: ClaimRecord, new: ClaimRecord, old_rows: RowsOf) -> dict[str, Cell]:
    """For each cell of the new claim, the baseline's measured cell to set it against, if any."""
    twins = {key: cell for key, cell in new.cells.items() if old_rows(key) is not None}
    spare = [
        cell
        for key, cell in old.cells.items()
        if key not in new.cells and old_rows(key) is not None
    ]
    for ignored in _LOOSER:
        without = partial(_without, ignored)
        candidates = grouped(spare, without)
        for key, cell in new.cells.items():
            found = candidates.get(without(cell), [])
            if key not in twins and len(found) == 1:
                twins[key] = found[0]
    return twins


def _without(ignored: tuple[str, ...], cell: Cell) -> str:
    return digest(cell.describe() | dict.fromkeys(ignored))


def _compare_cell(
    claim: ClaimRecord, key: str, name: str, old: CellRows, new: CellRows, evidence: _Evidence
) -> Difference | None:
    """Add the cell to the evidence. It has no difference if its rows are identical."""
    learner, problem = learner_of(new.cell), digest(new.cell.problem.parameters)
    comparison = evidence.comparison
    comparison.cells += 1
    if new.cell.learner and (shared := at_shared_size(old, new)):
        evidence.times.append(
            Pair(claim.name, learner, TIME, name, *(rows["seconds"].median() for rows in shared))
        )
    if same_rows(old.rows, new.rows):
        comparison.identical_cells += 1
        return None

    uses = [
        (check, point)
        for check in claim.checks
        for point in check.points
        if key in (point.cell, point.control)
    ]
    wanted = dict.fromkeys(
        (check.quantity, check.axis.name if point.value is None else None) for check, point in uses
    )
    sweeps = list(
        dict.fromkeys(
            f"of the sweep over {check.axis.name} ({point.series})" for check, point in uses
        )
    )
    found = list(changes(old, new, wanted))
    for change in found:
        place = ", ".join(filter(None, [name, change.place]))
        evidence.changes.append(
            CellDifference((claim.name, learner, change.quantity), sweeps, place, problem, change)
        )
        comparison.pairs.append(
            Pair(claim.name, learner, change.quantity, place, change.base, change.head)
        )
    failed = failed_trials(old, new, {quantity for quantity, _ in wanted})
    if failed.any(axis=None):
        evidence.failures.append(
            CellDifference((claim.name, learner, "failed trials"), [], name, problem, failed)
        )
    if old.rows["failure"].isna().all() and new.rows["failure"].notna().any():
        evidence.exceptions.setdefault(
            (claim.name, learner), str(new.rows["failure"].dropna().iloc[-1])
        )
    return Difference(problem, found, failed)


def _memory(base: pd.DataFrame | None, head: pd.DataFrame | None) -> list[Pair]:
    if base is None or head is None:
        return []
    both = base.merge(head, on=["claim", "sweep", "cell", "n"]).dropna(
        subset=[f"{MEMORY}_x", f"{MEMORY}_y"]
    )
    columns = both[["claim", "cell", f"{MEMORY}_x", f"{MEMORY}_y"]]
    return [
        Pair(claim, "", MEMORY, cell, old, new)
        for claim, cell, old, new in columns.itertuples(index=False)
    ]
