"""Array types and the few vector operations that every layer needs."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Signs = NDArray[np.int8]
Array = NDArray[Any]


def unit(vector: Floats) -> Floats:
    """The vector scaled to length 1."""
    return vector / math.sqrt(vector @ vector)


def signs(scores: Array) -> Signs:
    """+1 where the score is positive and -1 elsewhere, so a tie goes as in scikit-learn."""
    return (scores > 0).view(np.int8) * np.int8(2) - np.int8(1)


def angle(u: Floats, v: Floats) -> float:
    """The angle between unit vectors, by Kahan's formula: arccos(u·v) is 0 below 1e-8."""
    difference, total = u - v, u + v
    return 2 * math.atan2(math.sqrt(difference @ difference), math.sqrt(total @ total))


def lifted(X: Floats, centre: Floats | None) -> Floats:
    """The rows about this centre, with a column of ones for an intercept. None leaves them be."""
    return X if centre is None else np.column_stack([X - centre, np.ones(len(X))])
