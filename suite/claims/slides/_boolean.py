"""The trial on a Boolean problem, and Occam's bound."""

import math
from collections.abc import Callable, Iterable
from typing import Any

from suite.claims import Axis, Cell, Formula, make_problem

VARIABLES = Axis("d", "variables $n$")
HARD_DISTRIBUTION = (
    r"The distribution is rebuilt for each $\epsilon$ so that the bound bites: one random point "
    r"has mass $1-4\epsilon$, and the points within $k$ flips of it share the rest. Error is "
    "summed exactly."
)


def boolean_cell(learner: str, problem: str, k: int, d: int, trials: int, **more: Any) -> Cell:
    """A search for epsilon = 0.1 on a Boolean problem."""
    return Cell(learner, make_problem(problem, d=d, k=k), trials, epsilon=0.1, **more)


def over_variables(cell: Cell, sizes: Iterable[int]) -> list[Cell]:
    """The error concentrates as the neighbours multiply, so costly cells need fewer trials."""
    return [
        cell.but(
            d=n, trials=cell.trials if math.comb(n, cell["k"]) < 400 else max(cell.trials // 5, 40)
        )
        for n in sizes
    ]


def term_count(n: int, k: int) -> int:
    return sum(math.comb(n, j) * 2**j for j in range(k + 1))


def occam(log_size: Callable[[int], float], label: str = r"\ln|H|") -> Formula:
    """The sample at which any consistent hypothesis will do, given ln|H| for d variables."""
    return Formula(
        rf"$({label} + \ln(1/\delta))/\epsilon$",
        lambda d, epsilon, delta: (log_size(d) + math.log(1 / delta)) / epsilon,
    )


CUBIC = Formula(r"$n^3/\epsilon$", lambda d, epsilon: d**3 / epsilon)
# The time on a fixed sample: each clause is tried on it once.
CLAUSES = Formula("$n^3$", lambda d: d**3)
# A 3-CNF formula is a set of clauses.
CNF_OCCAM = occam(lambda n: term_count(n, 3) * math.log(2))
EPSILONS = ([0.1, 0.05, 0.025, 0.0125], [0.1, 0.05, 0.0125, 0.004, 0.001])
