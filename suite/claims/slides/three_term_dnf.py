import math
from typing import Any

from suite.claims import (
    EPSILON,
    Bound,
    Cell,
    Check,
    Claim,
    Exhibit,
    Polynomial,
    Profile,
    Rate,
    runtime,
)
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
from suite.problems.boolean.formulas import Colouring

PROPER_OCCAM = occam(lambda n: 3 * math.log(3**n + 1), r"3\,\ln(3^n+1)")


def graphs(learner: str, trials: int, **settings: Any) -> list[Cell]:
    """Each cell's sample is the whole of a graph."""
    problems = [Colouring(d) for d in (12, 18, 24, 30, 36, 42)]
    return [Cell(learner, one, trials, n=one.size, settings=settings) for one in problems]


def checks(profile: Profile) -> list[Check]:
    improper = boolean_cell("three-term-dnf", "dnf", 3, 8, profile.pick(100, 250))
    by_size, by_epsilon = (
        over_variables(improper, [4, 8, 16, 32]),
        improper.sweep(epsilon=profile.pick(*EPSILONS)),
    )
    proper = improper.but(learner="three-term-search").sweep(d=[4, 8, 12, 16])
    trials = profile.pick(240, 400)
    capped = graphs("three-term-search", trials, max_steps=3 * 10**8, on_inconsistent="best-effort")
    return [
        Rate(by_size, VARIABLES, CUBIC),
        Bound(by_size, VARIABLES, CNF_OCCAM, title="Occam's bound"),
        Rate(by_epsilon, EPSILON, CUBIC),
        Bound(proper, VARIABLES, PROPER_OCCAM, title="Proper search"),
        Exhibit([*by_size, *proper], VARIABLES, title="The price of polynomial time"),
        runtime(improper.sweep(d=[6, 12, 24, 48]), VARIABLES, CLAUSES, n=lambda: 200_000),
        Polynomial(
            capped,
            VARIABLES,
            quantity="steps",
            statistic="median",
            expected="violated",
            title="Proper search on graph colouring",
            note="Three terms fit these examples exactly when they colour a random graph with "
            "three colours. A step is one test of a term on an example; the median is shown, "
            "and a search that passes max steps is cut off.",
        ),
        Exhibit(
            [*graphs("three-term-dnf", trials), *capped],
            VARIABLES,
            quantity="seconds",
            title="Both learners on graph colouring",
        ),
    ]


CLAIM = Claim(
    name="three-term-dnf",
    order=3,
    title="3-term DNF is easy once the hypothesis may be a 3-CNF formula",
    source="Slides 19 and 20; Pitt and Valiant (1988)",
    rate=r"$n^3/\epsilon$ in polynomial time",
    statement=(
        r"Finding an OR of three terms that fits a sample is NP-hard, although $O(n/\epsilon)$ "
        r"examples would do. But $T_1 \vee T_2 \vee T_3$ is the conjunction of all clauses "
        r"$a \vee b \vee c$ with one literal from each term. Learning it as a 3-CNF formula "
        r"takes polynomial time and $O(n^3/\epsilon)$ examples."
    ),
    assumptions=[
        "The labels are those of an OR of three terms. The distribution is arbitrary.",
        "The hardness concerns hypotheses that are themselves three terms, and assumes that NP "
        "differs from RP.",
    ],
    departures=[
        HARD_DISTRIBUTION
        + r" Here $k = 3$, and the three terms are true at that point, each on its own quarter of "
        "the variables.",
        "Proper search is plain backtracking. Its time illustrates the hardness, and proves "
        "nothing about other searches.",
    ],
    checks=checks,
    timed_n=lambda d, epsilon: math.comb(d, 3) / (4 * epsilon),
)
