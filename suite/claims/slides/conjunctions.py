import math

from suite.claims import EPSILON, Bound, Check, Claim, Formula, Profile, Rate, runtime
from suite.claims.slides._boolean import (
    CLAUSES,
    CNF_OCCAM,
    CUBIC,
    EPSILONS,
    HARD_DISTRIBUTION,
    VARIABLES,
    boolean_cell,
    occam,
    over_variables,
)

LINEAR = Formula(r"$n/\epsilon$", lambda d, epsilon: d / epsilon)
OCCAM = occam(lambda n: math.log(3**n + 1))


def checks(profile: Profile) -> list[Check]:
    trials, epsilons = profile.pick(100, 250), profile.pick(*EPSILONS)
    conjunction = boolean_cell("conjunction", "conjunction", 1, 32, 2 * trials)
    clauses = boolean_cell("three-cnf", "cnf", 3, 8, trials)
    classes = [
        (conjunction, profile.pick([32, 64, 128, 256], [32, 64, 256, 1024, 3200]), LINEAR, OCCAM),
        (clauses, [4, 8, 16, 32], CUBIC, CNF_OCCAM),
    ]
    found: list[Check] = []
    for base, sizes, rate, bound in classes:
        for cells, axis in [
            (over_variables(base, sizes), VARIABLES),
            (base.sweep(epsilon=epsilons), EPSILON),
        ]:
            found += [Rate(cells, axis, rate), Bound(cells, axis, bound, title="Occam's bound")]
    time = Formula(r"$n^2/\epsilon$", lambda d, epsilon: d**2 / epsilon)
    timed = [
        (conjunction.sweep(d=[64, 128, 256, 512]), VARIABLES),
        (conjunction.but(d=64).sweep(epsilon=EPSILONS[0]), EPSILON),
    ]
    return [
        *found,
        found[0].foil(
            "the next faster rate",
            Formula(r"$\sqrt{n}/\epsilon$", lambda d, epsilon: d**0.5 / epsilon),
        ),
        found[4].foil(
            "the rate of 2-CNF", Formula(r"$n^2/\epsilon$", lambda d, epsilon: d**2 / epsilon)
        ),
        *(
            runtime(cells, axis, time, n=lambda d, epsilon: 120 * d / epsilon)
            for cells, axis in timed
        ),
        runtime(clauses.sweep(d=[6, 12, 24, 48]), VARIABLES, CLAUSES, n=lambda: 200_000),
    ]


CLAIM = Claim(
    name="conjunctions",
    order=2,
    title="Conjunctions and 3-CNF formulas are learnt by elimination",
    source="Slide 19; Valiant (1984)",
    rate=r"$n/\epsilon$, and $n^3/\epsilon$",
    statement=(
        "Start with every literal, or every clause of up to three literals, and delete those "
        "that a positive example makes false. What is left fits the sample, so "
        r"$(\ln|H| + \ln(1/\delta))/\epsilon$ examples give error at most $\epsilon$ with "
        r"probability $1-\delta$. For conjunctions of $n$ variables $|H| = 3^n + 1$. For 3-CNF "
        r"formulas $\lg|H|$ is at most the number of clauses, about $4n^3/3$."
    ),
    assumptions=[
        "The labels are those of a conjunction, or of a 3-CNF formula. The distribution is "
        "arbitrary."
    ],
    departures=[
        HARD_DISTRIBUTION
        + (
            " Here $k$ is the length of a clause, and a random half of the points at distance "
            "$k$ are negative. Under uniform bits such a target would be almost always false, "
            "and no example would be needed."
        )
    ],
    checks=checks,
    timed_n=lambda d, k, epsilon: math.comb(d, k) / (4 * epsilon),
)
