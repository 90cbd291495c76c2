import math

from scipy.special import chdtri

from suite.claims import (
    EPSILON,
    NU,
    Cell,
    Check,
    Claim,
    D,
    Formula,
    Level,
    Profile,
    Rate,
    problem,
    runtime,
)

STATED = Formula(r"$d/\epsilon^2$", lambda d, epsilon: d / epsilon**2)
RUNTIME = Formula(r"$d^2/\epsilon^2$", lambda d, epsilon: d**2 / epsilon**2)


def exact_count(d: int, nu: float, epsilon: float, delta: float) -> float:
    """By the central limit theorem for the mean's other coordinates."""
    contrast = 1 - 2 * nu
    return (
        chdtri(d - 1, delta)
        * math.pi
        / 2
        / (contrast * math.tan(math.pi * epsilon / contrast)) ** 2
    )


LAW = Formula(r"$\approx \chi^2_{d-1}(1-\delta)/(2\pi\epsilon^2)$", exact_count)


def checks(profile: Profile) -> list[Check]:
    # The rate is for small epsilon/(1 - 2 nu). Every cell keeps that ratio at 0.2 or less.
    noisy = problem(d=8, noise="rcn", nu=0.2)
    base = Cell("averaging", noisy, trials=profile.pick(300, 800), epsilon=0.02, max_n=2**20)
    over_d = base.but(epsilon=0.04).sweep(d=[4, 8, 16, 32])
    over_d += profile.pick([], [base.but(epsilon=0.04, d=400, trials=40, max_n=2**17)])
    over_epsilon = base.sweep(epsilon=[0.08, 0.04, 0.02, 0.01])
    over_epsilon += profile.pick([], [base.but(epsilon=0.0008, trials=100, max_n=2**23)])
    over_nu = base.sweep(nu=profile.pick([0.0, 0.2, 0.3, 0.4], [0.0, 0.1, 0.2, 0.3, 0.4, 0.45]))
    sweeps = [(over_d, D), (over_epsilon, EPSILON), (over_nu, NU)]
    rates = [Rate(cells, axis, STATED, runtime=RUNTIME) for cells, axis in sweeps]
    timed = [
        (base.sweep(d=[4, 8, 16, 32]), D),
        (base.sweep(epsilon=[0.04, 0.02, 0.01, 0.005]), EPSILON),
        (base.sweep(nu=[0.0, 0.2, 0.3, 0.4]), NU),
    ]
    return [
        *rates,
        rates[1].foil("the rate of ERM", Formula(r"$d/\epsilon$", lambda d, epsilon: d / epsilon)),
        *(Level(cells, axis, LAW, title="The exact count") for cells, axis in sweeps),
        *(
            runtime(cells, axis, RUNTIME, n=lambda d, epsilon: 24 * d / epsilon**2)
            for cells, axis in timed
        ),
    ]


CLAIM = Claim(
    name="averaging-rcn",
    order=20,
    title="Averaging learns under random classification noise",
    source="Section 5.2",
    rate=r"$d/\epsilon^2$, whatever $\nu$",
    statement=(
        r"If each label is flipped with probability $\nu < 1/2$, the mean of $y\,x$ points at "
        r"the target. Its direction has excess error at most $\epsilon$ with probability "
        r"$1-\delta$ after $m = O(d/\epsilon^2)$ examples. For small $\epsilon/(1-2\nu)$ the "
        r"count is $\chi^2_{d-1}(1-\delta)/(2\pi\epsilon^2)$: noise widens the angle by "
        r"$1/(1-2\nu)$, and makes each angle cost that much less."
    ),
    assumptions=[
        "The marginal is the standard Gaussian.",
        "Every label is flipped with the same probability.",
    ],
    departures=[
        "The chapter states only that the mean points at the target. The rate and the exact "
        "count follow from the central limit theorem for the mean's other coordinates."
    ],
    checks=checks,
    timed_n=lambda d, epsilon: d / (4 * epsilon**2),
)
