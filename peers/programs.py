"""The chapter's programs, against general-purpose solvers."""

import math
from functools import partial
from typing import Any

import clarabel
import highspy
import numpy as np
from scipy import sparse
from scipy.linalg import null_space
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import LinearSVC

from peers.data import Examples, examples, grid
from peers.race import Peer, Race
from suite.arrays import Floats, unit
from suite.learners import Hinge, MaxMargin
from suite.oracle import Band
from suite.problems.halfspace import HalfspaceProblem
from suite.problems.streams import Streams
from suite.solvers.hinge_cone import hinge_in_cone
from suite.solvers.l1_regression import l1_regression

ALPHA = 1e-2
TAU = ALPHA / 4


def max_margin(data: Examples, solver: str = "fast") -> Floats:
    return MaxMargin(fit_intercept=False, solver=solver).fit(*data).coef_[0]


def by_liblinear(C: float, tolerance: float, data: Examples) -> Floats:
    learner = LinearSVC(
        C=C, loss="hinge", fit_intercept=False, tol=tolerance, max_iter=10**8, random_state=0
    )
    return learner.fit(*data).coef_[0]


def log_inverse_margin(data: Examples, v: Floats) -> float:
    margin = (data[0] @ v * data[1]).min() / np.linalg.norm(v)
    return -math.log(margin) if margin > 0 else math.inf


def monomials(n: int, d: int, nu: float, condition: float, seed: int) -> tuple[Floats, Floats]:
    X, y = examples(n, d, nu, condition, seed)
    return np.asfortranarray(PolynomialFeatures(3).fit_transform(X)), y.astype(float)


def by_highs(solver: str, low: float, data: tuple[Floats, Floats]) -> Floats:
    """The dual of the L1 loss (low = -1) or the hinge loss (0). Presolve only slows it down."""
    A, y = data
    n, p = A.shape
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    for option, value in {"presolve": "off", "run_crossover": "off", "solver": solver}.items():
        highs.setOptionValue(option, value)
    highs.addVars(n, np.full(n, low), np.ones(n))
    highs.changeColsCost(n, np.arange(n, dtype=np.int32), -y)
    rows = sparse.csr_array(A.T)
    highs.addRows(p, np.zeros(p), np.zeros(p), rows.nnz, rows.indptr[:-1], rows.indices, rows.data)
    highs.run()
    return -np.array(highs.getSolution().row_dual)


def hinge_by_highs(solver: str, data: Examples) -> Floats:
    return by_highs(solver, 0.0, (data[0] * data[1][:, None], np.ones(len(data[1]))))


def band(n: int, d: int, nu: float, condition: float, seed: int) -> tuple[Floats, Floats]:
    """Signed band points around a w that lies alpha/2 from the target."""
    task = HalfspaceProblem(Streams(seed), d, noise="rcn", nu=nu)
    w = unit(task.frame.target + math.tan(ALPHA / 2) * task.frame.side)
    X, y = task.oracle().examples(n, Band.around(w, ALPHA))
    return X * y[:, None], w


def hinge_by_clarabel(data: tuple[Floats, Floats]) -> Floats:
    """In the rescaled coordinates u, with one slack for each point."""
    A, w = data
    n, d = A.shape
    basis = np.column_stack([w, math.sin(ALPHA) * null_space(w[None, :])])
    cone = np.diag([1, *[math.cos(ALPHA)] * (d - 1)])
    ball = np.vstack([np.zeros(d), np.diag([1, *[math.sin(ALPHA)] * (d - 1)])])
    slacks = sparse.eye_array(n)
    blocks: list[list[Any]] = [
        [A @ basis / TAU, slacks],
        [None, slacks],
        [cone, None],
        [ball, None],
    ]
    offsets = np.concatenate([-np.ones(n), np.zeros(n + d), [1], np.zeros(d)])
    cones = [
        clarabel.NonnegativeConeT(2 * n),
        clarabel.SecondOrderConeT(d),
        clarabel.SecondOrderConeT(d + 1),
    ]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads = False, 1
    cost, matrix = (
        np.r_[np.zeros(d), np.full(n, 1 / n)],
        sparse.csc_matrix(-sparse.block_array(blocks)),
    )
    solver = clarabel.DefaultSolver(
        sparse.csc_matrix((n + d, n + d)), cost, matrix, offsets, cones, settings
    )
    return basis @ np.array(solver.solve().x[:d])


HIGHS = ("ipm", "simplex")
TOLERANCES = (1e-2, 1e-4, 1e-6)
RACES = [
    Race(
        "max-margin",
        grid(
            (300, 2, 0, 1),
            (300, 100, 0, 1),
            (1000, 1000, 0, 1),
            (3000, 300, 0, 1),
            (10_000, 100, 0, 1),
            (10_000, 30, 0, 1e3),
            (1_000_000, 10, 0, 1),
            # No solver was tuned on the rest.
            (500, 700, 0, 10),
            (900, 450, 0, 1),
            (2000, 60, 0, 30),
        ),
        max_margin,
        [
            Peer("cvxpy", [partial(max_margin, solver="reference")]),
            Peer("liblinear", [partial(by_liblinear, 1e12, one) for one in TOLERANCES]),
        ],
        log_inverse_margin,
        1e-5,
    ),
    Race(
        "hinge",
        grid(
            (300, 2, 0.1, 1),
            (1000, 100, 0.2, 1),
            (3000, 300, 0.1, 1e3),
            (10_000, 30, 0.1, 1),
            (1_000_000, 5, 0.1, 1e3),
            (4000, 1000, 0.2, 1),
        ),
        lambda data: Hinge(fit_intercept=False).fit(*data).coef_[0],
        [
            *(Peer(f"HiGHS {one}", [partial(hinge_by_highs, one)]) for one in HIGHS),
            Peer("liblinear", [partial(by_liblinear, C, 1e-3) for C in (1.0, 1e2, 1e4)]),
        ],
        lambda data, v: math.log(np.maximum(0, 1 - data[0] @ v * data[1]).mean()),
        1e-6,
    ),
    Race(
        "hinge-in-cone",
        grid((300, 2, 0.1, 1), (1000, 100, 0.1, 1), (5000, 20, 0.1, 1), make=band),
        lambda data: hinge_in_cone(data[0], data[1], ALPHA, TAU),
        [Peer("Clarabel", [hinge_by_clarabel])],
        lambda data, v: math.log(np.maximum(0, 1 - data[0] @ v / TAU).mean()),
        1e-6,
    ),
    Race(
        "l1",
        grid(
            (300, 2, 0.1, 1),
            (1000, 10, 0.1, 1),
            (5000, 5, 0.1, 1),
            (5000, 5, 0.1, 30),
            (100_000, 2, 0.1, 1),
            make=monomials,
        ),
        lambda data: l1_regression(*data),
        [Peer(f"HiGHS {one}", [partial(by_highs, one, -1.0)]) for one in HIGHS],
        lambda data, b: math.log(np.abs(data[0] @ b - data[1]).sum()),
        1e-6,
    ),
]
