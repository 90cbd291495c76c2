"""What every noise model can do."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from enum import StrEnum
from typing import Any, ClassVar

import numpy as np

from suite.arrays import Floats, Signs, angle, signs
from suite.errors import InputError
from suite.oracle import Band, Sample
from suite.problems.marginals.base import Marginal
from suite.problems.marginals.spherical import Spherical
from suite.problems.streams import Streams

_QUANTILES = (np.arange(2**14) + 0.5) / 2**14 - 0.5


class Family(StrEnum):
    """The noise models of the theory. A theorem is about a whole family."""

    NONE = "No noise"
    RANDOM = "Random noise"
    CLASS_CONDITIONAL = "Class-conditional noise"
    BOUNDED = "Bounded noise"
    TSYBAKOV = "Tsybakov noise"
    ADVERSARIAL = "Adversarial labels"
    MALICIOUS = "Malicious points"


def flipped(y: Signs, probability: Floats | float, rng: np.random.Generator) -> Signs:
    """Each label, flipped independently.

    From equal generators, a higher probability only adds flips.
    """
    return y * signs(rng.random(len(y)) >= probability)


def require_positive(noise: str, option: str, value: Any) -> float:
    """An option of a noise, refused unless it is a finite number above 0."""
    if not (isinstance(value, int | float) and 0 < value < math.inf):
        raise InputError(f"{noise} needs a {option} above 0, got {value}")
    return value


class Noise(ABC):
    """The base class of noises. It flips the label at x with probability `flip_probability(x)`.

    pacbench makes one for each trial. A subclass sets the class attributes below where it differs.

    Parameters
    ----------
    nu
        This is the noise rate. Unless the noise is adversarial, no flip probability may exceed it.
    marginal
        The points come from this distribution. Its `Frame` is kept as `self.frame`.
    streams
        The noise takes its random numbers from these generators.

    Attributes
    ----------
    adversarial : bool
        If True, flip probabilities may reach 1. Then `nu` is a budget that stands in for opt, and
        epsilon bounds the disagreement with the target.
    takes_nu : bool
        If False, the user gives no `nu`, and the subclass passes its own largest probability.
    min_d : int
        The noise needs at least this many dimensions.
    options : tuple of str
        These parameters of the problem are passed to `__init__` by name.
    """

    name: ClassVar[str]
    adversarial: ClassVar[bool] = False
    family: ClassVar[Family] = Family.BOUNDED
    # A noise that takes no nu sets its own ceiling on a flip, and says what a learner may be told.
    takes_nu: ClassVar[bool] = True
    told: Mapping[str, float] = {}
    min_d: ClassVar[int] = 1
    options: ClassVar[tuple[str, ...]] = ()

    def __init__(self, nu: float, marginal: Marginal, streams: Streams) -> None:
        self.nu = nu
        self.marginal = marginal
        self.frame = marginal.frame
        self.streams = streams

    @abstractmethod
    def flip_probability(self, X: Floats) -> Floats | float:
        """Say how likely each label is to be flipped. A subclass must define this.

        Parameters
        ----------
        X
            Each row is a point.

        Returns
        -------
        numpy.ndarray or float
            It holds one probability for each point, or one for them all.
        """

    @property
    def opt_is_exact(self) -> bool:
        """Whether `opt` is the target's error in this very trial, and no estimate or stand-in."""
        return self.opt() is not None

    def opt(self) -> float | None:
        """Give the error of the target under this noise, if it is known.

        Returns
        -------
        float or None
            None, the default, has pacbench estimate it.
        """
        return None

    def sample(self, n: int, band: Band | None) -> Sample:
        """Draw the noisy examples that the oracle hands out.

        A noise that moves points or watches the band overrides this.

        Parameters
        ----------
        n
            The learner asked for this many points.
        band
            The learner wants only points inside this band, or any points if it is None.

        Returns
        -------
        Sample
            It holds the points, their noisy labels, and the number of draws that they took.
        """
        X, draws = self.clean_points(n, band)
        y = signs(self.frame.along(X))
        if self.nu:
            y = flipped(y, self.checked(self.flip_probability(X), len(X)), self.streams("flips"))
        return Sample(X, y, draws)

    def checked(self, flips: Floats | float, n: int) -> Floats:
        """The flip probabilities of n points, refused if they break the promise that nu makes."""
        flips, label = np.asarray(flips, dtype=float), getattr(self, "name", type(self).__name__)
        if flips.shape not in ((), (n,)):
            raise InputError(
                f"{label} must give one flip probability for each of {n} points, not shape "
                f"{flips.shape}"
            )
        most = 1.0 if self.adversarial else self.nu
        # The slack is for round-off in a formula whose largest value is nu.
        if flips.size and not 0 <= flips.min() <= flips.max() <= most * (1 + 1e-12):
            raise InputError(
                f"{label} gave flip probabilities from {flips.min():g} to {flips.max():g}; "
                f"with nu = {self.nu:g} they must lie between 0 and {most:g}"
            )
        return flips

    def clean_points(self, n: int, band: Band | None) -> tuple[Floats, int]:
        """Draw points from the marginal, for use in `sample`.

        Parameters
        ----------
        n
            This many points are wanted.
        band
            Only points inside this band are kept, or all if it is None.

        Returns
        -------
        X : numpy.ndarray
            Each row is a point.
        draws : int
            It took this many draws to get them.
        """
        rng = self.streams("points")
        return (
            (self.marginal.sample(n, rng), n)
            if band is None
            else self.marginal.sample_band(n, band, rng)
        )


