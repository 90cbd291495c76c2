"""The recommended learner, on inputs that defeat simpler ones; and its ancestor nonconvex-sgd.

A finite marginal has a few points and their negatives, some very near the true boundary, x₁ = 0.
"""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from suite.arrays import signs
from suite.claims import Cell, problem
from suite.errors import InputError
from suite.learners import NonconvexSGD, RobustHalfspace
from suite.measure.cells import measure_cell
from suite.oracle import Oracle


def losses(learner, n, trials, epsilon=None, **given):
    return measure_cell(Cell(learner, problem(**given), trials, epsilon, n=n), 0)["loss"]


def flipped(y, rate, rng):
    return y ^ (rng.random(len(y)) < rate)


def clean_error(X, clean, y):
    """Trains on the rows that y covers, and tests on the rest."""
    return 1 - RobustHalfspace().fit(X[: len(y)], y).score(X[len(y) :], clean[len(y) :])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("noise", ["rcn", "massart-quadrant"])
@pytest.mark.parametrize("nu", [0.2, 0.4])
def test_median_excess_error_under_bounded_noise(noise, nu):
    assert losses("robust", 20_000, 21, d=10, noise=noise, nu=nu).median() < 0.002


@pytest.mark.parametrize("noise", ["rcn", "massart-quadrant"])
def test_beats_exact_erm_in_the_plane_with_three_times_its_sample(noise):
    ours, exact = (
        losses(name, n, 100, d=2, noise=noise, nu=0.4)
        for name, n in [("robust", 1500), ("erm", 500)]
    )
    assert ours.quantile(0.9) < exact.quantile(0.9)


@pytest.mark.parametrize("marginal", ["skewed", "heavy-tailed", "tiny-margin", "laplace"])
def test_needs_no_isotropy(marginal):
    assert (
        losses("robust", 4000, 5, 0.01, d=5, marginal=marginal, noise="rcn", nu=0.2).median()
        < 0.005
    )


def test_resolves_margins_that_single_precision_blurs():
    given = {"d": 3, "marginal": "tiny-margin", "margin": 1e-8, "noise": "rcn", "nu": 0.1}
    assert losses("robust", 4000, 5, 0.01, **given).median() < 0.005


def test_folds_that_go_astray_do_not_hand_the_fit_to_logistic_regression():
    given = {"d": 5, "marginal": "tiny-margin", "margin": 1e-8, "noise": "rcn", "nu": 0.2}
    assert (losses("robust", 2000, 100, 0.01, **given) > 0.05).mean() < 0.08


def test_holds_at_most_one_more_copy_of_a_long_table(rng):
    X = rng.standard_normal((40_000, 128))
    y, learner = flipped(X[:, 0] > 0, 0.2, rng), RobustHalfspace()
    tracemalloc.start()
    learner.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes


def test_finds_a_rare_class_under_noise_ten_times_as_common(rng):
    X = rng.standard_normal((30_000, 10))
    clean = X[:, 0] > 2.05
    assert clean_error(X, clean, flipped(clean[:10_000], 0.2, rng)) < clean.mean() / 4


def test_finds_a_target_in_a_direction_of_tiny_variance(rng):
    Z = rng.standard_normal((5000, 10))
    X = Z * np.geomspace(1, 1e5, 10) @ np.linalg.qr(rng.standard_normal((10, 10))).Q + 1e6
    assert clean_error(X, Z[:, 0] > 0, flipped(Z[:1000, 0] > 0, 0.1, rng)) < 0.03


@pytest.mark.parametrize(("share", "radius"), [(0.15, 3), (0.1, 1e9)])
def test_ignores_a_mislabelled_cluster(share, radius, rng):
    X = rng.standard_normal((8000, 10))
    clean = X[:, 0] > 0
    y, dirty = clean[:3000].copy(), np.flatnonzero(rng.random(3000) < share)
    X[dirty], y[dirty] = radius * np.array([-0.7, 0.7, *[0] * 8]), True
    assert clean_error(X, clean, y) < 0.01


def test_learns_from_fewer_rows_than_columns(rng):
    factors = rng.standard_normal((2100, 3))
    X = factors @ rng.standard_normal((3, 500)) + rng.standard_normal((2100, 500))
    assert clean_error(X, factors[:, 0] > 0, flipped(factors[:100, 0] > 0, 0.1, rng)) < 0.1


def test_one_hot_copied_and_constant_columns_do_no_harm(rng):
    category, x = rng.integers(6, size=4000), rng.standard_normal(4000)
    X = np.column_stack([np.eye(6)[category], x, x, 2 * x, np.full(4000, 7.0)])
    clean = x + category % 3 > 1
    assert clean_error(X, clean, flipped(clean[:2000], 0.2, rng)) < 0.02


