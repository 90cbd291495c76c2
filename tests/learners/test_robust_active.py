"""robust-active: its update against quadrature, what it learns untold, and a user's pool."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from suite.claims import Cell, problem
from suite.errors import InputError
from suite.learners import RobustActive
from suite.learners.halfspaces.robust_active import Belief, propagate
from suite.measure.cells import measure_cell
from suite.oracle import Oracle, Sample
from suite.problems.streams import Streams


def fitted(instance, n, oracle=None, **settings):
    learner = RobustActive(**instance.hints, **settings).fit_oracle(oracle or instance.oracle(), n)
    return learner, instance.score_halfspace(learner.coef_[0], learner.intercept_[0])["loss"]


@pytest.mark.parametrize("flip", [0.01, 0.3])
@pytest.mark.parametrize("label", [1, -1])
def test_one_label_gives_the_moments_of_the_exact_posterior(flip, label):
    mean, root = np.array([0.9, -0.2]), np.array([[1.0, 0.3], [-0.2, 0.6]])
    axis = np.linspace(-7, 7, 700)
    grid = np.stack(np.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    a = label * np.array([0.6, 0.83])
    prior = stats.multivariate_normal(mean, root @ root.T).pdf(grid)
    posterior = prior * np.where(grid @ a > 0, 1 - flip, flip)
    terms = np.zeros((1, 3))
    # The second pass must take the label out before it puts it in.
    for _ in range(2):
        propagate(a[None], terms, mean, root, flip, 1.0)
        assert mean == pytest.approx(np.average(grid, axis=0, weights=posterior), abs=1e-3)
        assert root @ root.T == pytest.approx(np.cov(grid.T, aweights=posterior), abs=1e-3)
        assert terms[0, 2] == pytest.approx(prior[grid @ a > 0].sum() / prior.sum(), abs=1e-3)


@pytest.mark.parametrize("nu", [0.0, 0.1, 0.3])
def test_it_learns_the_noise_rate_and_asks_for_n_labels(nu):
    instance = problem(4, noise="rcn", nu=nu).instance(Streams(0))
    oracle = instance.oracle()
    learner, loss = fitted(instance, 1500, oracle)
    assert learner.noise_rate_ == pytest.approx(nu, abs=0.04)
    assert loss < 0.001 and oracle.labels == 1500


def test_draws_buy_precision():
    losses = {}
    for price in (1, 50):
        instance = problem(3).instance(Streams(0))
        oracle = instance.oracle()
        losses[price] = fitted(instance, 400, oracle, draws_per_label=price)[1]
        # The rest are the pilot's.
        assert oracle.draws <= price * 400 + 120
    assert losses[50] < losses[1] / 5


def test_it_finds_a_thin_margin_between_clumps():
    # An attack found these clumps against a version that had only the plain prior.
    clumps = [
        ([0.00634, -0.318, 0.266, 1.11, 3.0], 2.3, 1),
        ([0.00515, 0.483, -1.01, -3.0, -1.58], 4.5, 1),
        ([0.003, -3.0, 0.17, 0.699, 0.497], 2.23, 0),
        ([0.00821, -1.02, -1.07, 0.498, -0.863], 1.85, 0),
        ([0.0275, 3.0, -0.484, 3.0, 1.1], 1.05, 0),
        ([0.0824, -3.0, -0.0834, -0.306, -0.0827], 3.79, 0),
        ([2.0, -0.646, -2.9, -2.5, -2.38], 0.391, 1),
        ([0.0316, 3.0, 0.693, 0.0291, 0.256], 5.27, 0),
    ]
    points = [{"x": x, "weight": weight, "noise": noise} for x, weight, noise in clumps]
    given = problem(5, "listed", "massart-pointwise", 0.2, spread=0.0191, points=points)
    assert np.median([fitted(given.instance(Streams(seed)), 200)[1] for seed in range(7)]) < 0.01


def test_a_heavy_clump_does_not_hide_the_light_ones():
    # An attack found these against a version whose cells were all parts of the heavy clump.
    clumps = [
        ([0.00604, -1.62, 0.172, 1.46, -3.0], 0.351, 0),
        ([0.377, -0.905, 0.947, 0.566, 1.14], 5.44, 1),
        ([2.0, 0.296, 0.479, 3.0, 1.15], 0.193, 1),
        ([0.147, -2.09, -0.585, -0.0997, 0.469], 0.281, 0),
        ([0.0181, -2.27, -0.726, -2.38, 1.26], 0.345, 1),
        ([0.442, 1.01, 1.03, 2.29, -0.545], 0.146, 0),
        ([0.0306, 0.535, 0.141, -0.903, 2.16], 0.833, 0),
        ([0.0545, 0.649, 3.0, -0.301, 1.15], 0.771, 1),
    ]
    points = [{"x": x, "weight": weight, "noise": noise} for x, weight, noise in clumps]
    given = problem(5, "listed", "massart-pointwise", 0.2, spread=0.053, points=points)
    losses = [fitted(given.instance(Streams(seed)), 300)[1] for seed in range(30)]
    assert np.quantile(losses, 0.9) < 0.01


def test_an_audit_asks_about_the_clump_that_has_fewest_labels():
    X = np.repeat([[1.0, 0.3], [1.0, -0.3], [1.0, 0.0]], [100, 100, 4], axis=0)
    belief = Belief(X, 100, intercept=False)
    Z = belief.scaling.apply(X)
    belief.learn(Z[76:124], np.ones(48))
    # It lies between the others, so it is the one in least doubt.
    assert belief.choose(Z).tolist() == [200, 201, 202, 203]
    assert belief.choose(Z).max() <= 200


def test_a_fresh_start_replaces_a_collapsed_belief_once_the_labels_double():
    X = np.random.default_rng(0).standard_normal((128, 3))
    y, belief = np.sign(X[:, 0]), Belief(X, 128, intercept=False)
    belief.learn(X[:64], y[:64])
    belief.mean, belief.root = np.array([0.0, 1.0, 0.0]), 1e-6 * np.eye(3)
    belief.learn(X[64:127], y[64:127])
    assert belief.mean[1] > 0.99 * np.linalg.norm(belief.mean)
    belief.learn(X[127:], y[127:])
    assert belief.mean[0] > 0.99 * np.linalg.norm(belief.mean)


@pytest.mark.parametrize(
    "given",
    [
        problem(4, "skewed", "massart-quadrant", 0.2),
        problem(4, "heavy-tailed", "rcn", 0.2),
        problem(4, "long-servedio", "rcn", 0.2),
        problem(4, noise="rcn", nu=0.2, offset=1.0),
    ],
    ids=["skewed", "heavy-tailed", "finite", "offset"],
)
def test_other_marginals_and_an_intercept(given):
    rows = measure_cell(Cell("robust-active", given, 5, 0.01, n=400), 0)
    assert rows["loss"].max() < 0.01 and (rows["draws"] > rows["labels"]).all()


@pytest.mark.parametrize("seed", range(3))
def test_it_recovers_from_labels_that_first_agree_on_a_wrong_normal(seed):
    def loss_after(n):
        instance = problem(5, noise="rcn", nu=0.1).instance(Streams(seed))

        def sampler(size, band):
            X, y, draws = instance.noise.sample(size, band)
            return Sample(X, np.sign(instance.frame.across(X)) if oracle.labels < 60 else y, draws)

        oracle = Oracle(5, sampler)
        return fitted(instance, n, oracle)[1]

    assert loss_after(60) == pytest.approx(0.8 / 2, abs=0.01)
    assert loss_after(600) < 0.01


def pool():
    rng = np.random.default_rng(0)
    Z = rng.standard_normal((5000, 3))
    clean = Z.sum(axis=1) > 1
    return Z * [1e6, 1, 1e-6] + [0, 50, 0], clean, clean ^ (rng.random(5000) < 0.15)


@pytest.mark.parametrize("names", [["no", "yes"], ["yes", "no"], [7, 3]])
def test_a_pool_is_asked_about_n_different_rows(names):
    X, clean, noisy = pool()
    X, labels, asked = pd.DataFrame(X, columns=list("abc")), np.take(names, noisy), []

    def ask(rows):
        asked.extend(rows)
        return labels[rows].tolist()

    learner = RobustActive(n=200).fit_pool(X, ask)
    assert len(asked) == len(set(asked)) == 200
    assert learner.score(X, np.take(names, clean)) > 0.99
    assert learner.coef_ == pytest.approx(RobustActive(n=200).fit(X, labels).coef_)


def test_a_small_pool_of_one_class_gives_a_constant():
    learner = RobustActive(n=100).fit_pool(np.eye(3), lambda rows: ["cat"] * len(rows))
    assert learner.predict(-np.eye(3)).tolist() == ["cat"] * 3


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda rows: 1, "a label for each of 2 rows"),
        (lambda rows: [None] * len(rows), "a label for each"),
        (lambda rows: rows * np.nan, "a label for each"),
        (lambda rows: rows, "Only binary"),
    ],
)
def test_bad_answers_are_refused_and_keep_the_earlier_fit(ask, message):
    learner = RobustActive().fit([[0], [1]], ["no", "yes"])
    with pytest.raises(InputError, match=message):
        learner.fit_pool(pool()[0], ask)
    assert learner.predict([[2]]) == ["yes"]


def test_rows_of_zeros_give_a_constant():
    learner = RobustActive(fit_intercept=False).fit(np.zeros((40, 2)), [0, 1] * 20)
    assert not learner.coef_.any()
