import math

from suite.claims import (
    EPSILON,
    LOG_EPSILON,
    Cell,
    Check,
    Claim,
    D,
    Formula,
    Profile,
    Rate,
    problem,
    runtime,
)


def labels_in_a_round(d: int, epsilon: float, delta: float) -> float:
    """Balcan and Long's, up to a constant."""
    return d + math.log(1 / delta) + math.log(math.log(1 / epsilon))


LABELS = Formula(
    r"$(d + \ln(1/\delta) + \ln\ln(1/\epsilon))\,\ln(1/\epsilon)$",
    lambda d, epsilon, delta: labels_in_a_round(d, epsilon, delta) * math.log(1 / epsilon),
)
DRAWS = Formula(
    r"$(d + \ln(1/\delta) + \ln\ln(1/\epsilon))/\epsilon$",
    lambda d, epsilon, delta: labels_in_a_round(d, epsilon, delta) / epsilon,
)


def checks(profile: Profile) -> list[Check]:
    base = Cell(
        "margin-active", problem(d=8), trials=profile.pick(100, 200), epsilon=2**-6, max_n=2**10
    )
    over_d = base.sweep(d=[4, 8, 16, 32])
    over_d += profile.pick([], [base.but(d=2), base.but(d=200, trials=40)])
    over_epsilon = base.sweep(
        epsilon=[2.0**-k for k in profile.pick([4, 6, 10, 16], [4, 6, 10, 16, 20])]
    )
    in_epsilon = Rate(over_epsilon, LOG_EPSILON, LABELS, quantity="labels")
    return [
        Rate(over_d, D, Formula("$d$", lambda d: d), quantity="labels"),
        in_epsilon,
        in_epsilon.foil(
            "the same fit on a plain sample", learner="max-margin", max_n=2**13, trials=40
        ),
        Rate(over_epsilon, EPSILON, DRAWS),
        runtime(base.sweep(d=[4, 8, 16, 32]), D, n=lambda: 20_000),
    ]


CLAIM = Claim(
    name="margin-active",
    order=2,
    title="Without noise, labelling near the boundary saves exponentially many labels",
    source="Section 6; Balcan, Broder and Zhang (2007); Balcan and Long (2013)",
    rate=r"Labels $d\,\ln(1/\epsilon)$, draws $d/\epsilon$, up to a $\ln\ln(1/\epsilon)$ beside "
    "$d$",
    statement=(
        "Fit a halfspace to all the labels so far, ask for $O(d)$ more in a band around its "
        r"boundary, halve the band and repeat. Error $\epsilon$ takes $O(d\,\ln(1/\epsilon))$ "
        r"labels, where a passive learner needs about $d/\epsilon$. The unlabelled draws stay of "
        "that order."
    ),
    assumptions=[
        "The marginal is isotropic and log-concave; here it is Gaussian.",
        "There is no noise.",
    ],
    departures=[
        "Every round has the same number of labels.",
        "The three terms of the rate have unknown constants. Over $d$ it is judged by the first "
        "alone, since their plain sum would give the others a weight that the source does not.",
        "Any consistent vector is allowed. This is the one with the largest margin, and the "
        r"band of round $k$ has half-width $\pi/2^{k+1}$.",
    ],
    checks=checks,
    timed_n=lambda d: 4 * d,
)
