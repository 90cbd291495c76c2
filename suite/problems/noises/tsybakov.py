"""Noise that grows to a coin toss at the boundary (Mammen and Tsybakov, 1999)."""

import numpy as np

from suite.arrays import Floats
from suite.problems.marginals.base import Marginal
from suite.problems.noises.base import Family, PlanarNoise, require_positive
from suite.problems.streams import Streams


class TsybakovNoise(PlanarNoise):
    """Tsybakov noise: a label is flipped with probability 1/2 - A min(1, distance)^kappa.

    A is 1/4 in two opposite quadrants and 1/2 in the others. With one A everywhere the noise would
    be symmetric about the target, and Averaging would do.
    """

    name = "tsybakov"
    family = Family.TSYBAKOV
    takes_nu = False
    min_d = 2
    options = ("kappa",)

    def __init__(self, nu: float, marginal: Marginal, streams: Streams, kappa: float = 1.0) -> None:
        super().__init__(0.5, marginal, streams)
        self.kappa = require_positive(self.name, "kappa", kappa)

    def flip_in_plane(self, along: Floats, across: Floats) -> Floats:
        amplitude = np.where(along * across < 0, 0.25, 0.5)
        return 0.5 - amplitude * np.minimum(1, np.abs(along)) ** self.kappa

    def opt(self) -> float | None:
        if (along := self.distances()) is None:
            return None
        # At any distance half of the points have each amplitude.
        return float(0.5 - 0.375 * np.mean(np.minimum(1, np.abs(along)) ** self.kappa))
