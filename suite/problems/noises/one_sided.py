"""The noise of the synthetic experiment of Chen, Koehler, Moitra and Yau (2020)."""

import numpy as np

from suite.arrays import Floats
from suite.problems.noises.base import PlanarNoise


class OneSidedNoise(PlanarNoise):
    """Massart noise: positive points over 0.3 from the boundary are flipped with probability nu."""

    name = "massart-one-sided"

    def flip_in_plane(self, along: Floats, across: Floats) -> Floats:
        return np.where(along > 0.3, self.nu, 0.0)
