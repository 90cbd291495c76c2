"""Noise that grows to a coin toss at the boundary (Mammen and Tsybakov, 1999)."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from suite.arrays import Floats
from suite.problems.marginals.spherical import Gaussian
from suite.problems.noises.base import Family, PlanarNoise
from suite.ranges import Positive

_NODES, _WEIGHTS = special.roots_sh_legendre(48)


@dataclass(eq=False)
class TsybakovNoise(PlanarNoise):
    """Tsybakov noise: a label is flipped with probability 1/2 - A min(1, distance)^kappa.

    A is 1/4 in two opposite quadrants and 1/2 in the others. With one A everywhere the noise would
    be symmetric about the target, and Averaging would do.

    Args:
        kappa: The larger it is, the wider the zone in which labels are nearly coin flips.
    """

    name = "tsybakov"
    family = Family.TSYBAKOV
    takes_nu = False
    min_d = 2

    kappa: Positive = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        self.nu = 0.5
        self.told = {"kappa": self.kappa}

    def flip_in_plane(self, along: Floats, across: Floats) -> Floats:
        amplitude = np.where(along * across < 0, 0.25, 0.5)
        return 0.5 - amplitude * np.minimum(1, np.abs(along)) ** self.kappa

    def opt(self) -> float | None:
        if not isinstance(self.marginal, Gaussian) or self.frame.offset:
            return None
        contrast = self._mean_contrast(np.ones(1), freedom=1)[0]
        # At any distance half of the points have each amplitude.
        return float(0.5 - 0.375 * contrast)

    def excess_error(self, w: Floats, theta: float) -> float | None:
        """In the Gaussian plane only the angle is left to integrate over."""
        if not (isinstance(self.marginal, Gaussian) and self.frame.d == 2 and theta <= math.pi / 2):
            return None
        # The wedges lie in the noisier quadrants if w leans towards the side.
        amplitude = 0.25 if w @ self.frame.side > 0 else 0.5
        # Squaring the nodes smooths the power at the boundary.
        contrast = self._mean_contrast(np.sin(theta * _NODES**2), freedom=2)
        return 2 * amplitude * theta / math.pi * float((2 * _NODES * _WEIGHTS) @ contrast)

    def _mean_contrast(self, scale: Floats, freedom: int) -> Floats:
        """The mean of min(1, scale · r)^kappa, for the length r of so many normal coordinates."""
        shape, power = freedom / 2, self.kappa / 2
        clip = 0.5 / np.maximum(scale**2, 1e-300)
        with np.errstate(divide="ignore"):
            # In logarithms, since a large kappa would overflow the gamma function.
            log_below = (
                special.gammaln(shape + power)
                - special.gammaln(shape)
                - power * np.log(clip)
                + np.log(special.gammainc(shape + power, clip))
            )
        return np.exp(log_below) + special.gammaincc(shape, clip)
