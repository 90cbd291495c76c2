"""Learning without noise."""

import math

from suite.claims import EPSILON, Cell, Claim, Profile, make_problem, problem, runtime
from suite.claims.checks import LOG_EPSILON, Bound, Check, D, Exhibit, Formula, N, Rate
from suite.claims.common import (
    CONSTANT,
    D_OVER_EPSILON,
    LINEAR_IN_D,
    LOG_CONCAVE,
    MEANS_ANGLE,
    across,
)
from suite.claims.own_learner import closed_form, pins

CONSISTENT = Formula(
    r"$(d\,\ln(1/\epsilon) + \ln(1/\delta))/\epsilon$",
    lambda d, epsilon, delta: (d * math.log(1 / epsilon) + math.log(1 / delta)) / epsilon,
)
LARGEST_MARGIN = Formula(r"$0.50\,d/n$", lambda d, n: 0.5 * d / n)
LEARNERS = ["consistent-lp", "max-margin"]


@Claim.of(
    title="Without noise, any consistent halfspace will do",
    source="Balcan and Haghtalab, Section 3.1 and program (1)",
    rate=CONSISTENT.label,
    statement=(
        r"If some halfspace labels every point correctly, then with probability $1-\delta$ every "
        "halfspace that is consistent with "
        r"$m = O\left(\frac{1}{\epsilon}\left(d\,\ln\frac{1}{\epsilon} + "
        r"\ln\frac{1}{\delta}\right)\right)$ examples has error at most $\epsilon$. "
        r"One is found by solving $y\,(v \cdot x) \geq 1$ for all examples $(x, y)$."
    ),
    assumptions=[
        "The labels are those of a halfspace through the origin.",
        "The marginal is arbitrary.",
    ],
    departures=[
        "The program has many solutions and the solver's choice matters, so two are measured: "
        r"the vertex with the least mean of $y\,(v \cdot x)$, which is a linear program, and the "
        "solution of largest margin.",
        r"The marginal is Gaussian, where the factor $\ln(1/\epsilon)$ is not needed.",
    ],
    timed_n=lambda d, epsilon: d / epsilon,
)
def realizable(profile: Profile) -> list[Check]:
    base = Cell("max-margin", problem(d=10), trials=profile.pick(100, 200), epsilon=0.04)
    over_d = base.sweep(learner=LEARNERS, d=[4, 8, 16, 32, 64])
    # The error varies less as d grows, and each fit costs more.
    over_d += profile.pick([], [base.but(d=2), base.but(d=200, trials=40)])
    epsilons = profile.pick([0.08, 0.04, 0.02, 0.01], [0.08, 0.04, 0.01, 0.0025, 0.0008])
    over_epsilon = Rate(base.sweep(learner=LEARNERS, epsilon=epsilons), EPSILON, CONSISTENT)
    fixed = base.but(d=50, epsilon=None, n=1000, trials=profile.pick(30, 100))
    literal = fixed.but(
        learner="consistent-lp", settings={"solver": "literal"}, label="consistent-lp, no objective"
    )
    sizes = [125, 250, 500, 1000]
    timed = base.sweep(learner=LEARNERS, epsilon=[0.04, 0.02, 0.01, 0.005])
    fitting = base.but(epsilon=None, n=200, trials=20, loss="training_error")
    fitted = fitting.sweep(learner=LEARNERS, d=[4, 16])
    zero = Formula("0", lambda: 0.0)
    averaging = base.but(learner="averaging").sweep(epsilon=[0.08, 0.04, 0.02, 0.01])
    return [
        Rate(over_d, D, CONSISTENT),
        over_epsilon,
        over_epsilon.foil("a learner that is not consistent", cells=averaging),
        Bound(fitted, D, zero, quantity="training_error", title="Every example is fitted"),
        closed_form(fixed.sweep(n=sizes[2:]), N, LARGEST_MARGIN, title="The largest margin"),
        # So few points are nearly orthogonal, and the largest margin lies along their mean.
        closed_form(fixed.but(d=200).sweep(n=[20, 40]), N, MEANS_ANGLE, tolerance=0.05),
        Exhibit(
            [*fixed.sweep(learner=LEARNERS, n=sizes), *literal.sweep(n=sizes)],
            N,
            quantity="error",
            reference=LARGEST_MARGIN,
            note=r"The curve $0.50\,d/n$ is the maximum-margin solution's error for large $d$ "
            "and $n/d$. With no objective, as the chapter writes the program, the solver stops "
            "at the first vertex it meets.",
            title="The choice of solution",
        ),
        runtime(base.sweep(learner=LEARNERS, d=[4, 12, 32, 64]), D, n=lambda: 100_000),
        runtime(timed, EPSILON, n=lambda d, epsilon: 300 * d / epsilon),
        *pins(base.but(learner=LEARNERS[0], n=200).sweep(d=[8, 32]), D, loss=[0.0185, 0.0763]),
    ]


SCALED = Formula(r"$m\,\epsilon/d$", "draws * epsilon / d", name="scaled_draws")


