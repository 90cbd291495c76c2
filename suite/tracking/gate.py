"""The regression gate: measures two commits through asv, on the same libraries, and compares."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from suite.analysis.regressions.findings import (
    BETTER,
    BROKEN,
    MISSING,
    NOTE,
    Finding,
    Origin,
    Pair,
    RunComparison,
)
from suite.analysis.regressions.resources import confirm_growth
from suite.analysis.regressions.runs import ComparedRun, compare, learner_of
from suite.catalog import unknown_name
from suite.errors import InputError
from suite.results.store import TIME, Run
from suite.tracking.asv_results import RESOURCES, Result
from suite.tracking.asv_runs import Asv, CommitResults
from suite.tracking.commits import resolve, sweeps_at
from suite.tracking.side_by_side import time_side_by_side
from suite.tracking.sweeps import reads_data_file

PARTS = {"trials": r"\.track_\w+\(", "resources": r"\.(time_fit|peakmem_trial)\("}

Sweeps = Mapping[str, Sequence[dict[str, Any]]]
Results = Mapping[str, Result]


def run_gate(
    asv: Asv,
    base: str,
    claims: Sequence[str] = (),
    parts: Collection[str] = tuple(PARTS),
    reuse_base: bool = False,
    say: Callable[[str], None] = print,
) -> RunComparison:
    """Both commits run the working tree's benchmarks, so a changed grid still compares fairly."""
    head = resolve(asv.root, "HEAD")
    old_sweeps = sweeps_at(asv.root, base, asv.profile)
    files = sorted((asv.root / "benchmarks" / "cells").glob("*.json"))
    new_sweeps = {path.stem: json.loads(path.read_bytes())[asv.profile] for path in files}
    for name in claims:
        if name not in old_sweeps | new_sweeps:
            raise unknown_name("claim", name, old_sweeps | new_sweeps)
    lost = list(
        lost_benchmarks(
            {k: v for k, v in old_sweeps.items() if not claims or k in claims}, new_sweeps
        )
    )
    chosen = [name for name in new_sweeps if not claims or name in claims]
    if not chosen:
        return RunComparison(_origin(asv, base), _origin(asv, head), lost)

    patterns = [PARTS[part] for part in parts]
    say(f"Measuring HEAD ({head[:8]}); asv's output goes to {asv.log}")
    new = asv.measure(head, chosen, patterns)
    earlier = new.path.with_name(base[:8] + new.path.name[8:])
    old = asv.read(earlier, chosen, patterns) if reuse_base and earlier.is_file() else None
    if old is None or not all(
        name in old.results and old.results[name].works for name in new.results
    ):
        say(f"Measuring BASE ({base[:8]})")
        old = asv.measure(base, chosen, patterns)
    if not any(result.works for stored in (old, new) for result in stored.results.values()):
        raise InputError(
            f"no benchmark works at either commit, so nothing can be compared; see {asv.log}"
        )

    def measure_again(suspects: Sequence[Result]) -> tuple[Results, Results]:
        say(f"Time or memory may have grown in {len(suspects)} benchmarks; measuring those again")
        before: dict[str, Result] = {}
        after: dict[str, Result] = {}
        if times := [result for result in suspects if result.metric == TIME]:
            before, after = time_side_by_side(asv, (base, head), Path(checkouts), times)
        if memory := [result for result in suspects if result.metric != TIME]:
            names, exact = (
                {one.claim for one in memory},
                [f"^{re.escape(one.name)}$" for one in memory],
            )
            before |= asv.measure(base, names, exact).results
            after |= asv.measure(head, names, exact).results
        return before, after

    new_side = _side(asv, new, _measured_cells(new))
    comparison, _ = compare(_side(asv, old, _measured_cells(old) & _measured_cells(new)), new_side)
    comparison.findings += [
        *lost,
        *broken_benchmarks(old.results, new.results),
        *_stale_cells(new_side, new.results),
    ]
    with TemporaryDirectory() as checkouts:
        pairs, findings = judge_resources(old.results, new.results, measure_again)
    comparison.pairs += pairs
    comparison.findings += findings
    return comparison


