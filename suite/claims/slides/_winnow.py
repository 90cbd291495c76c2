"""What the claims about streams labelled by a disjunction share."""

import math
from typing import Any

from suite.claims import Axis, Cell, make_problem

RELEVANT = Axis("r", "relevant variables $r$")


def stream_cell(learner: str, stream: str, trials: int, **parameters: Any) -> Cell:
    """The learner on the whole of a stream."""
    return Cell(learner, make_problem("disjunction-stream", stream=stream, **parameters), trials)


def winnow_bound(d: int, r: int) -> float:
    """Littlestone's bound on the mistakes, for r relevant bits among d."""
    return 2 + 3 * r * (1 + math.log2(d))
