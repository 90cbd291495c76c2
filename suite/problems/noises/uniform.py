"""Noise that is the same everywhere."""

import math

from suite.arrays import Floats
from suite.problems.noises.base import Family, PlanarNoise


class RandomClassificationNoise(PlanarNoise):
    """Random classification noise: every label is flipped with probability nu."""

    name = "rcn"
    family = Family.RANDOM

    def flip_probability(self, X: Floats) -> float:
        return self.nu

    def flip_in_plane(self, along: Floats, across: Floats) -> float:
        return self.nu

    def opt(self) -> float:
        return self.nu

    def excess_error(self, w: Floats, theta: float) -> float:
        return (1 - 2 * self.nu) * theta / math.pi


class NoNoise(RandomClassificationNoise):
    """No noise: the realizable case."""

    name = "none"
    family = Family.NONE
