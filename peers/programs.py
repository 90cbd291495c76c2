"""The chapter's three programs, against general-purpose solvers."""

import math
from functools import partial
from typing import Any

import clarabel
import cvxpy as cp
import highspy
import numpy as np
from scipy import sparse
from scipy.linalg import null_space
from scipy.optimize import linprog
from sklearn.linear_model import QuantileRegressor
from sklearn.preprocessing import PolynomialFeatures

from peers.data import Examples, gaussian_examples
from peers.race import Peer, Race
from suite.arrays import Floats, unit
from suite.learners import MaxMargin
from suite.oracle import Band
from suite.problems.halfspace import HalfspaceProblem
from suite.problems.streams import Streams
from suite.solvers.hinge_cone import hinge_in_cone
from suite.solvers.l1_regression import l1_regression

ALPHA = 1e-2
TAU = ALPHA / 4


def max_margin(data: Examples, solver: str = "fast") -> Floats:
    return MaxMargin(fit_intercept=False, solver=solver).fit(*data).coef_[0]


def feasible_by_linprog(data: Examples) -> Floats:
    X, y = data
    return linprog(np.zeros(X.shape[1]), -X * y[:, None], -np.ones(len(X)), bounds=(None, None)).x


def relative_distance(data: Examples, ours: Floats, theirs: Floats) -> float:
    return float(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs))


def margin_shortfall(data: Examples, ours: Floats, theirs: Floats) -> float:
    """Program (1) has many solutions. Both must solve it, and ours must be no longer."""
    X, y = data
    violation = max(1 - (y * (X @ v)).min() for v in (ours, theirs))
    return float(max(violation, np.linalg.norm(ours) / np.linalg.norm(theirs) - 1, 0))


def monomials(seed: int) -> tuple[Floats, Floats]:
    X, y = gaussian_examples(seed, 5000, 5, nu=0.1)
    return np.asfortranarray(PolynomialFeatures(3).fit_transform(X)), y.astype(float)


def l1_by_scikit_learn(data: tuple[Floats, Floats]) -> Floats:
    return QuantileRegressor(alpha=0, fit_intercept=False).fit(*data).coef_


def l1_by_cvxpy(data: tuple[Floats, Floats]) -> Floats:
    A, y = data
    b = cp.Variable(A.shape[1])
    cp.Problem(cp.Minimize(cp.norm1(A @ b - y))).solve()
    return np.asarray(b.value)


def l1_by_highs(solver: str, data: tuple[Floats, Floats]) -> Floats:
    """The box-constrained dual, without presolve or crossover, which only slow it down."""
    A, y = data
    n, p = A.shape
    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    for option, value in {"presolve": "off", "run_crossover": "off", "solver": solver}.items():
        highs.setOptionValue(option, value)
    highs.addVars(n, -np.ones(n), np.ones(n))
    highs.changeColsCost(n, np.arange(n, dtype=np.int32), -y)
    rows = sparse.csr_array(A.T)
    highs.addRows(p, np.zeros(p), np.zeros(p), rows.nnz, rows.indptr[:-1], rows.indices, rows.data)
    highs.run()
    return -np.array(highs.getSolution().row_dual)


def l1_gap(data: tuple[Floats, Floats], ours: Floats, theirs: Floats) -> float:
    A, y = data
    return float(abs(np.abs(A @ ours - y).sum() / np.abs(A @ theirs - y).sum() - 1))


def band(seed: int) -> tuple[Floats, Floats]:
    """Signed band points around a w that lies alpha/2 from the target."""
    task = HalfspaceProblem(Streams(seed), 20, noise="rcn", nu=0.1)
    w = unit(task.frame.target + math.tan(ALPHA / 2) * task.frame.side)
    X, y = task.oracle().examples(5000, Band.around(w, ALPHA))
    return X * y[:, None], w


def hinge(data: tuple[Floats, Floats], solver: str = "fast") -> Floats:
    return hinge_in_cone(*data, ALPHA, TAU, solver=solver)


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


def hinge_gap(data: tuple[Floats, Floats], ours: Floats, theirs: Floats) -> float:
    our_loss, their_loss = (np.maximum(0, 1 - data[0] @ v / TAU).mean() for v in (ours, theirs))
    return float(abs(our_loss / their_loss - 1))


RACES = [
    Race(
        "max-margin",
        "Max margin, n = 100,000, d = 20",
        lambda seed: gaussian_examples(seed, 100_000, 20),
        max_margin,
        [
            Peer("cvxpy", partial(max_margin, solver="reference"), 50, relative_distance, 1e-5),
            Peer("linprog on program (1)", feasible_by_linprog, 25, margin_shortfall, 1e-5),
        ],
    ),
    Race(
        "l1",
        "L1 regression, n = 5,000, d = 5, degree 3",
        monomials,
        lambda data: l1_regression(*data),
        [
            Peer("QuantileRegressor", l1_by_scikit_learn, 80, l1_gap, 1e-6),
            Peer("cvxpy", l1_by_cvxpy, 25, l1_gap, 1e-6),
            Peer("highspy, interior point", partial(l1_by_highs, "ipm"), 5, l1_gap, 1e-6),
            Peer("highspy, simplex", partial(l1_by_highs, "simplex"), 5, l1_gap, 1e-6),
        ],
    ),
    Race(
        "hinge",
        "Hinge in a cone, n = 5,000, d = 20",
        band,
        hinge,
        [
            Peer("cvxpy", partial(hinge, solver="reference"), 12, hinge_gap, 1e-6),
            Peer("Clarabel", hinge_by_clarabel, 6, hinge_gap, 1e-6),
        ],
    ),
]
