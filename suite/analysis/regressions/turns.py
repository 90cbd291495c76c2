"""Verdicts that turn between two runs, and whether chance can explain a turn.

A verdict near its threshold turns when only the random numbers change. So a turn counts only if the
trials behind it differ beyond chance, by however little.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
import pandas as pd

from suite.analysis.readings import Reading
from suite.analysis.regressions.alarms import FALSE_ALARMS, TURN_SHARE
from suite.analysis.regressions.changes import Change, chance_of_more_failures, pooled_growth
from suite.analysis.regressions.findings import BETTER, NOTE, UNCONFIRMED, WORSE, Finding
from suite.analysis.rules import exceeds
from suite.analysis.verdicts import Outcome, judge
from suite.results.records import CheckRecord, ClaimRecord
from suite.results.terms import Kind, Verdict

RowsOf = Callable[[str], pd.DataFrame | None]
Verdicts = dict[tuple[object, ...], Outcome]


@dataclass(frozen=True)
class Difference:
    """How the rows of one cell differ between the runs."""

    problem: str
    changes: Sequence[Change]
    failed: pd.DataFrame


@dataclass(frozen=True)
class VerdictPair:
    """One check and series in both runs. `rejudged` is the base's rows under the head's claim."""

    base: Outcome | None
    rejudged: Outcome | None
    head: Outcome
    # Of the whole claim, by cell.
    differences: Mapping[str, Difference]

    @property
    def own_differences(self) -> dict[str, Difference]:
        keys = (key for point in self.head.check.points for key in (point.cell, point.control))
        return {key: self.differences[key] for key in keys if key and key in self.differences}


def verdicts(claim: ClaimRecord, rows_of: RowsOf, complete: bool = True) -> Verdicts:
    """The judged outcomes, by what they are about.

    With `complete`, only those that miss no cell.
    """
    found: Verdicts = {}
    seen: Counter[tuple[str, ...]] = Counter()
    for check in claim.checks:
        if check.kind is Kind.EXHIBIT or check.is_timing:
            continue
        about = (check.kind, check.title, check.quantity, check.axis.name)
        seen[about] += 1
        for series in dict.fromkeys(point.series for point in check.points):
            points = [point for point in check.points if point.series == series]
            needed = set(replace(check, reference=None).columns(points[0]))
            keys = {key for point in points for key in (point.cell, point.control) if key}
            usable = {key: claim.cells[key] for key in keys if _can_judge(rows_of(key), needed)}
            if len(usable) == len(keys) or (usable and not complete):
                alone = replace(claim, checks=[replace(check, points=points, reference=None)])
                cells = {key: claim.cells[key] for key in keys}
                rows = {key: rows_of(key) for key in usable}
                found[*about, seen[about], series] = judge(replace(alone, cells=cells), rows.get)[0]
    return found


def _can_judge(rows: pd.DataFrame | None, columns: set[str]) -> bool:
    """An older commit's trials may lack a column that a newer check reads."""
    return rows is not None and (columns <= set(rows) or bool(rows["failure"].notna().all()))


def judge_turns(pairs: Sequence[VerdictPair]) -> Iterator[Finding]:
    """A finding for each verdict that turned, or that is against its expectation."""
    # Every verdict that could have turned shares the chance, and not only those that did.
    threshold = FALSE_ALARMS * TURN_SHARE / max(sum(bool(one.own_differences) for one in pairs), 1)
    for pair in pairs:
        old, new = pair.base, pair.head
        against = new.against_expectation
        subject = (
            new.claim,
            new.series,
            f"verdict on {new.check.quantity} over {new.check.axis.name}",
        )
        if old is None or old.against_expectation == against:
            if against:
                since = "with no baseline" if old is None else "as in the baseline"
                yield Finding(NOTE, *subject, f"{new.verdict}, against expectation, {since}")
            continue
        turn = f"{old.verdict} → {new.verdict}" + (", against expectation" if against else "")
        status = WORSE if against else BETTER
        if pair.rejudged and pair.rejudged.against_expectation == against:
            yield Finding(status, *subject, f"{turn}; the claim itself has changed")
        elif (chance := _chance(pair)) < threshold:
            yield Finding(status, *subject, f"{turn}; p = {max(chance, 1e-99):.0e}")
        else:
            remark = "the trials do not differ beyond chance"
            yield Finding(UNCONFIRMED if against else NOTE, *subject, f"{turn}; {remark}")


def _chance(pair: VerdictPair) -> float:
    """The two-sided p-value of any difference in the verdict's trials (Bonferroni)."""
    chances = [*_chances_of_growth(pair), *_chances_of_counts(pair)]
    return min(2 * len(chances) * min(chances), 1.0) if chances else 1.0


def _chances_of_growth(pair: VerdictPair) -> Iterator[float]:
    """For each quantity: in each cell, in all of them together, and as a slope along the axis."""
    x = {reading.cell.key: reading.x for reading in pair.head.readings}
    quantities: dict[str, list[tuple[str, Change, float | None]]] = {}
    for key, difference in pair.own_differences.items():
        for change in difference.changes:
            place = None if change.place else x.get(key)
            quantities.setdefault(change.quantity, []).append((difference.problem, change, place))
    for members in quantities.values():
        yield from (pooled_growth([member[:2]]).chance for member in members)
        yield pooled_growth(member[:2] for member in members).chance
        placed = [(problem, change, at) for problem, change, at in members if at and at > 0]
        if len({at for *_, at in placed}) > 1:
            centre = fmean(math.log(at) for *_, at in placed)
            yield pooled_growth(
                (problem, replace(change, growth=change.growth * (math.log(at) - centre)))
                for problem, change, at in placed
            ).chance


def _chances_of_counts(pair: VerdictPair) -> Iterator[float]:
    """For the trials that fail, and for those above a bound, of which a mean may show nothing."""
    differences, check = pair.own_differences, pair.head.check
    counts = [[(one.problem, one.failed) for one in differences.values()]]
    if check.kind is Kind.BOUND and pair.rejudged:
        old = {(one.cell.key, one.value): one for one in pair.rejudged.readings}
        counts.append([])
        for new in pair.head.readings:
            twin = old.get((new.cell.key, new.value))
            if twin and new.cell.key in differences and not new.cell.searches:
                above = {"base": _above(check, twin), "head": _above(check, new)}
                table = pd.concat(above, axis=1, join="inner")
                counts[-1].append((differences[new.cell.key].problem, table))
    for tables in counts:
        rises = pair.head.verdict is Verdict.VIOLATED
        yield chance_of_more_failures((problem, one if rises else ~one) for problem, one in tables)


def _above(check: CheckRecord, reading: Reading) -> pd.Series:
    """For each trial, whether it is above the bound."""
    rows = reading.rows
    bounds = rows.get(check.stated.column if check.stated else None, reading.stated)
    above = exceeds(rows[check.quantity].to_numpy(dtype=float), np.asarray(bounds, dtype=float))
    return pd.Series(above, rows["trial"]).groupby(level=0).any()
