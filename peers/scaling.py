"""How each learner's time and memory grow when n, or d, grows tenfold."""

import tracemalloc
from collections.abc import Iterator
from typing import Any

from peers.data import Examples, gaussian_examples
from peers.race import timed
from suite.catalog import LEARNERS

# Each learner's noise rate, and the factors by which its algorithm needs more time for 10 n and for
# 10 d.
LINEAR = {
    "averaging": (0.1, 10, 10),
    "perceptron": (0.1, 10, 10),
    "logistic": (0.1, 10, 100),
    "hinge": (0.1, 10, 100),
    "localization": (0.1, 10, 100),
    "robust": (0.1, 10, 100),
    "max-margin": (0.0, 10, 1000),
    "consistent-lp": (0.0, 10, 1000),
}
OTHERS = {"adaboost": (16, {"n_estimators": 100}), "l1-polynomial": (5, {"degree": 3})}
N = 20_000


def cost(name: str, n: int, d: int, nu: float, **settings: Any) -> tuple[float, float]:
    """Seconds, and the peak of allocated memory as a multiple of the data's size."""
    data = gaussian_examples(0, n, d, nu)

    def fit(data: Examples) -> None:
        LEARNERS.load(name)(**settings).fit(*data)

    fit(gaussian_examples(0, 100, 2))  # Loads its compiled code.
    tracemalloc.start()
    seconds, _ = timed(fit, data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / data[0].nbytes


def line(name: str, before: tuple[float, float], after: tuple[float, float], needed: int) -> str:
    return (
        f"  {name:<16} {before[0]:8.4f} s to {after[0]:8.3f} s = {after[0] / before[0]:6.1f}x "
        f"(its algorithm: {needed}x); memory {before[1]:.1f} to {after[1]:.1f} times the data"
    )


def report() -> Iterator[str]:
    yield f"From n = {N:,} to {10 * N:,}, d = 20 (AdaBoost 16, L1 regression 5)"
    for name, (nu, needed, _) in LINEAR.items():
        yield line(name, cost(name, N, 20, nu), cost(name, 10 * N, 20, nu), needed)
    for name, (d, settings) in OTHERS.items():
        yield line(
            name, cost(name, N, d, 0.1, **settings), cost(name, 10 * N, d, 0.1, **settings), 10
        )
    yield f"From d = 100 to 1,000, n = {N // 2:,}"
    for name, (nu, _, needed) in LINEAR.items():
        yield line(name, cost(name, N // 2, 100, nu), cost(name, N // 2, 1000, nu), needed)
