"""`pacbench history`: a user's learner at each commit of a range, and where it changed."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from suite.analysis.complexity import LearningCurve
from suite.analysis.regressions.alarms import has_grown
from suite.analysis.regressions.findings import BETTER, NOTE, WORSE, Finding, Origin, Pair, Step
from suite.analysis.regressions.runs import ComparedRun, cell_names
from suite.claims.registry import opened_claims
from suite.errors import InputError
from suite.results.store import TIME
from suite.tracking.checkouts import checkouts
from suite.tracking.gate import Breakage, gate
from suite.tracking.git import commits_in, git, repository_root
from suite.tracking.learner_gate import (
    DEFAULT_SET,
    CheckoutWorkers,
    LearnerSide,
    Request,
    as_seen_from_here,
)
from suite.tracking.timing import timed

MOST_COMMITS = 200
DRAWS, ERROR = "draws to reach ε", "mean loss"


def learner_history(request: Request, commits: str, say: Callable[[str], None]) -> list[Step]:
    """Oldest first. Each commit is compared with the last one at which the learner worked."""
    root = repository_root(Path.cwd())
    request, listed = as_seen_from_here(request, root), commits_in(root, commits)
    if not 0 < len(listed) <= MOST_COMMITS:
        raise InputError(f"give from 1 to {MOST_COMMITS} commits; {commits} has {len(listed):,}")
    # Or else a change made by the first commit would go unseen.
    parent = git(root, "rev-parse", "--verify", "--quiet", f"{listed[0][0]}^")
    before_it = [[parent, "", "(before the range)"]] if parent else []
    steps: list[Step] = []
    with (
        opened_claims(request.claims or [DEFAULT_SET]) as (claims, _),
        checkouts(root, request.location, request.files) as checkout,
        CheckoutWorkers(request.jobs, request.time_limit, request.fresh) as workers,
    ):
        last: LearnerSide | None = None
        times: dict[tuple[str, str], float] = {}
        for number, (commit, date, subject) in enumerate(before_it + listed, 1 - len(before_it)):
            say(f"Commit {number} of {len(listed)}: {commit[:8]} {subject}")
            origin = Origin(commit[:8], request.seed, request.profile, commit)
            side = LearnerSide(origin, checkout(commit), claims, request, workers)
            step = Step(commit, date, subject)
            try:
                values = list(_samples(side.measure()))
            except Breakage as breakage:
                steps.append(replace(step, findings=[side.without_scratch(breakage.finding)]))
                shutil.rmtree(side.checkout.place.copy)
                continue
            findings, pairs = _changes(last, side) if last else ([], timed(side, side)[0])
            # Only a ratio taken side by side means anything, so each time is the last times that.
            for pair in (pair for pair in pairs if pair.metric == TIME):
                before = times.get((pair.claim, pair.cell), pair.base)
                times[pair.claim, pair.cell] = before * pair.head / pair.base
            values += [(claim, TIME, cell, value) for (claim, cell), value in times.items()]
            steps.append(replace(step, findings=findings, values=values))
            if last:
                shutil.rmtree(last.checkout.place.copy)
            last = side
        say(workers.cache.counts)
    steps = steps[len(before_it) :]
    if not any(step.values for step in steps):
        raise InputError(f"{request.learner} works at none of these commits: {steps[-1].said}")
    return steps


def _changes(before: LearnerSide, after: LearnerSide) -> tuple[list[Finding], list[Pair]]:
    comparison = gate(before, after, say=lambda text: None)
    findings = [after.without_scratch(one) for one in comparison.ranked if one.status != NOTE]
    swapped = (replace(pair, base=pair.head, head=pair.base) for pair in comparison.pairs)
    if any(pair.metric == TIME and has_grown(pair) for pair in swapped):
        # A gate confirms only growth, so a gain is a loss on the way back.
        findings += [
            replace(one, status=BETTER, detail=one.detail.replace("×", "÷", 1))
            for one in timed(after, before)[1]
            if one.status == WORSE
        ]
    return findings, comparison.pairs


def _samples(run: ComparedRun) -> Iterator[tuple[str, str, str, float]]:
    for claim in run.claims.values():
        for key, name in cell_names(claim.cells).items():
            cell, rows = claim.cells[key], pd.DataFrame(run.rows_of(key))
            if rows["failure"].notna().all():
                continue
            if cell.searches and cell.epsilon:
                curve = LearningCurve(rows, cell.epsilon, cell.delta)
                if curve.reached:
                    yield claim.name, DRAWS, name, curve.cost("draws").value
                    continue
            if "loss" in rows:
                largest = rows[rows["n"] == rows["n"].max()]
                yield claim.name, ERROR, name, float(largest["loss"].mean())
