"""Marginals on a few points, for which an error is a finite sum."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import numpy as np

from suite.arrays import Floats
from suite.errors import InputError
from suite.problems.marginals.base import Marginal
from suite.ranges import Between, Positive, UpToOne

_USUAL_MARGIN = 1 / 24


class Discrete(Marginal):
    """A few points, each with its mass."""

    points: Floats
    masses: Floats

    def sample(self, n: int, rng: np.random.Generator) -> Floats:
        return self.points.take(self._ends.searchsorted(rng.random(n), side="right"), axis=0)

    @cached_property
    def _ends(self) -> Floats:
        return np.cumsum(self.masses)[:-1]

    def support(self) -> tuple[Floats, Floats]:
        return self.points, self.masses

    def _mirror(self, in_plane: list[list[float]], weights: list[int]) -> None:
        """Take these points, given along the target and its side, and their negatives."""
        points = np.array(in_plane) @ np.array([self.frame.target, self.frame.side])
        self.points = np.concatenate([points, -points])
        self.masses = np.tile(weights, 2) / (2 * sum(weights))


@dataclass(eq=False)
class Shattered(Discrete):
    """The d unit vectors, which halfspaces label in every way: the lower bounds' instance.

    Args:
        rest: The first point has probability 1 - rest. By default all are equally likely.
    """

    name = "shattered"
    rest: UpToOne | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.points, self.masses = np.eye(self.d), np.full(self.d, 1 / self.d)
        if self.rest is not None:
            if self.d < 2:
                raise InputError(f"with a rest, {self.name} needs d of at least 2, got {self.d}")
            self.masses[0], self.masses[1:] = 1 - self.rest, self.rest / (self.d - 1)

    @classmethod
    def known_margin(cls, d: int, options: Mapping[str, Any]) -> float:
        # That of the halfspace with equal weights, and the target's signs.
        return 1 / math.sqrt(d)


@dataclass(eq=False)
class LongServedio(Discrete):
    """Long and Servedio's four points, on which random noise misleads every convex potential.

    They are (1, 0), (m, -m) twice and (m, 5m), for the `margin` m, with the target as first axis.
    Each is joined by its negative, so that both labels occur; that changes no loss of y w·x.
    """

    name = "long-servedio"
    min_d = 2

    margin: Positive = _USUAL_MARGIN

    def __post_init__(self) -> None:
        super().__post_init__()
        m = self.margin
        self._mirror([[1, 0], [m, -m], [m, 5 * m]], [1, 2, 1])

    @classmethod
    def known_margin(cls, d: int, options: Mapping[str, Any]) -> float:
        margin = options.get("margin", _USUAL_MARGIN)
        return margin / max(1, math.hypot(margin, 5 * margin))


@dataclass(eq=False)
class Lopsided(Discrete):
    """One long point and one short one, on which a loss that grows with length is misled.

    For the `margin` m, with the target as first axis, they are the unit vector (m, √(1 - m²)) and,
    three times as often, (m, -m). Each is joined by its negative.
    """

    name = "lopsided"
    min_d = 2

    margin: Annotated[float, Between("(", 0, 0.5, "]")] = _USUAL_MARGIN

    def __post_init__(self) -> None:
        super().__post_init__()
        m = self.margin
        self._mirror([[m, math.sqrt(1 - m**2)], [m, -m]], [1, 3])

    @classmethod
    def known_margin(cls, d: int, options: Mapping[str, Any]) -> float:
        return options.get("margin", _USUAL_MARGIN)
