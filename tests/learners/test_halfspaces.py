"""The first four learners, against published numbers and second solvers."""

import math

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC

from suite.errors import InputError
from suite.learners import Averaging, ConsistentLP, Localization, MaxMargin

ALL = [Averaging, ConsistentLP, MaxMargin, Localization]


def mean(rows, column):
    return np.mean([row[column] for row in rows])


def offset_data(n=300, seed=0):
    X = np.random.default_rng(seed).standard_normal((n, 3)) + np.array([10, -4, 0])
    return X, np.where(X @ [1, 2, -1] > 3, "spam", "ham")


@pytest.mark.parametrize("n", [100, 500])
def test_averaging_follows_the_hebb_curve(pacbench, n):
    rows = pacbench(f"trial -d 100 --learner averaging -n {n} --trials 60 --json").json
    assert mean(rows, "error") == pytest.approx(
        math.atan(math.sqrt(math.pi * 100 / (2 * n))) / math.pi, rel=0.03
    )


def test_averaging_stalls_under_quadrant_noise(pacbench):
    rows = pacbench(
        "trial -d 10 --noise massart-quadrant --nu 0.2 --learner averaging -n 200000 --json"
    ).json
    assert mean(rows, "excess_error") == pytest.approx(0.6 * math.atan(0.25) / math.pi, rel=0.02)
    assert mean(rows, "opt") == pytest.approx(0.1)


def test_max_margin_has_the_published_error(pacbench):
    rows = pacbench("trial -d 50 --learner max-margin -n 1000 --trials 60 --json --jobs 1").json
    assert mean(rows, "error") == pytest.approx(0.5 * 50 / 1000, rel=0.1)


def test_localization_reaches_one_in_a_million_on_few_labels(pacbench):
    problem = "-d 10 --noise massart-quadrant --nu 0.2"
    rows = pacbench(f"trial {problem} --learner localization -n 500 --epsilon 1e-6 --json").json
    assert max(row["excess_error"] for row in rows) <= 1e-6
    assert {row["labels"] for row in rows} == {500 * 20}
    band_masses = [math.erf(1.1 * math.pi / 2**k / math.sqrt(2)) for k in range(1, 20)]
    assert mean(rows, "draws") == pytest.approx(
        500 + sum(500 / mass for mass in band_masses), rel=0.03
    )


def test_localization_gives_the_same_halfspace_with_the_reference_solver(pacbench):
    words = (
        "trial -d 4 --noise rcn --nu 0.1 --learner localization -n 200 --epsilon 1e-3 --trials "
        "1 --json"
    )
    fast, reference = pacbench(words).json[0], pacbench(f"{words} --set solver=reference").json[0]
    assert fast["disagreement"] == pytest.approx(reference["disagreement"], rel=0.02)


def test_max_margin_with_an_intercept_is_the_hard_margin_svm():
    X, y = offset_data(80)
    ours, theirs = MaxMargin().fit(X, y), SVC(kernel="linear", C=1e8, tol=1e-9).fit(X, y)
    assert ours.coef_ == pytest.approx(theirs.coef_, rel=2e-3)
    assert ours.intercept_ == pytest.approx(theirs.intercept_, rel=2e-3)


@pytest.mark.parametrize("learner", [ConsistentLP, MaxMargin])
@pytest.mark.parametrize("scale", [1, [1e9, 1, 1], [1e-9, 1, 1], 1e-9, 1e12])
def test_consistent_learners_make_no_training_error(learner, scale):
    X, y = offset_data()
    assert learner().fit(X * scale, y).score(X * scale, y) == 1


@pytest.mark.parametrize("learner", [ConsistentLP, MaxMargin])
@pytest.mark.parametrize("margin", [1e-6, 1e-9])
def test_consistent_learners_resolve_a_tiny_margin_with_an_intercept(learner, margin):
    X = np.random.default_rng(1).standard_normal((200, 4))
    y = X[:, 0] > 0.5
    X[:60, 0] = 0.5 + np.where(y[:60], margin, -margin)
    assert learner().fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("learner", [ConsistentLP, MaxMargin])
def test_consistent_learners_refuse_noise_unless_lenient(learner):
    X, y = offset_data()
    y[:10] = np.where(y[:10] == "spam", "ham", "spam")
    with pytest.raises(ValueError, match=r"not separable.*tolerates noise"):
        learner().fit(X, y)
    assert learner(on_inconsistent="best-effort").fit(X, y).score(X, y) > 0.93


@pytest.mark.parametrize("learner", ALL)
def test_learns_an_offset_halfspace_from_a_sorted_data_frame(learner):
    X, y = offset_data(3000)
    order = np.argsort(y)
    fitted = learner().fit(pd.DataFrame(X[order], columns=list("abc")), y[order])
    X, y = offset_data(3000, seed=1)
    assert fitted.score(pd.DataFrame(X, columns=list("abc")), y) > 0.97
    assert np.array_equal(
        X @ fitted.coef_[0] + fitted.intercept_[0] > 0,
        fitted.predict(pd.DataFrame(X, columns=list("abc"))) == "spam",
    )


def test_localization_works_on_an_unscaled_table():
    assert cross_val_score(Localization(), *load_breast_cancer(return_X_y=True)).mean() > 0.93


@pytest.mark.parametrize("learner", ["averaging", "consistent-lp", "max-margin", "localization"])
@pytest.mark.parametrize("d", [1, 3])
def test_one_example_gives_a_defined_result(pacbench, learner, d):
    rows = pacbench(f"trial -d {d} --learner {learner} -n 1 --trials 3 --json").json
    assert all(row["failure"] is None and 0 <= row["error"] <= 1 for row in rows)


@pytest.mark.parametrize(
    "parameters", [{"epsilon": 0}, {"epsilon": math.nan}, {"n": 0}, {"solver": "other"}]
)
def test_bad_parameters_are_named(parameters):
    with pytest.raises(InputError, match=next(iter(parameters))):
        Localization(**parameters).fit(*offset_data())
