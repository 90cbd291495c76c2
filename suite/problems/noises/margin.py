"""Bounded noise that depends on the distance to the true boundary."""

import numpy as np

from suite.arrays import Floats
from suite.oracle import Band
from suite.problems.marginals.base import Marginal
from suite.problems.marginals.spherical import Spherical
from suite.problems.noises.base import PlanarNoise, require_positive
from suite.problems.streams import Streams


class NearNoise(PlanarNoise):
    """Massart noise: labels within `width` of the boundary are flipped with probability nu.

    Parameters
    ----------
    width
        Only points within this distance of the true boundary can be flipped.
    """

    name = "massart-near"
    options = ("width",)
    _near = True

    def __init__(self, nu: float, marginal: Marginal, streams: Streams, width: float = 0.5) -> None:
        super().__init__(nu, marginal, streams)
        self.width = require_positive(self.name, "width", width)

    def flip_in_plane(self, along: Floats, across: Floats) -> Floats:
        return np.where((np.abs(along) <= self.width) == self._near, self.nu, 0.0)

    def opt(self) -> float | None:
        if not isinstance(self.marginal, Spherical) or not self.marginal.smooth:
            return None
        boundary = -self.frame.offset
        near = self.marginal.band_mass(
            Band(self.frame.target, boundary - self.width, boundary + self.width)
        )
        return self.nu * (near if self._near else 1 - near)


class FarNoise(NearNoise):
    """Massart noise: labels beyond `width` from the boundary are flipped with probability nu.

    Parameters
    ----------
    width
        Only points further than this from the true boundary can be flipped.
    """

    name = "massart-far"
    _near = False
