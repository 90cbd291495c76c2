"""Distributions for Boolean targets."""

import itertools
import math
from functools import lru_cache

import numpy as np

from suite.arrays import Array
from suite.errors import InputError, require_memory
from suite.problems.boolean.concepts import Concept, disjunction
from suite.problems.finite import LabelledPoints


def uniform(target: Concept, n: int) -> LabelledPoints:
    """All 2ⁿ points, equally likely."""
    require_memory(2**n * n, f"the cube of {n} variables")
    points = (np.arange(2**n)[:, None] >> np.arange(n) & 1).astype(bool)
    return LabelledPoints(points, np.full(2**n, 0.5**n), target(points))


def neighbourhood(target: Concept, centre: Array, radius: int, rare: float) -> LabelledPoints:
    """The points within `radius` flips share the mass `rare`, and the centre has the rest.

    With `rare` a small multiple of epsilon, a learner has to see a fixed share of them, which takes
    about their number over epsilon. This is the distribution behind the lower bound on PAC
    learning.
    """
    if not 0 < rare <= 1:
        raise InputError(f"the neighbours' mass must be above 0 and at most 1, got {rare}")
    points = _flips(len(centre), radius) ^ centre
    masses = np.append(1 - rare, np.full(len(points) - 1, rare / (len(points) - 1)))
    return LabelledPoints(points, masses, target(points))


def lone_witnesses(n: int, r: int, rare: float, rng: np.random.Generator) -> LabelledPoints:
    """A disjunction of r variables.

    Its positive points, of mass `rare`, each have one relevant bit and no other.

    The negative points are n random settings of the irrelevant bits.
    """
    relevant = rng.permutation(n)[:r]
    negatives = rng.random((n, n)) < 0.5
    negatives[:, relevant] = False
    points = np.vstack([np.eye(n, dtype=bool)[relevant], negatives])
    masses = np.append(np.full(r, rare / r), np.full(n, (1 - rare) / n))
    return LabelledPoints(points, masses, disjunction(relevant.tolist())(points))


def colouring(n: int, degree: float, rng: np.random.Generator) -> LabelledPoints:
    """Pitt and Valiant's reduction: three terms fit these points only by colouring a graph.

    A vertex is a positive point with one 0, and an edge a negative point with two. The graph is
    random, of this mean degree, among those that a hidden colouring leaves proper.
    """
    colours = rng.permutation(n) % 3
    allowed = np.argwhere(colours[:, None] < colours)
    edges = rng.permutation(allowed)[: round(degree * n / 2)]
    vertices = ~np.eye(n, dtype=bool)
    points = np.vstack([vertices, vertices[edges[:, 0]] & vertices[edges[:, 1]]])
    terms = [
        tuple((j, True) for j in np.flatnonzero(colours != colour).tolist()) for colour in range(3)
    ]
    target = Concept([(term, True) for term in terms], default=False)
    return LabelledPoints(points, np.full(len(points), 1 / len(points)), target(points))


def require_neighbourhood(n: int, radius: int) -> int:
    """The number of points within `radius` flips, refused if a rule for each would not fit."""
    count = sum(math.comb(n, size) for size in range(radius + 1))
    require_memory(count * max(n // 8, 32), f"a neighbourhood of {count:,} points")
    return count


@lru_cache(maxsize=2)
def _flips(n: int, radius: int) -> Array:
    """Every row of n bits with at most `radius` ones, starting with none."""
    flips = np.zeros((require_neighbourhood(n, radius), n), dtype=bool)
    subsets = (
        subset for size in range(radius + 1) for subset in itertools.combinations(range(n), size)
    )
    for row, subset in zip(flips, subsets, strict=True):
        row[list(subset)] = True
    return flips
