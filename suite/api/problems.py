"""Problems as the commands' options describe them, and samples of one."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from suite.arrays import Array, Floats
from suite.errors import InputError
from suite.loading.catalog import PROBLEMS, reference
from suite.measure.trial import Trial
from suite.problems.base import DEFAULT_PROBLEM, Problem, make_problem
from suite.problems.files import needs_nu, read_problem
from suite.problems.halfspace import Halfspace
from suite.results.cell import Cell

# The kinds of noise that `attack` takes, each of which elsewhere stands for one of its kind.
USUAL_NOISES = {
    "massart": "massart-quadrant",
    "adversarial": "adversarial-wedge",
    "malicious": "malicious-spike",
}


def chosen_problem(
    problem: Any = None, options: dict[str, Any] | None = None, **usual: Any
) -> Problem:
    """The problem that --problem names, with the --with options and any of `usual`."""
    problem, options = with_table_read(problem, options or {})
    given = {name: value for name, value in usual.items() if value is not None}
    if twice := given.keys() & options.keys():
        raise InputError(f"{min(twice)} is given twice, once as an option of the problem")
    given |= options
    if isinstance(given.get("noise"), str):
        given["noise"] = USUAL_NOISES.get(given["noise"], given["noise"])
    if isinstance(problem, Problem):
        return problem.but(**given)
    if isinstance(problem, str | Path) and str(problem).endswith(".json"):
        return read_problem(Path(problem), given.get("marginal")).but(**given)
    if "problem" in given:
        raise InputError("name the problem with --problem, not with --with")
    if problem in (None, DEFAULT_PROBLEM) and "d" not in given:
        raise InputError("give the dimension d, or name a problem")
    made = make_problem(reference(problem or DEFAULT_PROBLEM), **given)
    if "nu" not in given and needs_nu(made):
        raise InputError(f"the noise {made['noise']} needs its rate, nu")
    return made


def with_table_read(problem: Any, options: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """A table becomes the problem `table` and its parameters. Anything else stays as it is."""
    if not _is_table(problem):
        return problem, options
    # This brings in much of scikit-learn, which no other problem need wait for.
    from suite.api.cross_validation import table_parameters

    return "table", table_parameters(problem, options)


def _is_table(problem: Any) -> bool:
    """A data frame, an array, a sparse matrix, or any file but code and a problem's JSON."""
    if not isinstance(problem, str | Path):
        return isinstance(problem, pd.DataFrame | np.ndarray) or hasattr(problem, "tocsr")
    path = Path(problem)
    if problem in PROBLEMS.entries or path.suffix in (".json", ".py"):
        return False
    return path.is_file() or (bool(path.suffix) and ":" not in str(path))


def make_halfspace(
    n: int,
    d: int,
    marginal: Any = "gaussian",
    noise: Any = "none",
    nu: float | None = None,
    seed: int = 0,
    **options: Any,
) -> tuple[Floats, Array, Floats]:
    """Draw the sample that the first trial of `trial` gets with the same arguments.

    A smaller `n` gives the start of the same sample. `options` are further parameters of the
    problem, such as `sparsity=5`, `offset=0.5` or `kappa=1`.

    Returns:
        The points, their noisy labels (-1 or +1), and the unit normal of the true halfspace. The
        clean label is the sign of `X @ target + offset`.

    >>> X, y, target = make_halfspace(10_000, 5, noise="rcn", nu=0.2)
    >>> round(float(np.mean(y != np.sign(X @ target))), 1)
    0.2
    """
    if options.get("target") == "disc":
        raise InputError("a disc is no halfspace, so it has no normal to return")
    problem = chosen_problem(Halfspace.name, options, d=d, marginal=marginal, noise=noise, nu=nu)
    cell = Cell("", problem, trials=1, n=n)
    instance = Trial(cell, n, int(seed), 0).instance()
    X, y = instance.oracle().examples(cell.n)
    return X, y.astype(np.int64), instance.frame.target
