"""Noise whose rate depends on the class (Natarajan, Dhillon, Ravikumar and Tewari, 2013)."""

import numpy as np

from suite.arrays import Floats
from suite.problems.base import require_rate
from suite.problems.marginals.base import Marginal
from suite.problems.marginals.spherical import Spherical
from suite.problems.noises.base import Family, PlanarNoise
from suite.problems.streams import Streams


class ClassConditionalNoise(PlanarNoise):
    """Positive labels are flipped with probability `rho_plus`, negative ones with `rho_minus`.

    Parameters
    ----------
    rho_plus
        A label of +1 is flipped with this probability, which is below 1/2.
    rho_minus
        A label of -1 is flipped with this probability, which is below 1/2.
    """

    name = "class-conditional"
    family = Family.CLASS_CONDITIONAL
    takes_nu = False
    options = ("rho_plus", "rho_minus")

    def __init__(
        self,
        nu: float,
        marginal: Marginal,
        streams: Streams,
        rho_plus: float = 0.4,
        rho_minus: float = 0.1,
    ) -> None:
        require_rate("rho_plus", rho_plus)
        require_rate("rho_minus", rho_minus)
        super().__init__(max(rho_plus, rho_minus), marginal, streams)
        self.rho_plus, self.rho_minus = rho_plus, rho_minus
        self.told = {"nu": self.nu, "rho_plus": rho_plus, "rho_minus": rho_minus}

    def flip_in_plane(self, along: Floats, across: Floats) -> Floats:
        return np.where(along > 0, self.rho_plus, self.rho_minus)

    def opt(self) -> float | None:
        if not (isinstance(self.marginal, Spherical) and self.marginal.smooth):
            return None
        positive = 0.5 + float(self.marginal.mass(np.array(self.frame.offset)))
        return positive * self.rho_plus + (1 - positive) * self.rho_minus
