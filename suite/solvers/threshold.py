"""The threshold with the fewest errors."""

import numpy as np

from suite.arrays import Floats, Signs


def best_threshold(scores: Floats, y: Signs) -> float:
    """A t for which "+1 exactly when score > t" errs least, halfway between scores if it can be."""
    order = np.argsort(scores)
    ordered = scores[order]
    # Errors when the first k rows are called -1, less the errors when none is.
    errors = np.concatenate([[0], np.cumsum(y[order])]).astype(float)
    errors[1:-1][ordered[1:] == ordered[:-1]] = np.inf
    k = int(np.argmin(errors))
    if k == 0:
        return float(ordered[0] - max(1.0, abs(ordered[0])))
    if k == len(scores):
        return float(ordered[-1] + max(1.0, abs(ordered[-1])))
    return float((ordered[k - 1] + ordered[k]) / 2)
