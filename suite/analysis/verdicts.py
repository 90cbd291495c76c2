"""From a stored claim and its rows to one outcome for each check and series."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from suite.analysis.bootstrap import Estimate
from suite.analysis.bounds import exceeds, is_violated
from suite.analysis.readings import Reader, Reading
from suite.analysis.slopes import rate_verdict, slope
from suite.results.records import CheckRecord, ClaimRecord, Point
from suite.results.store import Run
from suite.results.terms import Kind, Sense, Status, Verdict

_SEVERITY = {Status.REACHED: 0, Status.NOT_REACHED: 1, Status.STALLED: 2}


@dataclass(frozen=True)
class Outcome:
    claim: str
    check: CheckRecord
    learner: str
    series: str
    readings: list[Reading]
    verdict: Verdict
    detail: str
    exponent: Estimate | None
    stated_exponent: float | None

    @property
    def against_expectation(self) -> bool:
        if self.check.expected is None or self.verdict is Verdict.INCONCLUSIVE:
            return False
        return (self.verdict == Verdict.VIOLATED) != (self.check.expected == "violated")

    @property
    def every_trial_failed(self) -> bool:
        return bool(self.readings) and all(reading.failures == len(reading.rows) for reading in self.readings)

    def describe(self) -> dict[str, Any]:
        return {
            "claim": self.claim,
            "learner": self.learner,
            "series": self.series,
            "kind": self.check.kind,
            "title": self.check.title,
            "view": self.check.view,
            "quantity": self.check.quantity,
            "axis": self.check.axis.name,
            "exponent": self.exponent.value if self.exponent else None,
            "low": self.exponent.low if self.exponent else None,
            "high": self.exponent.high if self.exponent else None,
            "stated": self.check.stated.label if self.check.stated else None,
            "stated_exponent": self.stated_exponent,
            "verdict": self.verdict,
            "expected": self.check.expected,
            "against_expectation": self.against_expectation,
            "every_trial_failed": self.every_trial_failed,
            "detail": self.detail,
            "quantity_label": self.check.quantity_label,
            "axis_label": self.check.axis.label,
        }


def judge_stored(run: Run, claim: ClaimRecord) -> list[Outcome]:
    return judge(claim, lambda cell: run.rows(cell) if run.has(cell) else None)


def judge(claim: ClaimRecord, rows_of: Callable[[str], pd.DataFrame | None]) -> list[Outcome]:
    reader = Reader(claim.cells, rows_of)
    outcomes = []
    for check in claim.checks:
        for series in dict.fromkeys(point.series for point in check.points):
            points = [point for point in check.points if point.series == series]
            outcomes.append(_outcome(claim, check, points, reader))
    return outcomes


def _outcome(claim: ClaimRecord, check: CheckRecord, points: list[Point], reader: Reader) -> Outcome:
    by_point = [list(reader.readings(check, point)) for point in points]
    every = [reading for readings in by_point for reading in readings]
    readings = _worst_at_each_value(every)
    missing = sum(not readings for readings in by_point)

    verdict, detail = _JUDGES[check.kind](check, readings if check.kind is Kind.RATE else every)
    if missing:
        verdict = verdict if verdict in (Verdict.VIOLATED, Verdict.EXHIBIT) else Verdict.INCONCLUSIVE
        detail = f"{missing} of {len(points)} cells have no measurement"
    if check.expected is None and verdict in (Verdict.TIGHT, Verdict.SLACK, Verdict.HOLDS):
        verdict = Verdict.SURVIVES
    if failures := sum(reading.failures for reading in {reading.cell.key: reading for reading in every}.values()):
        detail = "; ".join(filter(None, [detail, f"{failures} failed trials"]))

    fitted = [reading for reading in readings if reading.estimate.status == Status.REACHED and reading.x is not None]
    x = [reading.x or 0.0 for reading in fitted]
    exponent = slope(x, [reading.estimate for reading in fitted])
    stated = slope(x, [Estimate(np.full(2, reading.stated or 0.0)) for reading in fitted])
    learner = claim.cells[points[0].cell].learner
    return Outcome(
        claim.name,
        check,
        learner,
        points[0].series,
        readings,
        verdict,
        detail,
        exponent,
        stated.value if stated else None,
    )


def _worst_at_each_value(readings: list[Reading]) -> list[Reading]:
    """Where a theorem says "any adversary", several cells share a point, and the costliest counts."""
    worst = {}
    for reading in sorted(readings, key=lambda one: (_SEVERITY[one.estimate.status], one.estimate.value)):
        worst[reading.value] = reading
    in_given_order = [worst[value] for value in dict.fromkeys(reading.value for reading in readings)]
    return sorted(in_given_order, key=lambda reading: reading.x or 0.0)


def _unreached(readings: list[Reading]) -> str:
    statuses = [reading.estimate.status for reading in readings]
    counted = [
        f"{status} at {statuses.count(status)}" for status in (Status.STALLED, Status.NOT_REACHED) if status in statuses
    ]
    return f"{' and '.join(counted)} of {len(readings)} points" if counted else ""


def _judge_rate(check: CheckRecord, readings: list[Reading]) -> tuple[Verdict, str]:
    verdict, excess = rate_verdict(
        [reading.x or 0.0 for reading in readings],
        [reading.estimate for reading in readings],
        [reading.stated or np.nan for reading in readings],
    )
    fit = f"slope of measured ÷ stated {excess.value:+.2f} [{excess.low:+.2f}, {excess.high:+.2f}]" if excess else ""
    return verdict, "; ".join(filter(None, [fit, _unreached(readings)]))


def _judge_limit(check: CheckRecord, readings: list[Reading]) -> tuple[Verdict, str]:
    statuses = {reading.estimate.status for reading in readings}
    if statuses == {Status.REACHED}:
        several = len({reading.value for reading in readings}) > 1 and readings[0].x is not None
        return Verdict.HOLDS, "reached at every point; polynomial growth not tested" if several else "reached"
    return (Verdict.VIOLATED if Status.STALLED in statuses else Verdict.INCONCLUSIVE), _unreached(readings)


def _judge_bound(check: CheckRecord, readings: list[Reading]) -> tuple[Verdict, str]:
    violated, undecided, over, count = False, False, 0, 0
    for reading in readings:
        if reading.curve is not None:
            values, bounds = np.array([reading.estimate.low]), np.array([reading.stated])
            violated |= bool(exceeds(values, bounds).any())
            undecided |= reading.estimate.status != Status.REACHED
        else:
            column = check.stated.column if check.stated else None
            values = reading.rows[check.quantity].to_numpy(dtype=float)
            bounds = np.broadcast_to(reading.rows.get(column, reading.stated), len(values)).astype(float)
            violated |= is_violated(values, bounds, check.sense or Sense.SURE, reading.cell.delta)
        over += int(exceeds(values, bounds).sum())
        count += len(values)
    verdict = Verdict.VIOLATED if violated else Verdict.INCONCLUSIVE if undecided else Verdict.HOLDS
    sense = {"expectation": "; the bound is on the mean", "probability": "; the bound allows a share of δ"}
    return verdict, f"{over:,} of {count:,} values above the bound{sense.get(check.sense or '', '')}"


_JUDGES: dict[Kind, Callable[[CheckRecord, list[Reading]], tuple[Verdict, str]]] = {
    Kind.RATE: _judge_rate,
    Kind.LIMIT: _judge_limit,
    Kind.BOUND: _judge_bound,
    Kind.EXHIBIT: lambda check, readings: (Verdict.EXHIBIT, _unreached(readings)),
}
