"""Marginals on a few points, for which an error is a finite sum."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from suite.arrays import Floats
from suite.errors import InputError
from suite.problems.marginals.base import Marginal
from suite.problems.targets import Frame

_USUAL_MARGIN = 1 / 24


class Discrete(Marginal):
    """A few points, each with its mass."""

    log_concave = False

    def __init__(self, frame: Frame, points: Floats, masses: Floats) -> None:
        super().__init__(frame)
        self.points = points
        self.masses = masses

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        return self.points.take(
            np.searchsorted(np.cumsum(self.masses)[:-1], rng.random(n), side="right"), axis=0
        )

    def support(self) -> tuple[Floats, Floats]:
        return self.points, self.masses


class Shattered(Discrete):
    """The d unit vectors, which halfspaces label in every way: the lower bounds' instance.

    Parameters
    ----------
    rest
        The first point has probability 1 - rest, and the others share the rest. By default all are
        equally likely.
    """

    name = "shattered"
    options = ("rest",)

    def __init__(self, frame: Frame, rest: float | None = None) -> None:
        masses = np.full(frame.d, 1 / frame.d)
        if rest is not None:
            if not (isinstance(rest, Real) and 0 < rest <= 1) or frame.d < 2:
                raise InputError(
                    f"{self.name} needs rest above 0 and at most 1, and then d of at least 2; "
                    f"got {rest}"
                )
            masses[0], masses[1:] = 1 - rest, rest / (frame.d - 1)
        super().__init__(frame, np.eye(frame.d), masses)

    @classmethod
    def known_margin(cls, d: int, options: Mapping[str, Any]) -> float:
        # That of the halfspace with equal weights, and the target's signs.
        return 1 / math.sqrt(d)


class LongServedio(Discrete):
    """Long and Servedio's four points, on which random noise misleads every convex potential.

    They are (1, 0), (m, -m) twice and (m, 5m), for the `margin` m, with the target as first axis.
    Each is joined by its negative, so that both labels occur; that changes no loss of y w·x.

    Parameters
    ----------
    margin
        This is m, the distance of the nearest points from the true boundary.
    """

    name = "long-servedio"
    options = ("margin",)

    def __init__(self, frame: Frame, margin: float = _USUAL_MARGIN) -> None:
        if frame.d < 2:
            raise InputError(f"{self.name} needs d of at least 2, got {frame.d}")
        if not (isinstance(margin, Real) and 0 < margin < math.inf):
            raise InputError(f"{self.name} needs a margin above 0, got {margin}")
        points = np.array([[1, 0], [margin, -margin], [margin, 5 * margin]]) @ np.array(
            [frame.target, frame.side]
        )
        super().__init__(frame, np.concatenate([points, -points]), np.array([1, 2, 1, 1, 2, 1]) / 8)

    @classmethod
    def known_margin(cls, d: int, options: Mapping[str, Any]) -> float:
        margin = options.get("margin", _USUAL_MARGIN)
        return margin / max(1, math.hypot(margin, 5 * margin))


class Lopsided(Discrete):
    """One long point and one short one, on which a loss that grows with length is misled.

    For the `margin` m, with the target as first axis, they are the unit vector (m, √(1 - m²)) and,
    three times as often, (m, -m). Each is joined by its negative.

    Parameters
    ----------
    margin
        This is m, the distance of the nearest points from the true boundary.
    """

    name = "lopsided"
    options = ("margin",)

    def __init__(self, frame: Frame, margin: float = _USUAL_MARGIN) -> None:
        if frame.d < 2:
            raise InputError(f"{self.name} needs d of at least 2, got {frame.d}")
        if not (isinstance(margin, Real) and 0 < margin <= 0.5):
            raise InputError(f"{self.name} needs a margin above 0 and at most 1/2, got {margin}")
        in_plane = np.array([[margin, math.sqrt(1 - margin**2)], [margin, -margin]])
        points = in_plane @ np.array([frame.target, frame.side])
        super().__init__(frame, np.concatenate([points, -points]), np.array([1, 3, 1, 3]) / 8)

    @classmethod
    def known_margin(cls, d: int, options: Mapping[str, Any]) -> float:
        return options.get("margin", _USUAL_MARGIN)
