import math
from dataclasses import replace
from typing import Any

from suite.claims import (
    Axis,
    Bound,
    Cell,
    Check,
    Claim,
    D,
    Exhibit,
    Formula,
    Profile,
    Scale,
    problem,
    runtime,
)
from suite.claims.found import against_found

DEGREE = Axis("degree", "degree (0: localization alone)", Scale.LINEAR)
MU = 0.1
PROMISE = Formula(
    rf"$1 + \mu + \epsilon/\mathrm{{opt}}$, $\mu = {MU}$", lambda nu, epsilon: 1 + MU + epsilon / nu
)


def checks(profile: Profile) -> list[Check]:
    noisy = problem(d=3, marginal="sphere", noise="adversarial-sliver", nu=0.02)
    base = Cell("ptas", noisy, profile.pick(15, 30), epsilon=0.004, n=3000, settings={"degree": 0})
    degrees = [0, 1, 3, 5, 7, 9]
    shared: dict[str, Any] = {"quantity": Formula("error ÷ opt", "error / nu", name="error_ratio")}
    judged = base.but(degree=7, epsilon=0.001, trials=100)
    promise = Bound(
        [*judged.sweep(d=[2, 3]), *profile.pick([], [judged.but(d=4, trials=60)])],
        D,
        PROMISE,
        sense="probability",
        title="At degree 7",
        **shared,
    )
    return [
        Exhibit(
            base.sweep(degree=degrees, nu=profile.pick([0.02], [0.01, 0.02])),
            DEGREE,
            by=["nu"],
            reference=Formula("the best halfspace", lambda: 1.0),
            note="The hybrid is not a halfspace, so it can fit the flipped wedge and fall below "
            "opt.",
            **shared,
        ),
        promise,
        promise.foil("localization alone", degree=0),
        against_found(replace(promise, cells=[judged.but(trials=40)]), "ptas"),
        against_found(
            Exhibit(
                judged.but(trials=10).sweep(degree=[0, 7, 9, 11]),
                DEGREE,
                reference=PROMISE,
                title="Over the degree",
                **shared,
            ),
            "ptas",
        ),
        runtime(
            judged.but(degree=2, n=32_000).sweep(d=[2, 4, 8, 16]),
            D,
            Formula("monomials$^2$", lambda d: math.comb(d + 2, 2) ** 2),
        ),
    ]


CLAIM = Claim(
    name="ptas",
    order=3,
    title="A polynomial in a strip brings localization's constant down to 1",
    source="Section 6; Daniely (2015)",
    rate=r"Error $(1+\mu)\,\mathrm{opt} + \epsilon$",
    statement=(
        "Localization errs a constant times opt, and nearly all its excess lies in a strip of "
        r"width $O(\mathrm{opt})$ around its boundary. Overrule it there with $L_1$ polynomial "
        r"regression. For every $\mu > 0$ some degree, which depends on neither $d$ nor opt, "
        r"gives error $(1+\mu)\,\mathrm{opt} + \epsilon$."
    ),
    assumptions=[
        "The marginal is uniform on a sphere.",
        r"The labels are arbitrary. Here a wedge of mass $\nu$ is flipped, a little way from the "
        r"boundary, so that opt is exactly $\nu$ and the hinge loss settles between two good "
        "halfspaces.",
    ],
    departures=[
        r"The theorem's degree has no explicit constant. The bound is judged at $\mu = 0.1$ and "
        r"$\epsilon = \mathrm{opt}/20$, so at 1.15 times opt. The degree is 7, which is "
        "affordable up to $d = 4$.",
        "Degree 7 is enough for that wedge, and not for every noise: the one that pacbench attack "
        "found violates the bound, and needs a higher degree. That does not contradict the "
        "theorem.",
        "The learner is told opt instead of trying every guess. Its strip reaches "
        r"$12\,\mathrm{opt}$ standard deviations from the boundary, at every degree.",
        "Held-out points of the strip choose between the polynomial and the halfspace.",
    ],
    checks=checks,
)
