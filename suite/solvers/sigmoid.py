"""Local minimisers of a sigmoid loss over unit vectors, as its width is halved again and again.

The loops are spelt out because numba compiles them faster. The rows come transposed, as `columns`,
so that every loop runs along the long side of the table, where it can be vectorised. What has an
entry for each row is in single precision, so margins below 1e-7 are lost in round-off.

No fastmath: with it the rounding depends on which kernels numba compiled earlier, and then so do
the rows.
"""

import math

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import float32 as single

from suite.arrays import Array, Floats
from suite.solvers.kernels import kernel

# The last width is then 2e-10 of the first.
_MOST_STAGES = 33


def sigmoid_path(
    A: Array, start: Floats, width: float, weights: Array, counted: Array | None = None
) -> tuple[Floats, Array]:
    """One unit vector for each stage, each found from the one before, and its count of errors.

    No row of A may be longer than 1, and no weight above 2. Errors are counted on all rows, or
    on the `counted`. A is copied unless it is float32, stored by columns.

    Stage 0 lowers the weighted sum over the rows a of S(-a·w/width), where S rises smoothly from 0
    at -1 to 1 at +1. Each later stage halves the width and takes the square root of the weights, so
    the sum tends to the count of errors. The path ends when the band |a·w| < width is all but
    empty.

    >>> A = np.array([[0.6, 0.8], [0.6, -0.8]])
    >>> abs(sigmoid_path(A, np.array([0.8, 0.6]), 2.0, np.ones(2))[0][-1].round(1))
    array([1., 0.])
    """
    columns, weights = np.ascontiguousarray(A.T, single), weights.astype(single)
    counted = np.ones(len(A), dtype=bool) if counted is None else counted
    path, errors = np.empty((_MOST_STAGES, len(start))), np.empty(_MOST_STAGES, dtype=int)
    # numpy asks for large pages, and numba does not.
    room = np.empty(int(_MOST_COPIED * len(A)) * len(start), single)
    stages = descend(columns, weights, counted, start, width, room, path, errors)
    return path[:stages], errors[:stages]


# A round reads only the rows within this many widths of its first boundary.
_REACH = 2.0
# They are copied together, if they are at most this share of the rows.
_MOST_COPIED = 0.6
_ROUNDS = 4
_STEPS = 12
# Each leap moves the margins by a third of the width.
_LEAPS = 16
# A step that saves less than this share of one error ends the stage.
_SMALL_GAIN = 0.02
# A band that weighs less than this many rows has nothing more to say.
_LEAST_MASS = 0.5


@kernel("f8(f4[::1], f4[::1], f4[::1], f4, f4)", error_model="numpy")
def _loss(margins: Array, change: Array, weights: Array, step: float, width: float) -> float:
    """The loss after a step, less a constant. The sigmoid is the integral of (35/32)(1 - u²)³."""
    total, one, scale = np.int64(0), single(1), single(1 / width)
    for i in range(len(margins)):
        u = min(max((margins[i] + step * change[i]) * scale, -one), one)
        square = u * u
        rise = single(35) + square * (square * (single(21) - single(5) * square) - single(35))
        # A sum of whole numbers is exact in any order, and so can be vectorised.
        total += np.int32(weights[i] * u * rise * single(2**25))
    return -float(total) / 2**30


@kernel("f4[::1](f4[::1], f4)", error_model="numpy")
def _bump(margins: Array, width: float) -> Array:
    rest = np.maximum(single(1) - np.square(margins * single(1 / width)), single(0))
    return rest * rest * rest


@kernel("f4[::1](f4[::1], u4[::1], f4[::1])")
def _take(values: Array, rows: Array, out: Array) -> Array:
    """The values at these rows, written to the start of `out`."""
    for i in range(len(rows)):
        out[i] = values[rows[i]]
    return out[: len(rows)]


@kernel("u4[::1](f4[::1], f4[::1], f4)")
def _within(distances: Array, weights: Array, limit: float) -> Array:
    """The rows of some weight with |distance| < limit, found 32 at a time as a word's bits."""
    rows, count, one = np.empty(len(distances), np.uint32), 0, np.uint32(1)
    for first in range(0, len(distances), 32):
        some, their_weights, word = distances[first : first + 32], weights[first:], np.uint32(0)
        for i in range(len(some)):
            inside = (abs(some[i]) < limit) & (their_weights[i] > 0)
            word = np.uint32(word | np.uint32(inside) << np.uint32(i))
        while word:
            rows[count] = first + trailing_zeros(word)  # type: ignore[call-arg]
            count, word = count + 1, np.uint32(word & (word - one))
    return rows[:count]


