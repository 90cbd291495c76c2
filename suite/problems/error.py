"""The true error of a hypothesis: by closed form, quadrature, a finite sum or Monte Carlo."""

import math
from collections.abc import Callable
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from suite.arrays import Array, Floats, angle, unit
from suite.problems.marginals.base import CHUNK_NUMBERS
from suite.problems.marginals.discrete import Discrete
from suite.problems.marginals.spherical import Spherical
from suite.problems.noises.base import Noise, PlanarNoise
from suite.problems.targets import Frame

# Masses in (-1/2, 1/2): midpoints in the first coordinate, a Kronecker sequence in the others.
_NODES = (np.arange(8192) + 0.5) * np.array(
    [[1 / 8192], [0.7548776662466927], [0.5698402909980532]]
) % 1 - 0.5
_FIRST_CHUNK = 4096


class Method(StrEnum):
    """How an error was found."""

    CLOSED_FORM = "closed form"
    QUADRATURE = "quadrature"
    FINITE_SUM = "finite sum"
    MONTE_CARLO = "monte carlo"


class Gap(NamedTuple):
    """How far a hypothesis is from the target, and how that was found."""

    excess_error: float
    disagreement: float
    method: Method


def halfspace_gap(w: Floats, offset: float, noise: Noise) -> Gap | None:
    """The gap of sign(w·x + offset) for a unit w, or None where it cannot be computed."""
    marginal, frame = noise.marginal, noise.frame
    if not (isinstance(marginal, Spherical) and isinstance(noise, PlanarNoise) and noise.planar):
        return None
    theta = angle(w, frame.target)
    homogeneous = offset == 0 and frame.offset == 0
    if homogeneous and (excess := noise.excess_error(w, theta)) is not None:
        return Gap(excess, theta / math.pi, Method.CLOSED_FORM)
    if not marginal.smooth:
        return None
    mass, weight = _disagreement_region(w, offset, marginal, noise)
    if homogeneous:
        mass = theta / math.pi
    return Gap(mass * weight, mass, Method.QUADRATURE)


def _disagreement_region(
    w: Floats, offset: float, marginal: Spherical, noise: PlanarNoise
) -> tuple[float, float]:
    """The mass on which the two halfspaces differ, and the mean of 1 - 2 P(flip) there.

    Coordinate a runs along the bisector of the two normals and b across it, so at each b the
    boundaries cut out an interval of a, of known mass. The nodes fill only those intervals, however
    thin the region is.
    """
    frame = noise.frame
    opposed = w @ frame.target < 0
    if opposed:
        w, offset = -w, -offset
    half = angle(w, frame.target) / 2
    sine, cosine = math.sin(half), math.cos(half)
    first = unit(w + frame.target)
    second = unit(w - frame.target) if half else np.zeros_like(w)
    side_a, side_b = frame.side @ first, frame.side @ second
    side_c = math.sqrt(max(0.0, float(frame.side @ frame.side - side_a**2 - side_b**2)))

    b = marginal.position(_NODES[0])
    ends = marginal.mass(np.stack([b * sine - frame.offset, -b * sine - offset]) / cosine, 1, b * b)
    start, width = ends.min(axis=0), np.abs(ends[0] - ends[1])
    if opposed:  # The region is the complement: from the interval's end, round through both tails.
        start, width = start + width, 1 - width
    if not width.any():
        return 0.0, 0.0
    level = start + width * (_NODES[1] + 0.5)
    a = marginal.position(np.clip(level - (level > 0.5), -0.5 + 1e-16, 0.5 - 1e-16), 1, b * b)
    c = marginal.position(_NODES[2], 2, a * a + b * b)
    flips = noise.flip_in_plane(
        a * cosine - b * sine + frame.offset, a * side_a + b * side_b + c * side_c
    )
    return float(width.mean()), float((width * (1 - 2 * flips)).sum() / width.sum())


