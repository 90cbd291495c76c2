"""What a smaller chance of failure costs, in the plane, where d hides none of it."""

import math
from typing import Any

from suite.claims import Cell, Claim, Profile, problem
from suite.claims.checks import Bound, Check, Exhibit, Formula, Level
from suite.claims.common import LOG_DELTA
from suite.loading.catalog import LEARNERS
from suite.measure.batch import fit, score
from suite.measure.trial import Trial
from suite.problems.base import Row

COST = Formula(r"$n\,\epsilon$", "loss * n", name="cost")
CHERNOFF = Formula(
    r"$\frac{1 + 2\sqrt{\nu(1-\nu)}}{1-2\nu}\,\ln(2/\delta)$",
    lambda nu, delta: (1 + 2 * math.sqrt(nu * (1 - nu))) / (1 - 2 * nu) * math.log(2 / delta),
)
# ERM's signed angle has Laplace's law. The median of three passes the point that each of them
# passes with probability q, with probability 3q² - 2q³.
LAWS = {
    "erm": Formula(r"$\ln(1/\delta)/2$", lambda delta: math.log(1 / delta) / 2),
    "disjoint-vote": Formula(
        "the median of three",
        lambda delta: -1.5 * math.log(1 - 2 * math.sin(math.asin(1 - delta) / 3)),
    ),
}


def vote_trial(trial: Trial) -> Row:
    """In the plane, a vote of nearby halfspaces is the median one, whose error is exact."""
    instance = trial.instance()
    vote = trial.learner(estimator=LEARNERS.load("erm")(fit_intercept=False))
    fit(trial, vote, instance.oracle())
    side, target = instance.frame.side, instance.frame.target
    normals = [voter.coef_[0] for voter in vote.estimators_]
    normals.sort(key=lambda w: math.atan2(w @ side, w @ target))
    return instance.score_halfspace(normals[len(normals) // 2])


def random_stop_trial(trial: Trial) -> Row:
    """Stopping at a random example costs the mean only a logarithm, but the tail a power."""
    instance, learner = trial.instance(), trial.learner(fit_intercept=False)
    learner.fit(*instance.oracle().examples(int(trial.streams("stop").integers(2, trial.n))))
    return score(trial, learner, instance)


@Claim.of(
    title="Confidence costs only a logarithm",
    source="Larsen (2023); Aden-Ali and others (2024); Balcan and Haghtalab, Sections 3.1 and 5.1",
    rate=r"$\ln(1/\delta)/\epsilon$",
    statement=(
        r"Excess error $\epsilon$ with probability $1-\delta$ takes a sample that is linear in "
        r"$\ln(1/\delta)$. In the plane, Chernoff's bound gives ERM the constant: $n\,\epsilon$ is "
        f"at most {CHERNOFF.label}. The optimal PAC learners and our own are held to it too."
    ),
    assumptions=["The marginal is Gaussian, in the plane. The noise is none, or random at 0.2."],
    departures=[
        r"The sample is fixed, and $\epsilon$ is the $1-\delta$ quantile of the excess error. That "
        r"falls as $1/n$, so $n\,\epsilon$ is the sample that a unit of $1/\epsilon$ takes.",
        "The sources give no constants. The bound and the two exact laws are ours, and the bound "
        "is proved only for ERM.",
        "The voters are exact ERM. Bagging has 15 throughout, where the theorem's number grows.",
    ],
    under_test=["robust"],
)
def confidence(profile: Profile) -> list[Check]:
    # The laws are limits, from which a voter with only 33 examples is 5% away.
    clean = Cell("erm", problem(2), 1, n=300)
    noisy = clean.but(noise="rcn", nu=0.2, n=400).sweep(learner=["erm", "robust"])
    votes = clean.but(trial=vote_trial).sweep(learner=["disjoint-vote", "bagging"])
    trials = {0.1: 1000, 0.01: 1400, 0.001: profile.pick(5600, 10_000)}
    # A law needs each quantile within a few percent, where a bound needs only a count of misses.
    for_a_law = {0.1: 3000, 0.01: 4000, 0.001: 10_000}
    cells = [
        cell.but(delta=delta, trials=count)
        for cell in [clean, *votes, clean.but(learner="robust"), *noisy]
        for delta, count in (for_a_law if cell in (clean, votes[0]) else trials).items()
    ]
    read: dict[str, Any] = {"axis": LOG_DELTA, "quantity": COST, "statistic": "quantile"}
    kept, under_noise = (
        Bound([c for c in cells if c["nu"] == nu], stated=CHERNOFF, sense="probability", **read)
        for nu in (0, 0.2)
    )
    stopping = [cell.but(trials=1000, trial=random_stop_trial) for cell in cells[:3]]
    exact = [
        Level([c for c in cells if c.learner == name and not c["nu"]], stated=law, **read)
        for name, law in LAWS.items()
    ]
    foil = kept.foil("ERM that stops at a random example", cells=stopping)
    return [
        kept,
        foil,
        under_noise,
        *exact,
        Exhibit(cells, by=["nu"], view="price_of_confidence", **read),
    ]
