import math

from suite.claims import EPSILON, Bound, Check, Claim, Formula, Profile, Rate
from suite.claims.slides._boolean import (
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
    trials = profile.pick(100, 250)
    classes = [
        (boolean_cell("conjunction", "conjunction", 1, 32, 2 * trials), [32, 64, 128, 256], LINEAR, OCCAM),
        (boolean_cell("three-cnf", "cnf", 3, 8, trials), [4, 8, 16, 32], CUBIC, CNF_OCCAM),
    ]
    found: list[Check] = []
    for base, sizes, rate, bound in classes:
        sweeps = [(over_variables(base, sizes), VARIABLES), (base.sweep(epsilon=profile.pick(*EPSILONS)), EPSILON)]
        for cells, axis in sweeps:
            found += [Rate(cells, axis, rate), Bound(cells, axis, bound, title="Occam's bound")]
    return found


CLAIM = Claim(
    name="conjunctions",
    order=2,
    title="Conjunctions and 3-CNF formulas are learnt by elimination",
    source="Slide 19; Valiant (1984)",
    rate=r"$n/\epsilon$, and $n^3/\epsilon$",
    statement=(
        r"Start with every literal, or every clause of up to three literals, and delete those that a positive "
        r"example makes false. What is left fits the sample, so $(\ln|H| + \ln(1/\delta))/\epsilon$ examples give "
        r"error at most $\epsilon$ with probability $1-\delta$. For conjunctions of $n$ variables $|H| = 3^n + 1$. "
        r"For 3-CNF formulas $\lg|H|$ is at most the number of clauses, about $4n^3/3$."
    ),
    assumptions=["The labels are those of a conjunction, or of a 3-CNF formula. The distribution is arbitrary."],
    departures=[
        HARD_DISTRIBUTION + r" Here $k$ is the length of a clause, and a random half of the points at distance $k$ "
        "are negative. Under uniform bits such a target would be almost always false, and no example would be needed."
    ],
    checks=checks,
    timed_n=lambda d, k, epsilon: math.comb(d, k) / (4 * epsilon),
)
