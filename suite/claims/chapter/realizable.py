import math

from suite.claims import (
    EPSILON,
    Bound,
    Cell,
    Check,
    Claim,
    D,
    Exhibit,
    Formula,
    Level,
    N,
    Profile,
    Rate,
    problem,
    runtime,
)

STATED = Formula(
    r"$(d\,\ln(1/\epsilon) + \ln(1/\delta))/\epsilon$",
    lambda d, epsilon, delta: (d * math.log(1 / epsilon) + math.log(1 / delta)) / epsilon,
)
LAW = Formula(r"$0.50\,d/n$", lambda d, n: 0.5 * d / n)
LEARNERS = ["consistent-lp", "max-margin"]


def checks(profile: Profile) -> list[Check]:
    base = Cell("max-margin", problem(d=10), trials=profile.pick(100, 200), epsilon=0.04)
    over_d = base.sweep(learner=LEARNERS, d=[4, 8, 16, 32, 64])
    # The error varies less as d grows, and each fit costs more.
    over_d += profile.pick([], [base.but(d=2), base.but(d=200, trials=40)])
    epsilons = profile.pick([0.08, 0.04, 0.02, 0.01], [0.08, 0.04, 0.01, 0.0025, 0.0008])
    over_epsilon = Rate(base.sweep(learner=LEARNERS, epsilon=epsilons), EPSILON, STATED)
    fixed = base.but(d=50, epsilon=None, n=1000, trials=profile.pick(30, 100))
    literal = fixed.but(
        learner="consistent-lp", settings={"solver": "literal"}, label="consistent-lp, no objective"
    )
    sizes = [125, 250, 500, 1000]
    fitting = base.but(epsilon=None, n=200, trials=20, loss="training_error").sweep(
        learner=LEARNERS, d=[4, 16]
    )
    return [
        Rate(over_d, D, STATED),
        over_epsilon,
        over_epsilon.foil(
            "a learner that is not consistent",
            cells=base.sweep(epsilon=[0.08, 0.04, 0.02, 0.01]),
            learner="averaging",
        ),
        Bound(
            fitting,
            D,
            Formula("0", lambda: 0.0),
            quantity="training_error",
            title="Every example is fitted",
        ),
        Level(
            fixed.sweep(n=sizes[2:]),
            N,
            LAW,
            quantity="error",
            own_learner=True,
            title="The error of the largest margin",
        ),
        Exhibit(
            [*fixed.sweep(learner=LEARNERS, n=sizes), *literal.sweep(n=sizes)],
            N,
            quantity="error",
            reference=LAW,
            note=r"The curve $0.50\,d/n$ is the maximum-margin solution's error for large $d$ "
            "and $n/d$. With no objective, as the chapter writes the program, the solver stops "
            "at the first vertex it meets.",
            title="The choice of solution",
        ),
        runtime(base.sweep(learner=LEARNERS, d=[4, 12, 32, 64]), D, n=lambda: 100_000),
        runtime(
            base.sweep(learner=LEARNERS, epsilon=[0.04, 0.02, 0.01, 0.005]),
            EPSILON,
            n=lambda d, epsilon: 300 * d / epsilon,
        ),
    ]


CLAIM = Claim(
    name="realizable",
    order=1,
    title="Without noise, any consistent halfspace will do",
    source="Section 3.1 and program (1)",
    rate=STATED.label,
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
    checks=checks,
    timed_n=lambda d, epsilon: d / epsilon,
)
