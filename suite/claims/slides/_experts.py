"""What the claims about advice from experts share."""

from typing import Any

from suite.claims import Axis, Cell, Check, Formula, make_problem, runtime

EXPERTS = Axis("d", "experts $n$")
BEST = Axis("m", "planted $m$")
STREAMS = (
    "The random stream has one good expert, and the drifting one a new leader in each quarter. "
    "The adversarial one contradicts each prediction. Each plants a best expert with about $m$ "
    "mistakes, and the bound is computed from the actual number."
)


def streams(learner: str, trials: int, **sweep: Any) -> list[Cell]:
    """This sweep on each of the three streams."""
    base = Cell(learner, make_problem("experts", d=64, m=16), trials, settings={"beta": 0.5})
    kinds = ("random", "drifting", "adversarial")
    return [cell for kind in kinds for cell in base.but(stream=kind, label=kind).sweep(**sweep)]


def linear_time(learner: str) -> Check:
    """A round takes time in proportion to the number of experts."""
    cells = Cell(learner, make_problem("experts"), trials=1, n=20_000).sweep(d=[64, 128, 256, 512])
    return runtime(cells, EXPERTS, Formula("$n$", lambda d: d))
