"""Whether a learning curve has a floor above its target. One that is only slow has none."""

from collections.abc import Sequence

import numpy as np

from suite.analysis.intervals import Estimate, summarise
from suite.arrays import Floats
from suite.results.terms import Statistic

# The curve is read at the cap, and at the cap over this and over its square.
STALL_SPAN = 8
# Where no fall can be told from chance, one as slow as n to this power is still allowed for.
_SLOWEST_POWER = -0.1
_FASTEST_POWER = -0.5
# A stall is a strong statement, so its limits are one-sided at 99.5%.
_TAIL = 0.005


def has_floor(losses: Sequence[Floats], ratio: float, epsilon: float, delta: float) -> bool:
    """From the trials' losses at two or three sizes, each `ratio` times the one before.

    A curve floor + c n^-p falls in each step by a fixed share of the step before, so its last
    steps give what is still to come. The floor's lower limit has to be above epsilon.
    """
    *earlier, before, last = (_typical(values, delta) for values in losses)
    fall = before - last
    share = np.full(len(fall), ratio**_SLOWEST_POWER)
    if Estimate(fall).span(_TAIL)[0] > 0:
        if not earlier:
            return False
        # A fall that is certain has to be seen to slow down.
        share = np.clip(
            fall / np.maximum(earlier[0] - before, 1e-300), ratio**_FASTEST_POWER, 1 - 1e-9
        )
    floor = last - np.maximum(fall, 0) * share / (1 - share)
    return Estimate(floor).span(_TAIL)[0] > epsilon


def _typical(losses: Floats, delta: float) -> Floats:
    """The mean loss, with none counted above the 1 - delta quantile. It is far steadier."""
    return summarise(np.minimum(losses, np.quantile(losses, 1 - delta)), Statistic.MEAN).samples