@Claim.of(
    title="A vote of three consistent learners removes the logarithm",
    source="Larsen (2023); Aden-Ali and others (2024); Rawal and Zhivotovskiy (2026)",
    rate=r"$d/\epsilon$, at a fixed $\delta$",
    statement=(
        r"Without noise, a consistent learner for a class of VC dimension $d$ can need "
        r"$d\,\ln(1/\epsilon)/\epsilon$ examples. The majority of three copies, on disjoint "
        r"thirds of the sample, needs only $m = O((d + \ln(1/\delta))/\epsilon)$, which is "
        r"optimal. So does bagging. Then $m\,\epsilon/d$ is flat in $\ln(1/\epsilon)$, where for "
        "the learner alone it has exponent 1."
    ),
    assumptions=[
        "There is no noise.",
        r"The class is that of the sets of at most $d$ points. The target is one point of mass "
        r"$2\epsilon$, and every other has mass $3\epsilon/(2d)$.",
        "The learner inside the vote is consistent and wasteful: it fills its set with the first "
        "points that it has not seen.",
    ],
    departures=[
        r"The instance is rebuilt for each $\epsilon$. It is hard for the wasteful learner, and "
        "not for every learner.",
        r"A hypothesis may be wrong on $2d/3$ points. If it were $d/2$, the voters would run out "
        r"of unseen points at $\epsilon = 0.1$, which lowers the first cost and tilts the slope.",
        "Bagging has 15 voters throughout, where the theorem has logarithmically many.",
        r"The papers' point is also the term $\ln(1/\delta)$. This claim keeps $\delta$ at 0.1.",
    ],
    under_test=["disjoint-vote"],
    timed_n=lambda d, epsilon: 3 * d / epsilon,
)
def optimal_pac(profile: Profile) -> list[Check]:
    sets = make_problem("small-set", d=24)
    base = Cell("disjoint-vote", sets, profile.pick(60, 100), 0.1, max_n=2**22)
    three = base.sweep(epsilon=[0.1, 0.025, 0.005, 0.001, *profile.pick([], [0.0002])])
    # The loss is discrete, so a cost's interval comes in whole steps, each 0.08 of slope.
    bagged = [cell.but(learner="bagging", trials=300) for cell in three]
    flat = Rate([*three, *bagged], LOG_EPSILON, CONSTANT, quantity=SCALED)
    over_d = base.but(epsilon=0.05).sweep(d=[24, 48, 96, 192, *profile.pick([], [768, 3072])])
    alone = [cell.but(settings={"n_estimators": 1}, trials=profile.pick(40, 60)) for cell in three]
    return [
        flat,
        flat.foil("the wasteful learner alone", cells=alone, label="one consistent learner"),
        Rate(over_d, D, D_OVER_EPSILON),
        *pins(across([three[0], bagged[0]], trials=[1000]), LOG_EPSILON, draws=[670, 320]),
    ]


def labels_in_a_round(d: int, epsilon: float, delta: float) -> float:
    """Balcan and Long's, up to a constant."""
    return d + math.log(1 / delta) + math.log(math.log(1 / epsilon))


ACTIVE_LABELS = Formula(
    r"$(d + \ln(1/\delta) + \ln\ln(1/\epsilon))\,\ln(1/\epsilon)$",
    lambda d, epsilon, delta: labels_in_a_round(d, epsilon, delta) * math.log(1 / epsilon),
)
ACTIVE_DRAWS = Formula(
    r"$(d + \ln(1/\delta) + \ln\ln(1/\epsilon))/\epsilon$",
    lambda d, epsilon, delta: labels_in_a_round(d, epsilon, delta) / epsilon,
)


@Claim.of(
    title="Without noise, labelling near the boundary saves exponentially many labels",
    source="Balcan and Haghtalab, Section 6; Balcan, Broder and Zhang (2007); "
    "Balcan and Long (2013)",
    rate=r"Labels $d\,\ln(1/\epsilon)$, draws $d/\epsilon$, up to a $\ln\ln(1/\epsilon)$ beside "
    "$d$",
    statement=(
        "Fit a halfspace to all the labels so far, ask for $O(d)$ more in a band around its "
        r"boundary, halve the band and repeat. Error $\epsilon$ takes $O(d\,\ln(1/\epsilon))$ "
        r"labels, where a passive learner needs about $d/\epsilon$. The unlabelled draws stay of "
        "that order."
    ),
    assumptions=[LOG_CONCAVE, "There is no noise."],
    departures=[
        "Every round has the same number of labels.",
        "The three terms of the rate have unknown constants. Over $d$ it is judged by the first "
        "alone, since their plain sum would give the others a weight that the source does not.",
        "Any consistent vector is allowed. This is the one with the largest margin, and the "
        r"band of round $k$ has half-width $\pi/2^{k+1}$.",
    ],
    timed_n=lambda d: 4 * d,
)
def margin_active(profile: Profile) -> list[Check]:
    base = Cell("margin-active", problem(d=8), profile.pick(100, 200), 2**-6, max_n=2**10)
    over_d = base.sweep(d=[4, 8, 16, 32])
    over_d += profile.pick([], [base.but(d=2), base.but(d=200, trials=40)])
    halvings = profile.pick([4, 6, 10, 16], [4, 6, 10, 16, 20])
    over_epsilon = base.sweep(epsilon=[2.0**-k for k in halvings])
    in_epsilon = Rate(over_epsilon, LOG_EPSILON, ACTIVE_LABELS, quantity="labels")
    fixed = base.but(n=24, trials=200).sweep(d=[6, 12])
    return [
        Rate(over_d, D, LINEAR_IN_D, quantity="labels"),
        in_epsilon,
        in_epsilon.foil(
            "the same fit on a plain sample", learner="max-margin", max_n=2**13, trials=40
        ),
        Rate(over_epsilon, EPSILON, ACTIVE_DRAWS),
        runtime(base.sweep(d=[4, 8, 16, 32]), D, n=lambda: 20_000),
        *pins(fixed, D, loss=[0.00224, 0.00586], labels=[144, 144], draws=[1220, 1210]),
    ]
