import math

from suite.claims import (
    EPSILON,
    NU,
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

STATED = Formula(
    r"$d/(\epsilon^4\,(1-2\nu)^{10})$", lambda d, epsilon, nu: d / (epsilon**4 * (1 - 2 * nu) ** 10)
)


# Ours, for the staged method: each of its ln(1/epsilon) stages pays the rate of ERM, and one more
# factor for the noise.
STAGED = Formula(
    r"$d\,\ln(1/\epsilon)/(\epsilon\,(1-2\nu)^2)$",
    lambda d, epsilon, nu: d * math.log(1 / epsilon) / (epsilon * (1 - 2 * nu) ** 2),
)
RUNTIME = Formula(r"$d\,n\,\ln(1/\epsilon)$", lambda d, n, epsilon: d * n * math.log(1 / epsilon))


def checks(profile: Profile) -> list[Check]:
    noisy = problem(d=8, noise="massart-quadrant", nu=0.2)
    base = Cell("nonconvex-sgd", noisy, trials=profile.pick(50, 120), epsilon=0.01, max_n=2**17)
    # Only the exponent in d is close to the stated one, so only it needs many trials.
    over_d = base.but(trials=profile.pick(150, 300), epsilon=0.02).sweep(d=[4, 8, 16, 32])
    over_d += profile.pick([], [base.but(epsilon=0.02, d=400, trials=40, max_n=2**15)])
    over_epsilon = base.sweep(epsilon=[0.02, 0.01, 0.005, 0.0025])
    over_epsilon += profile.pick([], [base.but(epsilon=0.0002)])
    over_nu = base.but(d=4).sweep(noise=["rcn", "massart-quadrant"], nu=[0.1, 0.2, 0.3, 0.4, 0.45])
    paper = base.but(
        d=4,
        trials=40,
        epsilon=0.04,
        max_n=2**20,
        settings={"staged": False},
        label="one width, as in the paper",
    )
    in_epsilon = Rate(over_epsilon, EPSILON, STAGED, title="In stages")
    timed = [
        (base.sweep(d=[4, 8, 16, 32]), D),
        (base.sweep(epsilon=[0.02, 0.01, 0.005, 0.0025]), EPSILON),
    ]
    return [
        Rate(paper.sweep(epsilon=[0.1, 0.05, 0.025, 0.0125]), EPSILON, STATED),
        Rate(paper.but(epsilon=0.05).sweep(nu=[0.0, 0.2, 0.3, 0.4]), NU, STATED),
        Rate(over_d, D, STAGED, title="In stages"),
        in_epsilon,
        in_epsilon.foil("a convex loss", learner="logistic", max_n=2**14, trials=20),
        Rate(over_nu, NU, STAGED, by=["noise"], title="In stages"),
        *(
            runtime(cells, axis, RUNTIME, n=lambda d, epsilon: 50 * d / epsilon)
            for cells, axis in timed
        ),
    ]


CLAIM = Claim(
    name="nonconvex-sgd",
    order=8,
    title="Gradient descent on a sigmoid tolerates any bounded noise",
    source="Diakonikolas, Kontonis, Tzamos and Zarifis (2020)",
    rate=STATED.label,
    statement=(
        r"Under bounded noise of any rate $\nu < 1/2$, every near-stationary point of a narrow "
        "enough sigmoid loss lies close to the target or to its negative. Projected stochastic "
        r"gradient descent finds one, and disagreement $\epsilon$ takes "
        r"$\tilde{O}(d/(\epsilon^4\,(1-2\nu)^{10}))$ examples. That is polynomial in "
        r"$1/(1-2\nu)$, where the chapter's Theorem 15 is exponential."
    ),
    assumptions=[
        "The marginal is isotropic and log-concave; here it is Gaussian.",
        r"The learner knows $\epsilon$ and the bound $\nu$.",
    ],
    departures=[
        r"The paper keeps one width, $\epsilon\,\sqrt{1-2\nu}$ here, with steps of order "
        r"$1/\sqrt{n}$. That version is judged against the paper's rate. By default ours halves "
        "the width in stages down to that value, and is judged against a far smaller rate of "
        f"our own, {STAGED.label}, which no theorem backs.",
        "The paper validates every iterate and its negative. Ours validates a few means of "
        "iterates, and their negatives, on $n$ more examples.",
        r"Here $\epsilon$ is the excess error, which the disagreement bounds from above.",
    ],
    checks=checks,
    timed_n=lambda d, epsilon, nu: d / (2 * epsilon * (1 - 2 * nu)),
)
