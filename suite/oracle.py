"""What a learner may ask for, and the count of what it asked."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from suite.arrays import Array, Floats, Signs


@dataclass(frozen=True)
class Band:
    """The points with low <= direction·x <= high, for a unit direction."""

    direction: Floats
    low: float
    high: float

    def __post_init__(self) -> None:
        if (
            not math.isclose(self.direction @ self.direction, 1, rel_tol=1e-9)
            or not self.low < self.high
        ):
            raise ValueError("a band needs a unit direction and low < high")

    @classmethod
    def around(cls, direction: Floats, width: float) -> "Band":
        """The points within `width` of the boundary of the halfspace with this normal."""
        return cls(direction, -width, width)

    def contains(self, X: Floats) -> Array:
        position = X @ self.direction
        return (position >= self.low) & (position <= self.high)


class Sample(NamedTuple):
    """Labelled points, and how many draws it took to get them."""

    X: Array
    y: Signs
    draws: int


Sampler = Callable[[int, Band | None], Sample]


class Batch:
    """Drawn points. Their labels cost one each, the first time they are asked for."""

    def __init__(self, X: Array, reveal: Callable[[Array | slice], Signs]) -> None:
        self.X = X
        self._reveal = reveal

    def __len__(self) -> int:
        return len(self.X)

    def labels(self, rows: Array | slice = slice(None)) -> Signs:
        """The labels, -1 or +1, of these rows."""
        return self._reveal(rows)


class Oracle:
    """A learner's only view of a problem. It counts `draws` and `labels` apart.

    >>> oracle = Oracle.over_rows(np.eye(3), np.array([1, -1, 1], dtype=np.int8))
    >>> oracle.draw(3).labels(np.array([1])), oracle.draws, oracle.labels
    (array([-1], dtype=int8), 3, 1)
    """

    def __init__(self, d: int, sampler: Sampler) -> None:
        self.d = d
        self._draws = 0
        self._labels = 0
        self.__sampler = sampler

    @property
    def draws(self) -> int:
        """The points taken so far, those discarded for lying outside a band included."""
        return self._draws

    @property
    def labels(self) -> int:
        """The labels asked for so far."""
        return self._labels

    @classmethod
    def over_rows(cls, X: Array, y: Signs) -> "Oracle":
        """An oracle over a fixed table.

        A batch is short when the table, or the band, has too few rows.

        Rows may serve again in a later batch. A request for fewer rows than there are takes evenly
        spaced ones, so a table sorted by label is as good as a shuffled one.
        """

        def sampler(n: int, band: Band | None) -> Sample:
            rows = np.arange(len(X)) if band is None else np.flatnonzero(band.contains(X))
            if len(rows) > n:
                rows = rows[np.arange(n) * len(rows) // n]
            return Sample(X[rows], y[rows], len(rows) if band is None else len(X))

        return cls(X.shape[1], sampler)

    def draw(self, n: int, band: Band | None = None) -> Batch:
        """Draw n points.

        With a band, every draw that falls outside it is discarded, and counted.
        """
        X, y, draws = self.__sampler(n, band)
        self._draws += draws
        asked = np.zeros(len(y), dtype=bool)

        def reveal(rows: Array | slice) -> Signs:
            before = np.count_nonzero(asked)
            asked[rows] = True
            self._labels += int(np.count_nonzero(asked) - before)
            return y[rows].copy()

        return Batch(X, reveal)

    def examples(self, n: int, band: Band | None = None) -> tuple[Array, Signs]:
        """Draw n points and ask for all their labels."""
        X, y, draws = self.__sampler(n, band)
        self._draws += draws
        self._labels += len(y)
        return X, y


class CrowdOracle(Oracle):
    """An oracle whose labels come from fallible labelers, any number of whom can be asked."""

    def __init__(self, d: int, sampler: Sampler, answers: Callable[[Floats, int], Array]) -> None:
        super().__init__(d, sampler)
        self.__answers = answers

    def ask(self, X: Floats, labelers: int) -> Array:
        """For each point, the sum of the labels that so many labelers give it. Each one counts."""
        self._labels += len(X) * labelers
        return self.__answers(X, labelers)
