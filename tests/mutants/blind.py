"""Wrong learners that were written from the learners' source alone, without reading the checks."""

import numpy as np

from suite.learners import boolean, crowd, votes
from suite.learners.boosting import adaboost, conversions, majority, martingale
from suite.learners.halfspaces import (
    active_perceptron,
    any_marginal,
    averaging,
    baselines,
    consistent,
    filtered,
    localization,
    margin_active,
    polynomial,
    sgd,
    validated,
)
from suite.learners.online import weighted_majority, winnow
from suite.loading.catalog import LEARNERS
from suite.solvers import outliers
from tests.mutants.mutant import Mutant, edit


def changed(claim, learner, fault, function, old, new):
    return Mutant(claim, learner, fault, edit(function, old, new))


def reading(claim, learner, fault, rows):
    """It is fitted to `rows(y)` alone, of the sample that it pays for."""

    def change(patch):
        kind = LEARNERS.load(learner)
        fit = kind.fit
        patch.setattr(kind, "fit", lambda self, X, y: fit(self, X[rows(y)], y[rows(y)]))

    return Mutant(claim, learner, fault, change)


def _every_other_positive(y):
    return np.flatnonzero((y <= 0) | (np.cumsum(y > 0) % 2 == 1))


def _a_quarter_twice(y):
    return np.arange(len(y)) % (len(y) - len(y) // 4)


HALF_THE_POSITIVES = "skips every other positive example", _every_other_positive
REPEATS = "reads its first quarter again, in place of its last", _a_quarter_twice
VOTE, RANDOM_EXPERT = "weighted-majority", "randomized-weighted-majority"

MUTANTS = [
    reading("realizable", "max-margin", *HALF_THE_POSITIVES),
    changed(
        "optimal-pac",
        "disjoint-vote",
        "needs all three voters for a positive",
        votes.SubsampleVote._score,
        "return total /",
        "return (total + 1 - len(self.estimators_)) /",
    ),
    changed(
        "margin-active",
        "margin-active",
        "narrows its band by √2 in a round, and not by 2",
        margin_active.MarginActive._learn,
        "2**k",
        "2 ** ((k + 1) / 2)",
    ),
    reading("averaging-rcn", "averaging", *REPEATS),
    changed(
        "rcn-any-marginal",
        "bfkv",
        "trusts its first rule everywhere",
        any_marginal.BFKV._rules,
        "while len(X) > few:",
        "while len(X) > few and not rules:",
    ),
    changed(
        "sparse-halfspaces",
        "sparse-averaging",
        "allows the L1 norm of half the sparsity",
        averaging.SparseAveraging._normal,
        "(w, self.sparsity)",
        "(w, max(self.sparsity // 2, 1))",
    ),
    reading("class-conditional", "unbiased-least-squares", *REPEATS),
    reading("massart-erm", "erm", *HALF_THE_POSITIVES),
    changed(
        "localization-massart",
        "localization",
        "may turn by a right angle in every round",
        localization.Localization._minimise_hinge,
        "current.alpha",
        "math.pi / 2",
    ),
    changed(
        "localization-polynomial",
        "localization-polynomial",
        "fits its polynomial to half of the band's labels",
        localization.PolynomialLocalization._band_step,
        "batch.X, batch.labels()",
        "batch.X[::2], batch.labels()[::2]",
    ),
    changed(
        "active-perceptron",
        "active-perceptron",
        "does not narrow its band by 1 - 2ν",
        active_perceptron.ActivePerceptron._refine,
        "self.band_ratio * h *",
        "self.band_ratio *",
    ),
    changed(
        "massart-any-marginal",
        "leaky-list",
        "has half the leak",
        any_marginal.LeakyDecisionList._next_rule,
        "min(self.nu + self.epsilon / 2, 0.5)",
        "min(self.nu + self.epsilon / 2, 0.5) / 2",
    ),
    changed(
        "massart-any-marginal",
        "filtertron",
        "keeps its last iterate, and not its best",
        any_marginal.FilterTron._normal,
        'self.keep == "best"',
        "False",
    ),
    changed(
        "perspectron",
        "perspectron",
        "keeps its last iterate, without validation",
        sgd.Perspectron._normal,
        "np.count_nonzero(wrong, axis=1).argmin()",
        "0",
    ),
    changed(
        "nonconvex-sgd",
        "nonconvex-sgd",
        "narrows its sigmoid to √ε, and not to ε",
        sgd.NonconvexSGD._learn,
        "self.epsilon * math.sqrt(contrast)",
        "math.sqrt(self.epsilon * contrast)",
    ),
    reading("tsybakov-erm", "erm", *REPEATS),
    changed(
        "tsybakov-active",
        "tsybakov-active",
        "gives every round as many labels as the last",
        margin_active.TsybakovActive._learn,
        "n * rounds_left * (last / width) ** (2 * self.kappa)",
        "n",
    ),
    changed(
        "agnostic-erm",
        "erm",
        "minimises the total violation, and not the errors",
        consistent.ExactERM._normal,
        "self.exact_ = True",
        "self.exact_ = True; return separation.least_violation(X * y[:, None])",
    ),
    changed(
        "kearns-li",
        "kearns-li",
        "keeps the answer that validates worst",
        validated.ValidatedLearner._choose,
        "self.estimator_ = min(",
        "self.estimator_ = max(",
    ),
    changed(
        "outlier-averaging",
        "outlier-averaging",
        "filters along one direction, once",
        outliers.spectral_weights,
        "while weights.any():",
        "for _ in range(1):",
    ),
    changed(
        "localization-adversarial",
        "localization",
        "does not narrow its hinge with its band",
        localization.Localization._minimise_hinge,
        "current.gamma",
        "self.band_ratio * math.pi / 2",
    ),
    changed(
        "biased-halfspaces",
        "chow-localization",
        "keeps its whole slice, without rejection",
        filtered.ChowLocalization._estimates,
        "acceptance(batch.X @ w, t, sigma)",
        "1",
    ),
    changed(
        "l1-polynomial",
        "l1-polynomial",
        "thresholds at 0, and not where it errs least",
        polynomial.L1PolynomialRegression._fit,
        "best_threshold(values.clip(-1, 1).round(_DECIMALS), y)",
        "0.0",
    ),
    changed(
        "l1-polynomial",
        "l1-repeated",
        "validates on 1/ε examples, and not on 1/ε²",
        polynomial.RepeatedL1Regression._validation_size,
        "self.epsilon**2",
        "self.epsilon",
    ),
    changed(
        "ptas",
        "ptas",
        "fits its polynomial everywhere, and not in the strip",
        localization.StripPolynomial._fit_oracle,
        "n, Band.around(self.halfspace_.coef_[0], self.width_)",
        "n",
    ),
    changed(
        "localization-malicious",
        "localization-outlier",
        "does not skip a band that loses half its weight",
        localization.OutlierLocalization._band_step,
        "weights.mean() < 1 - _MOST_REMOVED",
        "not weights.any()",
    ),
    changed(
        "decision-lists",
        "decision-list",
        "gives the last fiftieth of its rows to the default",
        boolean.DecisionList._fit,
        "if index < 0:",
        "left = np.bitwise_count([positives, negatives]).sum(axis=1)\n"
        "        if 50 * left.sum() < len(y):\n"
        "            index, label = 0, left[0] > left[1]\n"
        "        if index < 0:",
    ),
    reading("conjunctions", "conjunction", *HALF_THE_POSITIVES),
    reading("three-term-dnf", "three-term-dnf", *REPEATS),
    changed(
        "majority-of-three",
        "majority-of-three",
        "trains the third on the original distribution",
        majority.MajorityOfThree._learn,
        "boost(split,",
        "boost(source,",
    ),
    changed(
        "confidence-boosting",
        "confidence-boosting",
        "gives every run the same sample",
        conversions.ConfidenceBoosting._learn,
        "[wrapped.fit(*oracle.examples(n)) for _ in range(runs)]",
        "[wrapped.fit(*one) for one in [oracle.examples(n) for _ in range(runs)][:1] * runs]",
    ),
    changed(
        "adaboost",
        "adaboost",
        "gives every hypothesis the same vote",
        adaboost.AdaBoost._votes,
        "np.array([-alpha, alpha])",
        "self.estimator_weights_.mean() * np.array([-1, 1])",
    ),
    changed(
        "martingale-boosting",
        "martingale-boost",
        "never turns a test's commoner vote",
        martingale._balanced_tests,
        "np.where(votes_positive, kept, 1 - kept)",
        "1.0 * votes_positive",
    ),
    changed(
        VOTE,
        VOTE,
        "penalises only the experts who wrongly say 1",
        weighted_majority.vote,
        "advice[i, j] != (y[i] > 0)",
        "advice[i, j] and y[i] < 0",
    ),
    changed(
        RANDOM_EXPERT,
        RANDOM_EXPERT,
        "lets no weight fall below β⁸ of the leader's",
        weighted_majority.vote,
        "gap = losses[j] - least",
        "gap = min(losses[j] - least, 8)",
    ),
    changed(
        "winnow",
        "winnow",
        "zeroes a weight where it should halve it",
        winnow._rounds,
        "exponents[j] + y[i]",
        "exponents[j] + (1 if y[i] > 0 else -10**6)",
    ),
    changed(
        "winnow-extensions",
        "randomized-winnow",
        "starts its weights at 1, and not at r/n",
        winnow.RandomizedWinnow._rule,
        "self.relevant / self.n_features_in_",
        "1.0",
    ),
    changed(
        "mistake-bound-to-pac",
        "online-to-pac",
        "halves its count of survived examples after a mistake, and does not reset it",
        conversions.OnlineToPAC._learn,
        "run, self.mistakes_ = 0, self.mistakes_ + 1",
        "run, self.mistakes_ = run // 2, self.mistakes_ + 1",
    ),
    changed(
        "crowd",
        "crowd-boosting",
        "trains the second on the suspects as they come, without balancing",
        crowd.CrowdBoosting.learn,
        "np.concatenate(halves)",
        "rng.choice(len(X), 2 * small)",
    ),
    changed(
        "human-noise",
        "cluster-threshold",
        "takes the two clusters to be equally large",
        baselines._between_clusters,
        "variance * prior_log_odds",
        "0",
    ),
]