def test_a_column_that_varies_only_by_round_off_gets_no_weight(rng):
    X = np.column_stack([rng.standard_normal(200), rng.choice([0.3, 0.1 + 0.2], 200)])
    assert RobustHalfspace().fit(X, X[:, 0] > 0).coef_[0, 1] == 0


def test_the_units_of_a_column_do_not_matter(rng):
    X = rng.standard_normal((500, 4))
    y, units = flipped(X[:, 0] > X[:, 1], 0.1, rng), 2.0 ** np.array([-600, -30, 30, 600])
    plain, scaled = RobustHalfspace().fit(X, y), RobustHalfspace().fit(X * units, y)
    assert scaled.decision_function(X * units) == pytest.approx(plain.decision_function(X))


@pytest.mark.parametrize("order", ["sorted", "alternating"])
def test_the_order_of_the_rows_does_no_harm(order, rng):
    X = rng.standard_normal((8000, 5))
    y = flipped(X[:4000, 0] > 0, 0.3, rng)
    rows = np.argsort(
        y if order == "sorted" else np.where(y, np.cumsum(y), np.cumsum(~y)), kind="stable"
    )
    for learner in (RobustHalfspace(), NonconvexSGD(nu=0.3)):
        assert learner.fit(X[rows], y[rows]).score(X[4000:], X[4000:, 0] > 0) > 0.96


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("fit_intercept", [True, False])
@given(
    arrays(
        float,
        st.tuples(st.integers(2, 9), st.integers(1, 4)),
        elements=st.sampled_from([0, 1, -1, 1e-9, 1e9]),
    )
)
def test_any_small_table_gives_finite_weights(fit_intercept, X):
    learner = RobustHalfspace(fit_intercept).fit(X, np.arange(len(X)) % 2)
    assert np.isfinite([*learner.coef_[0], *learner.intercept_]).all()


def test_separates_two_points():
    assert list(RobustHalfspace().fit([[5.0], [7.0]], ["a", "b"]).predict([[5.0], [7.0]])) == [
        "a",
        "b",
    ]


def assert_close_to_logistic_regression(X, y, repeats):
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=repeats, random_state=0)
    baseline = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    ours, theirs = (
        cross_val_score(one, X, y, cv=folds).mean() for one in (RobustHalfspace(), baseline)
    )
    assert ours > theirs - 0.015


