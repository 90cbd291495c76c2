"""The compiled descent of `sigmoid_path`.

The loops are spelt out because numba compiles them faster.

No fastmath: with it the rounding depends on which kernels numba compiled earlier, and then so do
the rows.
"""

import math

import numpy as np
from numba import njit

from suite.arrays import Floats

# A round reads only the rows within this many widths of its first boundary.
_REACH = 2.0
_ROUNDS = 4
_STEPS = 12
# Each leap moves the margins by a third of the width.
_LEAPS = 16
# A step that saves less than this share of one error ends the stage.
_SMALL_GAIN = 0.02
# A band that weighs less than this many rows has nothing more to say.
_LEAST_MASS = 0.5
_LEAST_CURVATURE = 1e-13


@njit("f8(f8[::1], f8[::1], f8[::1], f8, f8)", cache=True, error_model="numpy")
def _loss(margins: Floats, change: Floats, weights: Floats, step: float, width: float) -> float:
    """The loss after a step, less a constant. The sigmoid is the integral of (35/32)(1 - u²)³."""
    terms, scale = np.empty(len(margins)), 1 / width
    for i in range(len(margins)):
        u = min(max((margins[i] + step * change[i]) * scale, -1.0), 1.0)
        square = u * u
        terms[i] = u * (35 + square * (-35 + square * (21 - 5 * square)))
    return -np.dot(weights, terms) / 32


@njit("f8(f8[:, ::1], f8[::1], f8[::1], f8[::1], f8, f8[:, ::1])", cache=True, error_model="numpy")
def _curvature(
    A: Floats, weights: Floats, margins: Floats, w: Floats, width: float, out: Floats
) -> float:
    """Write a sharp boundary's Hessian, up to a factor, and return the weight in the band."""
    n, d = A.shape
    tangent = np.empty((n, d))
    count, mass = 0, 0.0
    for i in range(n):
        room = 1 - (margins[i] / width) ** 2
        if room > 0:
            root = room * math.sqrt(room * weights[i])
            for j in range(d):
                tangent[count, j] = root * (A[i, j] - margins[i] * w[j])
            mass += root * root
            count += 1
    if count:
        gram = np.dot(tangent[:count].T, tangent[:count])
        for j in range(d):
            for k in range(d):
                out[j, k] = gram[j, k] / mass + w[j] * w[k]
            # The sphere's own curvature, which is what holds back the directions that the band says
            # little about.
            out[j, j] += width * width / 8 + _LEAST_CURVATURE
    return mass


@njit("f8[:, ::1](f8[:, ::1])", cache=True, error_model="numpy")
def _factor(H: Floats) -> Floats:
    """Cholesky's lower triangle, in place. numba's compiles slowly, and raises on round-off."""
    for j in range(len(H)):
        for k in range(j + 1):
            total = H[j, k] - np.dot(H[j, :k], H[k, :k])
            H[j, k] = total / H[k, k] if k < j else math.sqrt(max(total, _LEAST_CURVATURE))
    return H


@njit("f8[::1](f8[:, ::1], f8[::1])", cache=True, error_model="numpy")
def _solve(factor: Floats, b: Floats) -> Floats:
    x = b.copy()
    for j in range(len(x)):
        x[j] = (x[j] - np.dot(factor[j, :j], x[:j])) / factor[j, j]
    for j in range(len(x) - 1, -1, -1):
        x[j] /= factor[j, j]
        for i in range(j):
            x[i] -= factor[j, i] * x[j]
    return x


