"""Learners side by side: what each paid on each problem, and which is cheapest over several."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from suite.analysis.grids import COSTS
from suite.analysis.intervals import Estimate
from suite.analysis.optimum import best_possible
from suite.analysis.verdicts import Outcome
from suite.arrays import Floats
from suite.loading.catalog import NOISES, display_name
from suite.problems.noises.base import Family
from suite.results.cell import Cell
from suite.results.terms import Status
from suite.wording import grouped


@dataclass(frozen=True)
class Standing:
    """One learner on one problem. Unless it reached epsilon, the costs are those at the cap."""

    learner: str
    problem: str
    family: Family
    status: str
    costs: dict[str, Estimate]
    # The quantile of the loss at the largest n tried.
    last_loss: Estimate
    # The least draws and labels that any learner needs, where they are known.
    best_possible: dict[str, float | None] = field(default_factory=dict)

    @property
    def reached(self) -> bool:
        return self.status == Status.REACHED


class Place(StrEnum):
    """How a learner did on one problem, by one cost."""

    WINS = "wins"
    TIES = "ties"
    LOSES = "loses"
    MISSES = "misses"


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
    # The geometric mean over the problems that it reaches.
    cost: float


def standings(outcomes: Sequence[Outcome]) -> list[Standing]:
    """Every measured cell of a board, in the order of its problems."""
    readings = {one.cell.key: one for outcome in outcomes for one in outcome.readings}
    ordered = [readings[point.cell] for point in outcomes[0].check.points if point.cell in readings]
    rows = grouped(ordered, lambda one: _problem_name(one.cell))
    return [
        Standing(
            reading.cell.label or display_name(reading.cell.learner),
            problem,
            # An attack that was allowed bounded noise may have ended at random noise.
            max((NOISES.load(one.cell["noise"]).family for one in row), key=list(Family).index),
            reading.estimate.status,
            {name: reading.curve.cost(name) for name in COSTS},
            reading.curve.losses[-1],
            {name: best_possible(reading.cell, name) for name in COSTS},
        )
        for problem, row in rows.items()
        for reading in row
        if reading.curve is not None
    ]


def _problem_name(cell: Cell) -> str:
    """The cells of one row are paired under its name. Those of format 1 have no pairing."""
    return cell.pairing or f"{cell['noise']} {cell['nu']:g}, {cell['marginal']}"


def place(entry: Standing, board: Sequence[Standing], cost: str) -> Place:
    """A win needs an interval clear of every other. One that meets the cheapest's is a tie."""
    if not entry.reached:
        return Place.MISSES
    row = [one.costs[cost] for one in board if one.problem == entry.problem and one.reached]
    least = min(row, key=lambda one: one.value)
    if not _overlap(entry.costs[cost], least):
        return Place.LOSES
    return Place.WINS if sum(_overlap(one, least) for one in row) == 1 else Place.TIES


def _overlap(first: Estimate, second: Estimate) -> bool:
    return first.low <= second.high and second.low <= first.high


def cheapest(entries: Sequence[Standing], cost: str) -> Choice | None:
    """By the geometric mean of the cost over the problems reached. None if no learner reaches any.

    The replicates resample the same trials for every learner, so ratios are paired. A rival ties
    if its ratio can be 1, or if the two intervals overlap on every problem.
    """
    paid: dict[str, dict[str, Estimate]] = {}
    for entry in (one for one in entries if one.reached):
        paid.setdefault(entry.learner, {})[entry.problem] = entry.costs[cost]
    if not paid:
        return None

    def mean_log(name: str, problems: Iterable[str]) -> Floats:
        # A coarse clock can give a time of 0.
        logs = [np.log(np.maximum(paid[name][one].samples, 1e-9)) for one in problems]
        return np.mean(logs or [np.zeros(2)], axis=0)

    def against(name: str, other: str) -> Rival:
        shared = [problem for problem in paid[name] if problem in paid[other]]
        ratio = np.exp(mean_log(name, shared) - mean_log(other, shared))
        return Rival(name, len(paid[name]), Estimate(ratio))

    def ties(rival: Rival) -> bool:
        own = paid[rival.learner]
        close = all(one in own and _overlap(own[one], paid[best][one]) for one in paid[best])
        return rival.reached == most and (rival.ratio.low <= 1 or close)

    most = max(map(len, paid.values()))
    widest = [name for name in paid if len(paid[name]) == most]
    best = min(widest, key=lambda name: against(name, widest[0]).ratio.value)
    others = (against(name, best) for name in paid if name != best)
    rivals = sorted(others, key=lambda rival: rival.ratio.value)
    tied = [rival.learner for rival in rivals if ties(rival)]
    saving = (one for one in rivals if most / 2 <= one.reached < most and one.ratio.high < 1)
    mean = float(np.exp(mean_log(best, paid[best])[0]))
    return Choice(best, most, tied, next(saving, None), mean)
