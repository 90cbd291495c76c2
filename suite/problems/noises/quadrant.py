"""The bounded noise that defeats Averaging (Awasthi, Balcan, Haghtalab and Urner, 2015)."""

import math

import numpy as np

from suite.arrays import Floats
from suite.problems.marginals.spherical import Spherical
from suite.problems.noises.base import PlanarNoise


class QuadrantNoise(PlanarNoise):
    """Massart noise: labels are flipped with probability nu in two opposite quadrants."""

    name = "massart-quadrant"
    min_d = 2

    def flip_in_plane(self, along: Floats, across: Floats) -> Floats:
        return np.where(along * across < 0, self.nu, 0.0)

    def opt(self) -> float | None:
        return self.nu / 2 if isinstance(self.marginal, Spherical) else None

    def excess_error(self, w: Floats, theta: float) -> float:
        # The noisy part of the disagreement is two trivariate orthants, of mass (theta + tilt)/(2
        # pi).
        towards_side = w @ self.frame.side
        tilt = math.atan2(towards_side, np.linalg.norm(w - towards_side * self.frame.side))
        return (theta - self.nu * (theta + tilt)) / math.pi
