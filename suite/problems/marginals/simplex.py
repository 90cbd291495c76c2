"""A log-concave marginal that is neither symmetric nor a product."""

import math

import numpy as np

from suite.arrays import Floats
from suite.problems.marginals.base import Marginal


class Simplex(Marginal):
    """Uniform in a regular simplex, centred and isotropic: log-concave, and lopsided."""

    name = "simplex"

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        weights = rng.standard_exponential((n, self.d + 1))
        weights /= weights.sum(axis=1, keepdims=True)
        # The reflection that takes the plane of the corners to that of the first d coordinates.
        root = math.sqrt(self.d + 1)
        X = weights[:, :-1] - (1 / root + weights[:, -1:]) / (root + 1)
        return X * math.sqrt((self.d + 1) * (self.d + 2))