def summed_gap(is_positive: Callable[[Floats], Array], marginal: Discrete, noise: Noise) -> Gap:
    """The gap of any hypothesis on a marginal with few points."""
    X = marginal.points
    masses = marginal.masses * (is_positive(X) != (noise.frame.along(X) > 0))
    return Gap(float(masses @ (1 - 2 * noise.flips_at(X))), float(masses.sum()), Method.FINITE_SUM)


def sampled_gap(is_positive: Callable[[Floats], Array], noise: Noise, epsilon: float) -> Gap:
    """The gap of any hypothesis, with known flip probabilities in place of sampled labels.

    The standard error is under epsilon/10, or under 1% of a figure that is more than 10 epsilon.
    """
    rng = noise.streams("test points")
    largest = CHUNK_NUMBERS // noise.marginal.d + 1
    count, wrong, total, squares = 0, 0, 0.0, 0.0
    needed = float(_FIRST_CHUNK)
    while count < needed:
        X = noise.marginal.sample(
            min(max(int(min(needed - count, count)), _FIRST_CHUNK), largest), rng
        )
        differing = X[is_positive(X) != (noise.frame.along(X) > 0)]
        count += len(X)
        if len(differing):
            weights = 1 - 2 * noise.flips_at(differing)
            wrong += len(differing)
            total += float(weights.sum())
            squares += float(weights @ weights)
        mean = (wrong if noise.adversarial else total) / count
        second = (wrong if noise.adversarial else squares) / count
        # The three phantom points keep a short run of agreements from passing for certainty.
        needed = (second - mean**2 + 3 / count) / max(epsilon / 10, mean / 100) ** 2
    return Gap(total / count, wrong / count, Method.MONTE_CARLO)


def sampled_error(is_positive: Callable[[Floats], Array], noise: Noise, epsilon: float) -> float:
    """The error of any hypothesis, to the precision of `sampled_gap`.

    Against an adversary the excess error can be negative, and nearly cancel opt. Their sum is
    then far less certain than either, unless both are exact.
    """
    rng = noise.streams("error points")
    size = min(4 * _FIRST_CHUNK, CHUNK_NUMBERS // noise.marginal.d + 1)
    count, total = 0, 0.0
    while (
        not count
        or (total * (1 - total / count) + 3) / count**2
        > max(epsilon / 10, total / count / 100) ** 2
    ):
        X = noise.marginal.sample(size, rng)
        flips = noise.flips_at(X)
        total += float(
            np.where(is_positive(X) == (noise.frame.along(X) > 0), flips, 1 - flips).sum()
        )
        count += size
    return total / count


def estimated_opt(noise: Noise, standard_error: float) -> float:
    """The mean flip probability."""
    marginal = noise.marginal
    if isinstance(marginal, Discrete):
        return float(marginal.masses @ noise.flips_at(marginal.points))
    smooth = isinstance(marginal, Spherical) and marginal.smooth
    if smooth and isinstance(noise, PlanarNoise) and noise.planar:
        along, across = _lattice(type(marginal), marginal.d)
        # On a line there is no side.
        across = across * np.linalg.norm(noise.frame.side)
        return float(np.mean(noise.flip_in_plane(along + noise.frame.offset, across)))
    rng = noise.streams("opt")
    size = min(4 * _FIRST_CHUNK, CHUNK_NUMBERS // noise.marginal.d + 1)
    count, total, squares = 0, 0.0, 0.0
    while not count or (squares / count - (total / count) ** 2) / count > standard_error**2:
        flips = noise.flips_at(noise.marginal.sample(size, rng))
        count += size
        total += float(flips.sum())
        squares += float(flips @ flips)
    return total / count


@lru_cache(16)
def _lattice(kind: type[Spherical], d: int) -> tuple[Floats, Floats]:
    """A Fibonacci lattice in the plane. It gives a mean to about four decimal places."""
    size, step, marginal = 46_368, 28_657, kind(Frame(np.zeros(d), np.zeros(d)))
    index = np.arange(size)
    along = marginal.position((index + 0.5) / size - 0.5)
    return along, marginal.position((index * step % size + 0.5) / size - 0.5, 1, along**2)
