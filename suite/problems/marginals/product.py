"""Isotropic marginals with independent coordinates, other than the Gaussian."""

import math

import numpy as np

from suite.arrays import Floats
from suite.problems.marginals.base import Marginal


class Cube(Marginal):
    """Uniform on the cube of half-width √3."""

    name = "cube"

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        return rng.uniform(-math.sqrt(3), math.sqrt(3), (n, self.d))


class Laplace(Marginal):
    """Independent Laplace coordinates of variance 1: the heaviest log-concave tails."""

    name = "laplace"

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        return rng.laplace(0, math.sqrt(0.5), (n, self.d))