def lost_benchmarks(old: Sweeps, new: Sweeps) -> Iterator[Finding]:
    """The claims, benchmarks and learners that the base tracked and HEAD does not.

    Grids may change.
    """
    for claim, sweeps in old.items():
        if claim not in new:
            yield Finding(MISSING, claim, "", "", "the base has this claim, and HEAD does not")
            continue
        for name in sorted(_benchmarks(sweeps) - _benchmarks(new[claim])):
            yield Finding(
                MISSING, claim, "", name, "the base has this benchmark, and HEAD does not"
            )
        for learner in sorted(_learners(sweeps) - _learners(new[claim])):
            yield Finding(MISSING, claim, learner, "", "HEAD no longer measures this learner")


def broken_benchmarks(old: Results, new: Results) -> Iterator[Finding]:
    """A benchmark that works at one commit only, or at neither."""
    groups: dict[tuple[str, str, str, str, str], list[Result]] = {}
    for name, result in {**old, **new}.items():
        worked, works = (name in side and side[name].works for side in (old, new))
        if worked and not works:
            # asv stores NaN for a benchmark that was skipped.
            failed = name in new and result.value is None
            status, what = (
                (BROKEN, "now fails or is NaN") if failed else (MISSING, "was not measured")
            )
        elif not works:
            status, what = NOTE, "fails, and has no baseline"
        elif not worked and name in old and old[name].value is None:
            status, what = BETTER, "works, and does not in the base"
        else:
            continue
        groups.setdefault(
            (status, result.claim, learner_of(result.cell), result.method, what), []
        ).append(result)
    for (status, claim, learner, method, what), results in groups.items():
        others = f" and {len(results) - 1} more" if len(results) > 1 else ""
        yield Finding(status, claim, learner, method, f"{what} at {results[0].label}{others}")


def judge_resources(
    old: Results, new: Results, measure_again: Callable[[Sequence[Result]], tuple[Results, Results]]
) -> tuple[list[Pair], list[Finding]]:
    """The latest pair of each time and memory, and a finding where its growth is confirmed."""
    broken: list[Finding] = []

    def pairs_again(suspects: Sequence[str]) -> dict[str, Pair]:
        again = measure_again([new[name] for name in suspects])
        broken.extend(broken_benchmarks(*again))
        return _resource_pairs(*again)

    pairs, grown = confirm_growth(_resource_pairs(old, new), pairs_again)
    return pairs, broken + grown


def _resource_pairs(old: Results, new: Results) -> dict[str, Pair]:
    def amount(result: Result) -> float:
        return (result.lower_quartile or result.value or 0.0) / result.unit

    return {
        name: Pair(
            one.claim, learner_of(one.cell), one.metric, one.label, amount(old[name]), amount(one)
        )
        for name, one in new.items()
        if one.method in RESOURCES and one.works and name in old and old[name].works
    }


def _measured_cells(stored: CommitResults) -> set[str]:
    """The cells of benchmarks that have just worked. Older rows linger in the same folder."""
    return {
        result.cell.key for result in stored.results.values() if result.statistic and result.works
    }


def _origin(asv: Asv, commit: str) -> Origin:
    return Origin(commit[:8], asv.seed, asv.profile, commit)


def _side(asv: Asv, stored: CommitResults, keys: Collection[str]) -> ComparedRun:
    names = dict.fromkeys(
        result.claim for result in stored.results.values() if result.statistic and result.works
    )
    claims, rows = (
        {name: stored.measurement.claim(name) for name in names},
        Run(stored.measurement.folder),
    )
    return ComparedRun(
        _origin(asv, stored.measurement.commit),
        claims,
        lambda key: rows.rows(key) if key in keys else None,
    )


def _stale_cells(head: ComparedRun, results: Results) -> Iterator[Finding]:
    """Cells that a claim has and its benchmarks lack would pass unseen."""
    for name, claim in head.claims.items():
        wanted = {key for key, cell in claim.cells.items() if not reads_data_file(cell)}
        if wanted - {result.cell.key for result in results.values() if result.claim == name}:
            yield Finding(
                MISSING,
                name,
                "",
                "",
                "benchmarks/cells is out of date: run `nox -s cells`, and commit",
            )


def _benchmarks(sweeps: Sequence[dict[str, Any]]) -> set[str]:
    tracked = {
        f"{sweep['name']}.track_{quantity}" for sweep in sweeps for quantity in sweep["tracked"]
    }
    return tracked | {f"{sweep['name']}.time_fit" for sweep in sweeps if sweep["timed_n"]}


def _learners(sweeps: Sequence[dict[str, Any]]) -> set[str]:
    return {cell["learner"] for sweep in sweeps for cell in sweep["cells"]} - {""}
