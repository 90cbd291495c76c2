"""Learners side by side: what each paid on each problem, and which is cheapest over several."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from suite.analysis.intervals import Estimate
from suite.analysis.verdicts import Outcome
from suite.arrays import Floats
from suite.results.terms import Status

COSTS = ("draws", "labels", "seconds")
# A noise, a marginal and nu.
Problem = tuple[str, str, float]


@dataclass(frozen=True)
class Standing:
    """One learner on one problem. Unless it reached epsilon, the costs are those at the cap."""

    learner: str
    noise: str
    marginal: str
    nu: float
    status: str
    costs: dict[str, Estimate]
    # The quantile of the loss at the largest n tried.
    last_loss: Estimate

    @property
    def problem(self) -> Problem:
        return self.noise, self.marginal, self.nu

    @property
    def reached(self) -> bool:
        return self.status == Status.REACHED


@dataclass(frozen=True)
class Rival:
    """A learner that reaches some problems, and its cost there over the chosen one's."""

    learner: str
    reached: int
    ratio: Estimate


@dataclass(frozen=True)
class Choice:
    """The cheapest learner that reaches the most problems, and those not measurably dearer."""

    learner: str
    reached: int
    tied: list[str]
    # Of the learners that reach fewer, but at least half as many, the one that saves most, if it
    # surely saves.
    specialist: Rival | None


def standings(outcomes: Sequence[Outcome]) -> list[Standing]:
    return [
        Standing(
            reading.cell.label or reading.cell.learner,
            reading.cell["noise"],
            reading.cell["marginal"],
            reading.cell["nu"],
            reading.estimate.status,
            {name: reading.curve.cost(name) for name in COSTS},
            reading.curve.losses[-1],
        )
        for outcome in outcomes
        for reading in outcome.readings
        if reading.curve is not None
    ]


def cheapest(entries: Sequence[Standing], cost: str) -> Choice | None:
    """By the geometric mean of the cost over the problems reached. None if no learner reaches any.

    The replicates resample the same trials for every learner, so ratios are paired.
    """
    logs: dict[str, dict[Problem, Floats]] = {}
    for entry in entries:
        if entry.reached:
            # A coarse clock can give a time of 0.
            logs.setdefault(entry.learner, {})[entry.problem] = np.log(
                np.maximum(entry.costs[cost].samples, 1e-9)
            )
    if not logs:
        return None

    def against(name: str, other: str) -> Rival:
        gaps = [
            logs[name][problem] - logs[other][problem]
            for problem in logs[name]
            if problem in logs[other]
        ]
        return Rival(
            name, len(logs[name]), Estimate(np.exp(np.mean(gaps or [np.zeros(2)], axis=0)))
        )

    most = max(map(len, logs.values()))
    widest = [name for name in logs if len(logs[name]) == most]
    best = min(widest, key=lambda name: against(name, widest[0]).ratio.value)
    rivals = sorted(
        (against(name, best) for name in logs if name != best), key=lambda rival: rival.ratio.value
    )
    tied = [rival.learner for rival in rivals if rival.reached == most and rival.ratio.low <= 1]
    saving = [
        rival for rival in rivals if most / 2 <= rival.reached < most and rival.ratio.high < 1
    ]
    return Choice(best, most, tied, saving[0] if saving else None)