@kernel("b1(f4[:, ::1], f4[::1], f4[::1], f8[::1], f8, f8)", error_model="numpy")
def _round(
    columns: Array, weights: Array, margins: Array, w: Floats, width: float, mass: float
) -> bool:
    """Conjugate gradients on the sphere, in place. False if it left its rows."""
    d, n = columns.shape
    first, moves = margins.copy(), np.empty(n, single)
    direction, before = np.zeros(d), np.zeros(d)
    last, step = math.inf, d * width * width / mass
    loss = _loss(margins, margins, weights, 0.0, width)
    for _ in range(_STEPS):
        downhill = np.dot(columns, weights * _bump(margins, width)).astype(np.float64)
        outward = np.dot(downhill, w)
        for j in range(d):
            downhill[j] = (downhill[j] - outward * w[j]) * (35 / 32 / width)
        size = np.dot(downhill, downhill)
        memory = max(size - np.dot(downhill, before), 0.0) / last
        if size + memory * np.dot(direction, downhill) <= 0:
            memory = 0.0
        outward = np.dot(direction, w)
        for j in range(d):
            direction[j] = downhill[j] + memory * (direction[j] - outward * w[j])
        before, last = downhill, size
        slope, length = np.dot(direction, downhill), np.dot(direction, direction)
        change = np.dot(direction.astype(single), columns)
        spread = math.sqrt(np.dot(change, change) / n)
        if slope * width <= 1e-9 * spread or spread == 0:
            return True

        # One parabola through the loss, then halving until the loss falls.
        longest = width / (2 * spread)
        step = min(step, longest)
        stretched = width * math.sqrt(1 + step * step * length)
        bend = _loss(margins, change, weights, step, stretched) - loss + slope * step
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
        for i in range(n):
            margins[i] = (margins[i] + single(step) * change[i]) * single(1 / norm)
            moves[i] = margins[i] - first[i]
        if np.dot(moves, moves) > n * (width * (_REACH - 1) / 2) ** 2:
            return False
        if gain < _SMALL_GAIN:
            break
    return True


@kernel("void(f4[::1], f4[::1], f4[::1], f8[::1], f8[::1], f8)", error_model="numpy")
def _look_ahead(
    margins: Array, at_start: Array, weights: Array, start: Floats, w: Floats, width: float
) -> None:
    """Move w to the best of several points further along the way that it has come, in place.

    Uneven noise holds a wide stage off to one side, by more than the next can see across shallow
    local minima. `margins` are those of w, and move with it.
    """
    n, overlap = len(margins), np.dot(start, w)
    direction = overlap * w - start
    length = np.dot(direction, direction)
    change, nearest = np.empty(n, single), np.empty(n, single)
    for i in range(n):
        change[i] = single(overlap) * margins[i] - at_start[i]
    spread = math.sqrt(np.dot(change, change) / n)
    if spread < 1e-5 * math.sqrt(np.dot(at_start, at_start) / n) or spread == 0:
        return
    leap = width / (3 * spread)
    widest = width * math.sqrt(1 + (_LEAPS * leap) ** 2 * length)
    for i in range(n):
        first, last = margins[i], margins[i] + single(_LEAPS * leap) * change[i]
        nearest[i] = max(min(first, last), -max(first, last), single(0))
    rows = _within(nearest, weights, widest)
    near = [_take(one, rows, np.empty(len(rows), single)) for one in (margins, change, weights)]
    least, best = math.inf, 0.0
    for k in range(_LEAPS + 1):
        stretched = width * math.sqrt(1 + (k * leap) ** 2 * length)
        loss = _loss(near[0], near[1], near[2], k * leap, stretched)
        if loss < least:
            least, best = loss, k * leap
    if best:
        shrink = 1 / math.sqrt(1 + best * best * length)
        w[:] = (w + best * direction) * shrink
        for i in range(n):
            margins[i] = (margins[i] + single(best) * change[i]) * single(shrink)


@kernel(
    "i8(f4[:, ::1], f4[::1], b1[::1], f8[::1], f8, f4[::1], f8[:, ::1], i8[::1])",
    error_model="numpy",
)
def descend(
    columns: Array,
    fading: Array,
    counted: Array,
    start: Floats,
    width: float,
    room: Array,
    path: Floats,
    errors: Array,
) -> int:
    """Write each stage to a row of `path` and of `errors`, and return the number of stages."""
    d, n = columns.shape
    w, at_start = start.copy(), np.dot(start.astype(single), columns)
    every, for_weights, for_margins = at_start.copy(), np.empty(n, single), np.empty(n, single)
    for stage in range(len(path)):
        if stage:
            _look_ahead(every, at_start, fading, start, w, width)
        for attempt in range(_ROUNDS):
            rows = _within(every, fading, _REACH * width)
            near, weights, margins = columns, fading, every
            if d * len(rows) <= len(room):
                near = room[: d * len(rows)].reshape(d, len(rows))
                for j in range(d):
                    _take(columns[j], rows, near[j])
                weights, margins = _take(fading, rows, for_weights), _take(every, rows, for_margins)
            mass = np.dot(weights, _bump(margins, width))
            if mass < _LEAST_MASS:
                if stage and not attempt:
                    return stage
                break
            settled = _round(near, weights, margins, w, width, mass)
            np.dot(w.astype(single), columns, every)
            if settled:
                break
        path[stage], wrong = w, 0
        for i in range(n):
            wrong += counted[i] & (every[i] <= 0)
            fading[i] = math.sqrt(fading[i])
        errors[stage], width = wrong, width / 2
    return len(path)
