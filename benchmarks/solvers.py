"""The optimisation problems inside the learners, each on n rows in d dimensions."""

from abc import ABC, abstractmethod

import numpy as np

from suite import api
from suite.solvers.forster import forster_transform
from suite.solvers.hinge import hinge_in_ball
from suite.solvers.hinge_cone import hinge_in_cone
from suite.solvers.l1_regression import l1_regression
from suite.solvers.logistic import logistic_regression
from suite.solvers.outliers import spectral_weights
from suite.solvers.separation import least_mean_vertex, max_margin
from suite.solvers.sigmoid import sigmoid_path
from suite.solvers.zero_one import fewest_errors

from .common import SEED, Timed


class SolverBenchmark(Timed, ABC):
    """The time and the memory of one solution, on Gaussian points under random flips."""

    param_names = ["d", "n"]
    params = [[8, 64], [2000, 20000]]
    nu = 0.1

    def setup(self, d: int, n: int) -> None:
        if not hasattr(self, "X"):
            self.X, y, _ = api.make_halfspace(n, d, noise="rcn", nu=self.nu, seed=SEED)
            self.y = y.astype(np.int8)
            self.A = self.X * y[:, None]
            self.start = self.A.mean(axis=0) / np.linalg.norm(self.A.mean(axis=0))
            self.short = self.A / np.linalg.norm(self.A, axis=1).max()
            self.solve()

    @abstractmethod
    def solve(self) -> object:
        """Call the solver."""

    def time_solve(self, d: int, n: int) -> None:
        self.solve()

    def peakmem_solve(self, d: int, n: int) -> None:
        self.solve()


class LargestMargin(SolverBenchmark):
    nu = 0.0

    def solve(self) -> object:
        return max_margin(self.A)


class LinearProgram(SolverBenchmark):
    nu = 0.0

    def solve(self) -> object:
        return least_mean_vertex(self.A)


class FewestErrors(SolverBenchmark):
    params = [[2], [2000, 20000, 200000]]

    def solve(self) -> object:
        return fewest_errors(self.X, self.y)


class HingeInBall(SolverBenchmark):
    def solve(self) -> object:
        return hinge_in_ball(self.A, 0.1)


class HingeInCone(SolverBenchmark):
    def solve(self) -> object:
        return hinge_in_cone(self.A, self.start, 0.3, 0.1)


class L1Regression(SolverBenchmark):
    def solve(self) -> object:
        return l1_regression(self.X, self.y.astype(float))


class LogisticLoss(SolverBenchmark):
    def solve(self) -> object:
        return logistic_regression(self.X, self.y, 1e-10)


class SigmoidLoss(SolverBenchmark):
    def solve(self) -> object:
        return sigmoid_path(self.short, self.start, 1.0, np.ones(len(self.A)))


class ForsterTransform(SolverBenchmark):
    def solve(self) -> object:
        return forster_transform(self.X)


class OutlierRemoval(SolverBenchmark):
    def solve(self) -> object:
        return spectral_weights(self.X)
