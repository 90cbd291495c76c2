import math

from suite.claims import (
    EPSILON,
    Axis,
    Bound,
    Cell,
    Check,
    Claim,
    Formula,
    Profile,
    Rate,
    make_problem,
)
from suite.claims.slides._winnow import winnow_bound

VARIABLES = 64
STATED = Formula(
    r"$(M/\epsilon)\,\ln(M/\delta)$",
    lambda mistake_bound, epsilon, delta: mistake_bound / epsilon * math.log(mistake_bound / delta),
)
MOST_DRAWS = Formula(
    r"$1 + (M+1)\,L$",
    lambda mistake_bound, epsilon, delta: (
        1 + (mistake_bound + 1) * math.ceil(math.log((mistake_bound + 1) / delta) / epsilon)
    ),
)


def conversion(r: int, trials: int) -> Cell:
    settings = {"estimator": "winnow", "mistake_bound": int(winnow_bound(VARIABLES, r))}
    problem = make_problem("disjunction", d=VARIABLES, r=r)
    # Far more examples than the bound, which the learner must meet by stopping of its own accord.
    return Cell("online-to-pac", problem, trials, 0.05, n=10**7, settings=settings)


def checks(profile: Profile) -> list[Check]:
    trials = profile.pick(60, 100)
    sweeps = [
        (
            conversion(4, trials).sweep(
                epsilon=[0.1, 0.05, 0.025, 0.0125, profile.pick(0.00625, 0.001)]
            ),
            EPSILON,
        ),
        (
            [conversion(r, trials) for r in (1, 2, 4, 8, 16)],
            Axis("mistake_bound", "mistake bound $M$"),
        ),
    ]
    target = Formula(r"$\epsilon$", lambda epsilon: epsilon)
    found: list[Check] = [
        check
        for cells, axis in sweeps
        for check in (
            Rate(cells, axis, STATED),
            Bound(cells, axis, MOST_DRAWS, title="With its constant"),
            Bound(
                cells,
                axis,
                target,
                quantity="error",
                quantity_label="90% quantile of the error",
                statistic="quantile",
                sense="probability",
            ),
        )
    ]
    hasty = [cell.but(settings=cell.settings | {"epsilon": 0.5}) for cell in sweeps[0][0]]
    return [
        *found,
        found[2].foil(r"a run that is only long enough for $\epsilon = 1/2$", cells=hasty),
    ]


CLAIM = Claim(
    name="mistake-bound-to-pac",
    order=12,
    title="A mistake bound gives a PAC learner",
    source="Slide 63",
    rate=STATED.label,
    statement=(
        "Run a learner that makes at most $M$ mistakes on random examples, and update it on its "
        "mistakes alone. Output the first hypothesis to survive "
        r"$L = \lceil \ln((M+1)/\delta)/\epsilon \rceil$ examples in a row. It has error at most "
        r"$\epsilon$ with probability $1-\delta$, and is found within $(M+1)\,L$ examples."
    ),
    assumptions=[
        "The mistake bound holds for every order of the examples, which are drawn independently."
    ],
    departures=[
        "The slide gives no construction, and this is the usual one. One more example starts "
        "the learner.",
        "The learner is Winnow on a disjunction of $r$ among $n$ variables, with "
        r"$M = 2 + 3r\,(1 + \lg n)$. The positive points have mass $2\epsilon$ in all, and one "
        "relevant bit each, so that every mistake is slow to come. Error is summed exactly.",
    ],
    checks=checks,
)
