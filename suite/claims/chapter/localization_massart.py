import math

from suite.claims import (
    EPSILON,
    LOG_EPSILON,
    NU_LINEAR,
    Cell,
    Check,
    Claim,
    D,
    Exhibit,
    Formula,
    Profile,
    Rate,
    problem,
    runtime,
)

DRAWS = Formula(
    r"$d^2\,\ln(1/\epsilon)/\epsilon$", lambda d, epsilon: d**2 * math.log(1 / epsilon) / epsilon
)
LABELS = Formula(r"$d^2\,\ln^2(1/\epsilon)$", lambda d, epsilon: d**2 * math.log(1 / epsilon) ** 2)


def checks(profile: Profile) -> list[Check]:
    noisy = problem(d=10, noise="massart-quadrant", nu=0.1)
    base = Cell("localization", noisy, trials=profile.pick(50, 150), epsilon=1e-4, max_n=2**13)
    over_d = base.sweep(d=[5, 10, 20, 40])
    over_d += profile.pick([], [base.but(d=2), base.but(d=200, trials=40, max_n=2**14)])
    over_epsilon = base.sweep(epsilon=[1e-2, 1e-3, 1e-4, 1e-5, 1e-6])
    breakdown = base.but(trials=profile.pick(20, 50), max_n=profile.pick(2**12, 2**13))
    in_epsilon = Rate(over_epsilon, EPSILON, DRAWS)
    return [
        Rate(over_d, D, DRAWS),
        Rate(over_d, D, LABELS, quantity="labels"),
        in_epsilon,
        in_epsilon.foil(
            "its first step alone, which is Averaging", learner="averaging", max_n=2**16
        ),
        runtime(over_d[:4], D, n=lambda: 8000),
        runtime(over_epsilon, LOG_EPSILON, n=lambda: 8000),
        Rate(over_epsilon, LOG_EPSILON, LABELS, quantity="labels"),
        Exhibit(
            breakdown.sweep(nu=[0.1, 0.2, 0.25, 0.3, 0.35, 0.4]),
            NU_LINEAR,
            quantity="labels",
            title="Where it breaks down",
        ),
    ]


CLAIM = Claim(
    name="localization-massart",
    order=24,
    title="Localization reaches any accuracy under bounded noise",
    source="Lemma 13, Figures 4 and 5",
    rate=f"Draws {DRAWS.label}, labels {LABELS.label}",
    statement=(
        r"If no label is flipped with probability above a small constant $\nu$, then minimising "
        "the hinge loss in a band around the current boundary halves the angle to the target in "
        r"each round. Excess error $\epsilon$ takes $O(d^2\,\ln(1/\epsilon)/\epsilon)$ draws, "
        r"and only the $O(d^2\,\ln^2(1/\epsilon))$ that fall in a band need labels."
    ),
    assumptions=[
        "The marginal is isotropic and log-concave; here it is Gaussian.",
        r"The noise is bounded; here it is the quadrant noise that defeats Averaging.",
    ],
    departures=[
        r"The noise rate $\nu = 0.1$ is far beyond the proven range, which ends near $10^{-6}$.",
        r"The proof's constants cannot be run. The band has half-width $\gamma = 1.1\,\alpha$ at "
        r"angle $\alpha$, and the hinge has scale $\tau = \gamma/4$.",
        "The source gives no first vector, so Averaging supplies it. The last iterate is "
        "returned, unless an earlier one clearly beats it on the labels of its own band.",
        "The source averages the loss over the whole sample. It has to be the band, and is here.",
        "Band points are sampled from their exact conditional law, and the draws that rejection "
        "would have discarded are counted with one negative-binomial variate. Fit time "
        "therefore leaves them out.",
    ],
    checks=checks,
    timed_n=lambda d: 40 * d,
)
