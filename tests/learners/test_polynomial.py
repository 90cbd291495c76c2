import numpy as np
import pytest

from suite.arrays import angle, signs
from suite.errors import TooLargeError
from suite.learners import L1PolynomialRegression, PolynomialLocalization, RepeatedL1Regression
from suite.problems.halfspace import HalfspaceProblem
from suite.problems.streams import Streams


def in_disc(X):
    return signs(1.4 - (X**2).sum(axis=1))


def noisy(target, n, d, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, d))
    return X, target(X) * signs(rng.random(n) - 0.1)


@pytest.mark.parametrize(("degree", "least", "most"), [(1, 0.3, 0.6), (4, 0, 0.05), (6, 0, 0.05)])
def test_a_disc_is_learnt_under_noise_though_no_halfspace_fits_it(degree, least, most):
    learner = L1PolynomialRegression(degree).fit(*noisy(in_disc, 4000, 2))
    X, _ = noisy(in_disc, 20_000, 2, seed=1)
    assert least <= 1 - learner.score(X, in_disc(X)) <= most


@pytest.mark.parametrize("degree", [1, 2, 5])
@pytest.mark.parametrize("target", [in_disc, lambda X: signs(X[:, 0] - 0.7)])
def test_the_training_error_is_at_most_half_the_l1_error(target, degree):
    X, y = noisy(target, 500, 3)
    learner = L1PolynomialRegression(degree).fit(X, y)
    assert 1 - learner.score(X, y) <= learner.l1_error_ / 2 + 1e-9


@pytest.mark.parametrize("solver", ["fast", "reference"])
@pytest.mark.parametrize(("degree", "offset"), [(1, 1.5), (3, 2)])
def test_round_off_in_a_constant_fit_is_not_thresholded(degree, offset, solver):
    X, y = noisy(lambda X: signs(X[:, 0] - offset), 1500, 3)
    learner = L1PolynomialRegression(degree, solver).fit(X, y)
    assert learner.l1_error_ == pytest.approx(2 * np.mean(y == 1))
    assert (learner.predict(100 * X) == -1).all()


def test_parity_on_binary_columns_needs_and_gets_its_degree():
    X = np.random.default_rng(0).integers(2, size=(400, 4))
    y = X[:, :3].sum(axis=1) % 2
    assert (
        L1PolynomialRegression(3).fit(X, y).score(X, y)
        == 1
        > L1PolynomialRegression(2).fit(X, y).score(X, y)
    )


@pytest.mark.parametrize(
    "learner", [L1PolynomialRegression, RepeatedL1Regression, PolynomialLocalization]
)
def test_too_many_monomials_are_refused(learner):
    with pytest.raises(
        TooLargeError, match=r"degree 6 in 5\d dimensions has 3\d,\d+,\d+ monomials"
    ):
        learner(degree=6).fit(*noisy(lambda X: signs(X[:, 0]), 100, 50))


def test_repetition_turns_an_unreliable_sample_size_into_a_reliable_one():
    def errors(runs):
        problems = [HalfspaceProblem(Streams(seed), 2, noise="rcn", nu=0.1) for seed in range(8)]
        fitted = [
            RepeatedL1Regression(runs=runs).fit_oracle(problem.oracle(), 30) for problem in problems
        ]
        return [
            p.score_classifier(lambda X, f=f: f.predict(X) > 0, 0.05)["loss"]
            for p, f in zip(problems, fitted, strict=True)
        ]

    assert max(errors(None)) < 0.1 < max(errors(1))


@pytest.mark.parametrize(("noise", "nu"), [("rcn", 0.4), ("massart-quadrant", 0.3)])
def test_figure_7_reaches_a_small_error_under_heavy_noise(noise, nu):
    problem = HalfspaceProblem(Streams(0), 3, noise=noise, nu=nu)
    oracle = problem.oracle()
    learner = PolynomialLocalization(epsilon=1e-3).fit_oracle(oracle, 2000)
    assert problem.score_halfspace(learner.coef_[0])["excess_error"] < 1e-3
    # The second batch of each round is labelled by the polynomial, at no cost.
    assert oracle.labels == 2000 * (1 + len(learner.rounds_))
    for before, after in zip(learner.rounds_, learner.rounds_[1:], strict=False):
        assert angle(before.w, after.w) <= before.alpha * (1 + 1e-6)
