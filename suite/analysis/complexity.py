"""Sample complexity: the least cost at which the (1 - delta) quantile of the loss is at most epsilon."""

import math
from functools import cached_property

import numpy as np
import pandas as pd

from suite.analysis.bootstrap import Estimate, summarise
from suite.arrays import Array, Floats
from suite.results.terms import Status

STALL_SPAN = 8
STALL_SLOPE = -0.15
CHANCE_LEVEL = 0.45


def reaches(loss: Floats | float, epsilon: float) -> Array:
    """A discrete loss can equal epsilon, and round-off must not decide that case."""
    return np.asarray(loss <= epsilon * (1 + 1e-9))


class LearningCurve:
    """The rows of a search: the same trials at each of several n."""

    def __init__(self, rows: pd.DataFrame, epsilon: float, delta: float) -> None:
        self.rows = rows.sort_values(["n", "trial"])
        self.sizes = self.rows["n"].unique()
        self.epsilon = epsilon
        self.delta = delta
        self.quantiles = self.summary("loss", "quantile")

    def summary(self, column: str, statistic: str) -> Floats:
        """One row for each n: the statistic, then its replicates."""
        table = self.rows[column].to_numpy(dtype=float).reshape(len(self.sizes), -1)
        return np.array([summarise(values, statistic, self.delta) for values in table])

    @cached_property
    def reached(self) -> bool:
        return bool(reaches(self.quantiles[:, 0], self.epsilon).any())

    def status(self, control_succeeds: bool = False) -> Status:
        if self.reached:
            return Status.REACHED
        return (
            Status.STALLED if self._is_flat() and (control_succeeds or self._has_left_chance()) else Status.NOT_REACHED
        )

    def cost(self, column: str = "draws", control_succeeds: bool = False) -> Estimate:
        """The column's value where the curve first reaches epsilon, or at the cap if it never does."""
        # The median, because one trial that was interrupted can take many times longer than the rest.
        costs = self.summary(column, "median" if column == "seconds" else "mean")
        if not self.reached or len(self.sizes) == 1:
            return Estimate(costs[-1], self.status(control_succeeds))
        upper, fraction = self._crossing
        replicate = np.arange(costs.shape[1])
        before, after = costs[upper - 1, replicate], costs[upper, replicate]
        with np.errstate(divide="ignore", invalid="ignore"):
            on_log_axes = before * (after / before) ** fraction
        return Estimate(np.where((before > 0) & (after > 0), on_log_axes, before + (after - before) * fraction))

    @cached_property
    def _crossing(self) -> tuple[Array, Floats]:
        """For each replicate, the first n that reaches epsilon and how far along the step to it that happens."""
        below = reaches(self.quantiles, self.epsilon)
        upper = np.where(below.any(axis=0), np.maximum(below.argmax(axis=0), 1), len(self.sizes) - 1)
        replicate = np.arange(below.shape[1])
        height = np.log(np.maximum(self.quantiles / self.epsilon, 1e-3))
        before, after = height[upper - 1, replicate], height[upper, replicate]
        fraction = before / np.maximum(before - after, 1e-12)
        # A replicate that crosses outside the sizes tried is extrapolated, along the measured curve's slope
        # because its own is too noisy. If the measurement reaches epsilon at the first n, no n is lower.
        fall = np.maximum(height[upper - 1, 0] - height[upper, 0], 1e-12)
        early = 0 if below[0, 0] else np.maximum(before / fall, -1)
        late = 1 + np.minimum(after / fall, 2)
        return upper, np.where(below[0], early, np.where(below.any(axis=0), np.minimum(fraction, 1), late))

    def _is_flat(self) -> bool:
        earlier = np.flatnonzero(self.sizes <= self.sizes[-1] // STALL_SPAN)
        if not len(earlier) or reaches(Estimate(self.quantiles[-1]).low, self.epsilon):
            return False
        fall = np.log(np.maximum(self.quantiles[-1], 1e-300) / np.maximum(self.quantiles[earlier[-1]], 1e-300))
        return Estimate(fall / math.log(self.sizes[-1] / self.sizes[earlier[-1]])).low > STALL_SLOPE

    def _has_left_chance(self) -> bool:
        column = "disagreement" if "disagreement" in self.rows else "loss"
        return Estimate(self.summary(column, "quantile")[-1]).high < CHANCE_LEVEL