@njit(
    "b1(f8[:, ::1], f8[::1], f8[::1], f8[::1], f8, f8[:, ::1], f8)", cache=True, error_model="numpy"
)
def _round(
    A: Floats,
    weights: Floats,
    margins: Floats,
    w: Floats,
    width: float,
    factor: Floats,
    mass: float,
) -> bool:
    """Preconditioned conjugate gradients on the sphere, in place.

    False if it left the rows that it was given.
    """
    n, d = A.shape
    first = margins.copy()
    pull, direction, before = np.empty(n), np.zeros(d), np.zeros(d)
    last, step = math.inf, width * width / mass
    loss = _loss(margins, margins, weights, 0.0, width)
    for _ in range(_STEPS):
        for i in range(n):
            pull[i] = weights[i] * max(1 - (margins[i] / width) ** 2, 0.0) ** 3 * (35 / 32 / width)
        downhill = np.dot(pull, A)
        outward = np.dot(downhill, w)
        for j in range(d):
            downhill[j] -= outward * w[j]
        scaled = _solve(factor, downhill)
        size = np.dot(scaled, downhill)
        memory = max(size - np.dot(scaled, before), 0.0) / last
        if size + memory * np.dot(direction, downhill) <= 0:
            memory = 0.0
        outward = np.dot(scaled, w) + memory * np.dot(direction, w)
        for j in range(d):
            direction[j] = scaled[j] + memory * direction[j] - outward * w[j]
        before, last = downhill, size
        slope, length = np.dot(direction, downhill), np.dot(direction, direction)
        change = np.dot(A, direction)
        spread = math.sqrt(np.dot(change, change) / n)
        if slope * width <= 1e-9 * spread or spread == 0:
            return True

        # One parabola through the loss, then halving until the loss falls.
        longest = width / (2 * spread)
        step = min(step, longest)
        bend = (
            _loss(margins, change, weights, step, width * math.sqrt(1 + step * step * length))
            - loss
            + slope * step
        )
        step = min(slope * step * step / (2 * bend) if bend > 0 else longest, longest)
        norm = gain = 0.0
        for _ in range(8):
            norm = math.sqrt(1 + step * step * length)
            gain = loss - _loss(margins, change, weights, step, width * norm)
            if gain > 0:
                break
            step /= 2
        if gain <= 0:
            return True

        loss -= gain
        for j in range(d):
            w[j] = (w[j] + step * direction[j]) / norm
        moved = 0.0
        for i in range(n):
            margins[i] = (margins[i] + step * change[i]) / norm
            moved += (margins[i] - first[i]) ** 2
        if moved > n * (width * (_REACH - 1) / 2) ** 2:
            return False
        if gain < _SMALL_GAIN:
            break
    return True


@njit("void(f8[:, ::1], f8[::1], f8[::1], f8[::1], f8)", cache=True, error_model="numpy")
def _look_ahead(A: Floats, weights: Floats, start: Floats, w: Floats, width: float) -> None:
    """Move w to the best of several points further along the way that it has come, in place.

    Uneven noise holds a wide stage off to one side, by more than the next can see across shallow
    local minima.
    """
    n, d = A.shape
    direction, overlap = np.empty(d), np.dot(start, w)
    for j in range(d):
        direction[j] = overlap * w[j] - start[j]
    length = np.dot(direction, direction)
    margins, change, kept = np.dot(A, w), np.dot(A, direction), np.empty(n)
    spread = math.sqrt(np.dot(change, change) / n)
    if spread < 1e-6 * width:
        return
    leap = width / (3 * spread)
    widest = width * math.sqrt(1 + (_LEAPS * leap) ** 2 * length)
    m = 0
    for i in range(n):
        first, last = margins[i], margins[i] + _LEAPS * leap * change[i]
        if min(first, last) < widest and max(first, last) > -widest:
            margins[m], change[m], kept[m] = first, change[i], weights[i]
            m += 1
    least, best = math.inf, 0.0
    for k in range(_LEAPS + 1):
        loss = _loss(
            margins[:m],
            change[:m],
            kept[:m],
            k * leap,
            width * math.sqrt(1 + (k * leap) ** 2 * length),
        )
        if loss < least:
            least, best = loss, k * leap
    for j in range(d):
        w[j] = (w[j] + best * direction[j]) / math.sqrt(1 + best * best * length)


@njit("i8(f8[:, ::1], f8[::1], f8[::1], f8, f8[:, ::1])", cache=True, error_model="numpy")
def descend(A: Floats, first_weights: Floats, start: Floats, width: float, path: Floats) -> int:
    """Write each stage's unit vector to a row of `path`, and return the number of stages."""
    n, d = A.shape
    w, fading = start.copy(), first_weights.copy()
    near, weights, margins = np.empty((n, d)), np.empty(n), np.empty(n)
    hessian = np.empty((d, d))
    for stage in range(len(path)):
        if stage:
            _look_ahead(A, fading, start, w, width)
        for attempt in range(_ROUNDS):
            every = np.dot(A, w)
            m = 0
            for i in range(n):
                if abs(every[i]) < _REACH * width:
                    for j in range(d):
                        near[m, j] = A[i, j]
                    weights[m], margins[m] = fading[i], every[i]
                    m += 1
            mass = _curvature(near[:m], weights[:m], margins[:m], w, width, hessian)
            if mass < _LEAST_MASS:
                if attempt == 0:
                    return stage
                break
            if _round(near[:m], weights[:m], margins[:m], w, width, _factor(hessian), mass):
                break
        for j in range(d):
            path[stage, j] = w[j]
        for i in range(n):
            fading[i] = math.sqrt(fading[i])
        width /= 2
    return len(path)
