"""Wrong learners for the claims under adversarial and malicious noise."""

import numpy as np

from suite.learners.halfspaces import filtered, localization, polynomial, validated
from suite.solvers import outliers
from tests.mutants.halfspaces import FIRST_LABEL, GRID, MEDIANS, ONE_ROUND_FEWER, WIDE_HINGE
from tests.mutants.mutant import Mutant, edit, swap, wastes_a_third, wastes_d


def _least_squares(A, y, solver):
    return np.linalg.lstsq(A, y, rcond=None)[0]


MUTANTS = [
    wastes_a_third("agnostic-erm", "erm"),
    Mutant("agnostic-erm", "erm", "tries only 32 directions in the plane", GRID),
    wastes_a_third("kearns-li", "kearns-li"),
    Mutant(
        "kearns-li",
        "kearns-li",
        "validates on a 32nd of the examples",
        edit(validated.KearnsLi._validation_size, "12 /", "12 / 32 /"),
    ),
    Mutant(
        "kearns-li",
        "kearns-li",
        "makes a quarter of the calls",
        edit(validated.KearnsLi._runs_needed, "float(2 *", "float(0.5 *"),
    ),
    wastes_a_third("averaging-adversarial", "averaging"),
    wastes_d("averaging-adversarial", "averaging"),
    Mutant("averaging-adversarial", "averaging", "takes each coordinate's median", MEDIANS),
    wastes_a_third("outlier-averaging", "outlier-averaging"),
    Mutant(
        "outlier-averaging",
        "outlier-averaging",
        "does not cap a point's weight",
        edit(filtered.smooth_boost, "np.minimum(weights, 0,", "np.minimum(weights, 50,"),
    ),
    Mutant(
        "outlier-averaging",
        "outlier-averaging",
        "filters only above ten times the variance",
        edit(outliers.variance_limit, "return 2 *", "return 20 *"),
    ),
    wastes_d("localization-adversarial", "localization"),
    Mutant("localization-adversarial", "localization", "stops a round early", ONE_ROUND_FEWER),
    wastes_a_third("biased-halfspaces", "chow-localization"),
    Mutant(
        "biased-halfspaces",
        "chow-localization",
        "prunes long points, but has no spectral filter",
        edit(filtered.chow_halfspace, "spectral_weights(Z[kept], soft=False) > 0", "True"),
    ),
    wastes_a_third("l1-polynomial", "l1-polynomial"),
    Mutant(
        "l1-polynomial",
        "l1-polynomial",
        "minimises the squared loss",
        swap(polynomial, "l1_regression", _least_squares),
    ),
    Mutant(
        "l1-polynomial",
        "l1-repeated",
        "keeps its first run",
        edit(polynomial.RepeatedL1Regression._candidates, "range(runs)", "range(1)"),
    ),
    wastes_a_third("least-degree", "l1-polynomial"),
    Mutant(
        "least-degree",
        "l1-polynomial",
        "minimises the squared loss",
        swap(polynomial, "l1_regression", _least_squares),
    ),
    wastes_a_third("ptas", "ptas"),
    Mutant(
        "ptas",
        "ptas",
        "has a strip a quarter as wide",
        edit(localization.StripPolynomial._fit_oracle, "self.strip_ratio", "self.strip_ratio / 4"),
    ),
    wastes_a_third("localization-malicious", "localization-outlier"),
    Mutant(
        "localization-malicious",
        "localization-outlier",
        "does not filter for its first vector",
        swap(localization.OutlierLocalization, "_start", localization.Localization._start),
    ),
    Mutant(
        "localization-malicious",
        "localization-outlier",
        "computes the band's weights, and does not use them",
        edit(localization.OutlierLocalization._band_step, "current, weights)", "current)"),
    ),
    Mutant("hinge-malicious", "localization", "has a hinge wider than its band", WIDE_HINGE),
    Mutant(
        "hinge-malicious",
        "localization",
        "removes outliers after all",
        swap(localization.Localization, "_band_step", localization.OutlierLocalization._band_step),
    ),
    wastes_a_third("malicious-limit", "erm"),
    Mutant("malicious-limit", "erm", "reads only the first label of each point", FIRST_LABEL),
]