@pytest.mark.parametrize(
    ("name", "positive"), [("breast_cancer", 1), ("wine", 1), ("iris", 2), ("digits", 8)]
)
def test_is_close_to_logistic_regression_on_bundled_tables(name, positive):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    assert_close_to_logistic_regression(X, y == positive, repeats=1 + 600 // len(X))


def test_is_close_to_logistic_regression_on_public_tables(public_data):
    mushroom = pd.read_csv(public_data("agaricus-lepiota.data"), header=None)[::4]
    assert_close_to_logistic_regression(
        pd.get_dummies(mushroom.iloc[:, 1:]).to_numpy(float), mushroom[0], 1
    )
    letter = pd.read_csv(public_data("letter.csv"))
    pair = letter[letter.iloc[:, 0].isin(["H", "K"])]
    assert_close_to_logistic_regression(pair.iloc[:, 1:].to_numpy(float), pair.iloc[:, 0], 1)


def test_nonconvex_sgd_passes_the_error_at_which_convex_losses_stall():
    given = {"d": 5, "noise": "massart-quadrant", "nu": 0.4}
    assert losses("nonconvex-sgd", 20_000, 5, 0.003, **given).max() < 0.003
    assert losses("logistic", 20_000, 2, **given).min() > 0.03


def test_nonconvex_sgd_leaves_a_start_opposite_the_target(rng):
    X = rng.standard_normal((3000, 2))
    assert (
        NonconvexSGD().fit_oracle(Oracle.over_rows(X, signs(-X[:, 0])), 3000).coef_[0, 0] < -0.999
    )


@pytest.mark.parametrize("bad", [{"nu": 0.5}, {"nu": -0.1}, {"epsilon": 0}, {"step_ratio": 0}])
def test_nonconvex_sgd_refuses_bad_parameters(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        NonconvexSGD(**bad).fit([[0], [1]], [0, 1])


# A row is a point, its mass and its flip probability.
NOISY = [
    [0.074, 1.273, 0.508, 0.043, 0],
    [0.056, -0.954, -0.075, 0.040, 0.2],
    [0.048, 1.522, 1.669, 0.114, 0],
    [0.005, -1.574, -0.894, 0.163, 0.2],
    [0.638, -0.060, 1.539, 0.189, 0.2],
    [0.030, -0.286, 1.825, 0.118, 0],
    [1.644, 0.622, -0.066, 0.234, 0.2],
    [0.382, 1.811, -1.181, 0.101, 0.2],
]


CLEAN = [
    [0.012, -0.796, -2.442, 0.108, 0],
    [0.010, -0.700, 0.557, 0.108, 0],
    [0.059, 0.260, 1.252, 0.119, 0],
    [0.574, 1.028, -1.831, 0.074, 0],
    [0.006, 0.701, 0.796, 0.051, 0],
    [0.004, 0.983, 0.841, 0.051, 0],
    [0.006, -0.038, -0.778, 0.157, 0],
    [0.088, 0.510, 0.112, 0.332, 0],
]


# Found by `attack`. With each point blurred a little, merging equal rows does not help.
CLUMPS = [
    [2.0, 0.789, -1.94, 1.07, 0],
    [0.0478, -0.457, -2.94, 6.0, 0],
    [0.003, 1.59, 1.1, 0.818, 0],
    [0.00345, -2.03, 0.645, 1.43, 0.25],
    [1.67, 0.174, 2.65, 0.273, 0.25],
    [0.511, -0.374, -0.262, 2.63, 0],
    [0.003, 0.953, 0.236, 2.48, 0.25],
]


def random_marginal(rng, points=8, d=3):
    X = rng.standard_normal((points, d))
    X[:, 0] = np.abs(X[:, 0]) * 10 ** rng.uniform(-2, 0, points)
    return np.column_stack([X, rng.dirichlet(np.full(points, 3)), rng.choice([0, 0.2], points)])


def excess_error(marginal, n, rng, jitter=0.0, fit_intercept=False):
    points, mass, flip = marginal[:, :-2], marginal[:, -2] / marginal[:, -2].sum(), marginal[:, -1]

    def draw(rows, sides):
        return (
            points[rows]
            * sides[:, None]
            * (1 + jitter * rng.standard_normal((len(rows), points.shape[1])))
        )

    rows, sides = rng.choice(len(points), n, p=mass), rng.choice([-1, 1], n)
    y = np.where(rng.random(n) < flip[rows], -sides, sides)
    learner = RobustHalfspace(fit_intercept).fit(draw(rows, sides), y)
    rows, sides = np.repeat(np.arange(len(points)), 200), np.tile([-1, 1], 100 * len(points))
    return (learner.predict(draw(rows, sides)) != sides) @ (mass * (1 - 2 * flip))[rows] / 200


@pytest.mark.parametrize("marginal", [NOISY, CLEAN], ids=["noisy", "clean"])
@pytest.mark.parametrize(
    ("n", "jitter", "fit_intercept"), [(200_000, 0, False), (8000, 0, True), (8000, 0.02, False)]
)
def test_two_marginals_that_trap_a_smoothed_loss(marginal, n, jitter, fit_intercept):
    assert (
        excess_error(np.array(marginal), n, np.random.default_rng(0), jitter, fit_intercept) < 0.01
    )


def test_blurred_clumps_need_their_majorities(monkeypatch):
    def worst():
        generators = map(np.random.default_rng, range(8))
        return max(excess_error(np.array(CLUMPS), 4000, rng, jitter=0.0002) for rng in generators)

    assert worst() < 0.01
    monkeypatch.setattr("suite.solvers.clumps.majority_normals", lambda A, rng: [])
    assert worst() > 0.03


@pytest.mark.parametrize(("points", "d"), [(8, 3), (20, 5)])
def test_at_most_1_in_100_random_marginals_leaves_an_excess_error(points, d):
    generators = map(np.random.default_rng, range(100))
    assert (
        sum(excess_error(random_marginal(rng, points, d), 4000, rng) > 0.01 for rng in generators)
        <= 1
    )


def test_a_thin_margin_beside_wide_clumps_does_not_stall_it():
    """An attack found these against the vote within clumps alone, which stays at 0.06."""
    points = [
        {"x": [0.003, 1.23, -2.07], "weight": 0.624, "noise": 0},
        {"x": [2.0, -0.969, -0.487], "weight": 4.24, "noise": 1},
        {"x": [0.00429, -0.279, 0.479], "weight": 2.55, "noise": 1},
    ]
    given = {"marginal": "listed", "noise": "massart-pointwise", "target": "axis", "spread": 0.203}
    assert losses("robust", 8000, 10, 0.01, d=3, nu=0.2, points=points, **given).mean() < 0.01
