import math
from typing import Any

import numpy as np

from suite.claims import (
    Axis,
    Bound,
    Cell,
    Check,
    Claim,
    Exhibit,
    Formula,
    N,
    Profile,
    problem,
    runtime,
)
from suite.claims.slides._data import data_problem, only_with, read_public_data
from suite.measure.trial import Trial
from suite.problems.base import Parameters, Row
from suite.problems.boosting import nested_spheres

LETTER = "letter.csv"
ROUNDS = Axis("round", "rounds")
TEST_POINTS = 10_000
# Schapire, Freund, Bartlett and Lee (1998), boosting C4.5.
PUBLISHED_TEST_ERROR = {5: 8.4, 100: 3.3}


def stages(
    learner: Any, train: tuple[Any, Any], test: tuple[Any, Any], rounds: list[int]
) -> list[Row]:
    """The errors and margins after each of these rounds that boosting reached."""
    both = zip(learner.staged_margins(*train), learner.staged_predict(test[0]), strict=True)
    return [
        {
            "round": t,
            "training_error": float(np.mean(margins <= 0)),
            "test_error": float(np.mean(predicted != test[1])),
            "least_margin": float(margins.min()),
            "small_margins": float(np.mean(margins <= 0.5)),
        }
        for t, (margins, predicted) in enumerate(both, 1)
        if t in rounds
    ]


def spheres_trial(trial: Trial) -> list[Row]:
    train, test = (
        nested_spheres(trial.n, trial.streams("points")),
        nested_spheres(TEST_POINTS, trial.streams("test")),
    )
    learner, last = trial.learner(), trial.cell["n_estimators"]
    trial.timed(lambda: learner.fit(*train))
    errors = learner.estimator_errors_
    product, exponential = (
        np.cumprod(2 * np.sqrt(errors * (1 - errors))),
        np.exp(-2 * np.cumsum((0.5 - errors) ** 2)),
    )
    rounds = [
        t
        for t in (*(digit * 10**power for power in range(5) for digit in (1, 2, 4)), last)
        if t <= last
    ]
    return [
        row | {"product": product[row["round"] - 1], "exponential": exponential[row["round"] - 1]}
        for row in stages(learner, train, test, rounds)
    ]


def letter_trial(trial: Trial) -> list[Row]:
    from sklearn.tree import DecisionTreeClassifier

    table = read_public_data(trial)
    X, y = table.iloc[:, 1:].to_numpy(dtype=float), table.iloc[:, 0].to_numpy(dtype=str)
    train, test = (X[: trial.n], y[: trial.n]), (X[trial.n :], y[trial.n :])
    learner = trial.learner(
        estimator=DecisionTreeClassifier(criterion="entropy", min_samples_leaf=2)
    )
    trial.timed(lambda: learner.fit(*train))
    return [
        {
            "round": row["round"],
            "training error, %": 100 * row["training_error"],
            "test error, %": 100 * row["test_error"],
            "published test error, %": PUBLISHED_TEST_ERROR.get(row["round"], np.nan),
            "margins up to 0.5, %": 100 * row["small_margins"],
            "least_margin": row["least_margin"],
        }
        for row in stages(learner, train, test, [1, 2, 3, 5, 10, 20, 50, 100])
    ]


def checks(profile: Profile) -> list[Check]:
    settings = {"n_estimators": 10_000}
    data, trials = Parameters({"data": "nested spheres"}), profile.pick(4, 10)
    spheres = [Cell("adaboost", data, trials, n=2000, settings=settings, trial=spheres_trial)]
    product = Formula(r"$\Pi_t\,2\sqrt{e_t(1-e_t)}$", "product")
    promise = Bound(spheres, ROUNDS, product, quantity="training_error", needs="staged_margins")
    stumps = Cell("adaboost", problem(d=10), 1, 0.1, n=1, settings={"n_estimators": 30})
    found: list[Check] = [
        promise,
        promise.foil("the error on fresh points", quantity="test_error"),
        runtime(
            stumps.sweep(n=[2**15, 2**16, 2**17, 2**18]),
            N,
            Formula(r"$n\,\ln n$", lambda n: n * math.log(n)),
        ),
        Bound(
            spheres,
            ROUNDS,
            Formula(r"$\exp(-2\Sigma_t\,(1/2-e_t)^2)$", "exponential"),
            needs="staged_margins",
            quantity="product",
            quantity_label=product.label,
        ),
        Exhibit(
            spheres,
            ROUNDS,
            quantity="test_error",
            reference=Formula("training error", "training_error"),
            note="On this problem Hastie, Tibshirani and Friedman report a test error of 45.8% "
            "for one stump, and of 5.8% after 400 rounds. Stumps that vote ±1, as here, are not "
            "expected to reach the second figure. The test error that slide 39 shows still "
            "falling is that of trees, on the letter data.",
        ),
        Exhibit(spheres, ROUNDS, quantity="least_margin", quantity_label="least training margin"),
    ]
    if letter := data_problem(LETTER):
        settings = {"n_estimators": profile.pick(5, 100)}
        found.append(
            Exhibit(
                [
                    Cell(
                        "adaboost",
                        letter,
                        trials=1,
                        n=16_000,
                        settings=settings,
                        trial=letter_trial,
                    )
                ],
                ROUNDS,
                quantity="test error, %",
                view="listing",
                title="Boosting trees on the letter data (slide 39)",
                note="The first 16,000 rows train and the rest test. The published figures are "
                "those of Schapire, Freund, Bartlett and Lee (1998). Data by David Slate "
                "(1991), doi:10.24432/C5ZP40.",
            )
        )
    return found


CLAIM = Claim(
    name="adaboost",
    order=6,
    title="AdaBoost drives the training error down exponentially",
    source="Slides 31 to 39; Freund and Schapire (1997)",
    rate=r"$\Pi_t\,2\sqrt{e_t(1-e_t)}$",
    statement=(
        "Give a hypothesis of weighted error $e_t$ the weight "
        r"$\frac{1}{2}\ln\frac{1-e_t}{e_t}$, and reweight the examples so that it is wrong on "
        r"half. The vote's training error is at most $\Pi_t\,2\sqrt{e_t(1-e_t)} \leq "
        r"\exp(-2\Sigma_t\,(1/2-e_t)^2)$. After the training error reaches 0 the margins go on "
        "growing, and the test error can go on falling."
    ),
    assumptions=[
        "There are two classes. The bounds hold on every sample, and say nothing of the test error."
    ],
    departures=[
        "The weak hypotheses are stumps of least weighted error. Test error is counted on "
        "10,000 fresh points.",
        "For the 26 letters the weights are those of SAMME, and the trees are scikit-learn's, "
        "split by entropy with two rows a leaf, where the slide has C4.5. The full profile runs "
        "100 rounds, and the quick one 5.",
        only_with(LETTER, "The table for the letter data"),
    ],
    checks=checks,
)