class PlanarNoise(Noise):
    """A noise that depends only on a point's coordinates `along` and `across` in the `Frame`.

    On a spherical marginal, errors under it are integrated and not sampled, which is faster and
    finer. It takes the parameters of `Noise`.
    """

    # False once a subclass flips by something other than the two coordinates.
    planar: ClassVar[bool] = True

    def __init_subclass__(cls) -> None:
        # A parent's closed forms are for the parent's flips. Inherited past a change, they would be
        # wrong.
        own = vars(cls).keys()
        inherited: dict[str, Any] = {}
        if own & {"flip_in_plane", "flip_probability", "rank"}:
            inherited["excess_error"] = PlanarNoise.excess_error
        if own & {"flip_in_plane", "flip_probability"}:
            inherited |= {"opt": Noise.opt, "flip_probability": PlanarNoise.flip_probability}
            inherited["planar"] = "flip_in_plane" in own
        if "rank" in own and not cls.__module__.startswith("suite.problems."):
            inherited["exact_cutoff"] = lambda self: None
        for name in inherited.keys() - own:
            setattr(cls, name, inherited[name])

    @abstractmethod
    def flip_in_plane(self, along: Floats, across: Floats) -> Floats | float:
        """Say how likely each label is to be flipped. A subclass must define this.

        Parameters
        ----------
        along
            This holds each point's signed distance to the true boundary.
        across
            This holds each point's position along the boundary.

        Returns
        -------
        numpy.ndarray or float
            It holds one probability for each point, or one for them all.
        """

    def flip_probability(self, X: Floats) -> Floats | float:
        return self.flip_in_plane(self.frame.along(X), self.frame.across(X))

    def excess_error(self, w: Floats, theta: float) -> float | None:
        """A closed form, if any, at angle theta on a spherical marginal without offsets."""
        return None

    def distances(self) -> Floats | None:
        """Evenly spaced quantiles of `along`, where the marginal gives them."""
        if not (isinstance(self.marginal, Spherical) and self.marginal.smooth):
            return None
        return self.marginal.position(_QUANTILES) + self.frame.offset

    def disagreement_within(self, w: Floats, theta: float, turn: float) -> float:
        """The mass on which the target differs from both w and itself turned by `turn`.

        The region is two opposite spherical triangles, whose area follows from the angles between
        their sides.
        """
        turned = math.cos(turn) * self.frame.target + math.sin(turn) * self.frame.side
        return (theta + abs(turn) - angle(w, turned)) / (2 * math.pi)
