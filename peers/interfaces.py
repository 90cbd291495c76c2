"""What users call around a fit: `predict`, the functions of `suite.api`, the commands and asv."""

import io
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from peers.data import examples, grid
from peers.learners import ROUNDS, stumps_by_lightgbm
from peers.race import Peer, Race
from suite import api
from suite.arrays import Floats, Signs
from suite.cli import main
from suite.learners import AdaBoost, Logistic

ROOT = Path(__file__).parents[1]
SHAPES = [(300, 2, 0.1, 1), (2000, 1000, 0.1, 1), (40_000, 60, 0.1, 1e3), (1_000_000, 8, 0.1, 1)]
_FITTED_ROWS, _TRIALS, _NU = 2000, 10, 0.1
Fitted = tuple[Floats, Signs, Any, Any]


def _predicting(name: str, ours: Callable[..., Any], peer: str, theirs: Callable[..., Any]) -> Race:
    """Both are fitted on the first rows, off the clock, and predict them all."""

    def fitted(*shape: Any) -> Fitted:
        X, y = examples(*shape)
        first = X[:_FITTED_ROWS], y[:_FITTED_ROWS]
        return X, y, ours(first), theirs(first)

    return Race(
        name,
        grid(*SHAPES, make=fitted),
        lambda given: given[2].predict(given[0]),
        [Peer(peer, [lambda given: given[3].predict(given[0])])],
        lambda given, predicted: float(np.mean(predicted != given[1])),
        # The two models are only alike.
        0.1,
    )


def _trials(n: int, d: int, seed: int) -> float:
    rows = api.trial("logistic", n=n, d=d, noise="rcn", nu=_NU, trials=_TRIALS, seed=seed, jobs=1)
    return float(rows["disagreement"].mean())


def _trials_by_script(n: int, d: int, seed: int) -> float:
    """It too knows that on a Gaussian the disagreement is the angle over pi."""
    rng, angles = np.random.default_rng(seed), []
    for _ in range(_TRIALS):
        X = rng.standard_normal((n, d))
        y = (X[:, 0] > 0) != (rng.random(n) < _NU)
        w = LogisticRegression(fit_intercept=False).fit(X, y).coef_[0]
        angles.append(np.arccos(w[0] / np.linalg.norm(w)))
    return float(np.mean(angles) / np.pi)


RACES = [
    _predicting(
        "predict",
        lambda data: Logistic().fit(*data),
        "scikit-learn",
        lambda data: LogisticRegression().fit(*data),
    ),
    _predicting(
        "predict-stumps",
        lambda data: AdaBoost(n_estimators=ROUNDS).fit(*data),
        "LightGBM",
        stumps_by_lightgbm,
    ),
    Race(
        "api.trial",
        {
            f"{n}x{d}": partial(lambda *given: given, n, d)
            for n, d in [(300, 2), (5000, 20), (4000, 1000), (1_000_000, 4)]
        },
        lambda given: _trials(*given),
        [Peer("a script on scikit-learn", [lambda given: _trials_by_script(*given)])],
        lambda given, error: float(np.log(error)),
        # In the plane, four standard deviations of the difference between two means of ten.
        1.4,
    ),
]

_NOISY = "--noise rcn --nu 0.2"
_TWO = "--learner averaging --learner logistic"
COMMANDS = [
    f"trial --learner logistic -d 2 -n 300 {_NOISY}",
    f"trial --learner logistic -d 1000 -n 10000 {_NOISY}",
    f"measure --learner logistic -d 2 --epsilon 0.05 {_NOISY}",
    f"measure --learner logistic -d 50 --epsilon 0.02 {_NOISY}",
    f"sweep {_TWO} -d 2,4 --epsilon 0.05 {_NOISY}",
    f"sweep {_TWO} -d 4,8,16,32 --epsilon 0.08,0.04,0.02 --noise rcn --nu 0.1,0.2",
    f"picture {_TWO} {_NOISY}",
    "attack --learner averaging -d 5 -n 2000 --noise massart --nu 0.2",
    "compare 300x2.csv --label y",
    "compare 20000x50.csv --label y",
    "run averaging-rcn",
]


def timings(seed: int) -> Iterator[str]:
    """Wall-clock seconds on every core. Each call has an empty folder and an empty cache."""
    yield f"{'shell':>7} {'Python':>7}  (Python: the same call, once everything is imported)"
    for command in COMMANDS:
        words = [*command.split(), "--seed", str(seed), "--json"]
        shell = _seconds(partial(_run, "suite", *words), seed)
        python = min(_seconds(partial(_quietly, words), seed) for _ in range(2))
        yield f"{shell:7.2f} {python:7.2f}  pacbench {command}"
    one_class = ["run", "--python=same", "--quick", "--dry-run", "-b", r"halfspaces\.Averaging\."]
    seconds = _seconds(partial(_run, "asv", *one_class, cwd=ROOT), seed)
    yield f"{seconds:7.2f} {'':7}  asv {' '.join(one_class)}"


def _run(module: str, *words: str, cwd: Path | None = None) -> None:
    subprocess.run([sys.executable, "-m", module, *words], cwd=cwd, check=True, capture_output=True)


def _quietly(words: list[str]) -> None:
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as said:
        if main(words):
            raise RuntimeError(said.getvalue())


def _seconds(work: Callable[[], None], seed: int) -> float:
    with TemporaryDirectory() as folder, chdir(folder):
        os.environ["PACBENCH_CACHE"] = str(Path(folder, "cache"))
        for n, d in (300, 2), (20_000, 50):
            X, y = examples(n, d, _NU, 1, seed)
            pd.DataFrame(X).add_prefix("x").assign(y=y).round(4).to_csv(f"{n}x{d}.csv", index=False)
        start = time.perf_counter()
        work()
        return time.perf_counter() - start
