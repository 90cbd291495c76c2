import math

from suite.claims import (
    LOG_EPSILON,
    NU,
    Axis,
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


def stated_labels(d: int, nu: float, epsilon: float) -> float:
    """The paper writes Õ(f) for O(f ln f)."""
    f = d * math.log(1 / epsilon) / (1 - 2 * nu) ** 2
    return f * math.log(f)


LABELS = Formula(r"$f\,\ln f$, $f = d\,\ln(1/\epsilon)/(1-2\nu)^2$", stated_labels)


def checks(profile: Profile) -> list[Check]:
    noisy = problem(d=8, marginal="sphere", noise="rcn", nu=0.1)
    trials = profile.pick(50, 150)
    base = Cell(
        "active-perceptron", noisy, trials, 2**-5, min_n=8, max_n=2**14, loss="disagreement"
    )
    in_blocks = base.but(label="in blocks", trials=profile.pick(25, 60))
    both = [in_blocks, in_blocks.but(settings={"block_ratio": 0}, label="one label at a time")]
    over_epsilon = base.but(trials=profile.pick(90, 200)).sweep(
        epsilon=[2.0**-k for k in (5, 8, 13, 20)]
    )
    over_nu = base.but(trials=profile.pick(100, 250)).sweep(nu=[0.0, 0.1, 0.25, 0.4, 0.45])
    in_nu = Rate(over_nu, NU, LABELS, quantity="labels")
    return [
        Rate(base.sweep(d=[8, 16, 32, 64]), D, LABELS, quantity="labels"),
        in_nu,
        in_nu.foil("the next faster rate", Formula(r"$1/(1-2\nu)$", lambda nu: 1 / (1 - 2 * nu))),
        runtime(base.sweep(d=[8, 16, 32, 64]), D, n=lambda d, nu: 30 * d / (1 - 2 * nu) ** 2),
        runtime(over_nu[:4], NU, n=lambda d, nu: 30 * d / (1 - 2 * nu) ** 2),
        Rate(over_epsilon, LOG_EPSILON, LABELS, quantity="labels"),
        Exhibit(
            [cell for variant in both for cell in variant.sweep(n=[16, 32, 64, 128])],
            Axis("n", "labels in each epoch"),
            quantity="disagreement",
            statistic="median",
            title="What moving the band in blocks changes",
        ),
    ]


CLAIM = Claim(
    name="active-perceptron",
    order=5,
    title="An active Perceptron needs few labels at any bounded noise rate",
    source="Section 6; Yan and Zhang (2017)",
    rate=r"Labels $d\,\ln(1/\epsilon)/(1-2\nu)^2$, up to logarithms",
    statement=(
        "Label points in a thin band on the positive side of the current boundary, reflect the "
        "boundary at each mistake, and halve the band after each epoch. If no label is flipped "
        r"with probability above $\nu < 1/2$, disagreement $\epsilon$ with the target takes "
        r"$O(d\,\ln(1/\epsilon)/(1-2\nu)^2)$ labels, up to logarithms."
    ),
    assumptions=[
        "The marginal is uniform on a sphere.",
        r"The noise is bounded, and the learner knows $\nu$. Here every label is flipped with "
        r"probability $\nu$, so that the rate is at its bound in every band.",
        r"Here $\epsilon$ bounds the disagreement with the target, not the excess error.",
    ],
    departures=[
        r"The band follows the boundary after every $d/(2(1-2\nu)^2)$ labels, whose steps are "
        "added up, and not after each one. The last figure sets the two side by side.",
        r"The paper defines $\tilde{O}(f)$ as $O(f\,\ln f)$, and the rate is judged with that "
        "logarithm.",
        "Averaging supplies the first vector, and its labels are counted.",
        r"The band of epoch $k$ ends at $0.4\,(1-2\nu)\,\pi/2^k$ standard deviations, a "
        "practical value.",
    ],
    checks=checks,
    timed_n=lambda d, nu: 5 * d / (1 - 2 * nu) ** 2,
)
