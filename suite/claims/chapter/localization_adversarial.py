import math

from suite.claims import (
    EPSILON,
    Axis,
    Bound,
    Cell,
    Check,
    Claim,
    D,
    Exhibit,
    Formula,
    Profile,
    Rate,
    Scale,
    problem,
    runtime,
)
from suite.claims.chapter._adversaries import (
    CONSTANT,
    EPSILON_PER_OPT,
    LABEL_ADVERSARIES,
    LOG_OPT,
    RATIO,
    against,
)
from suite.claims.chapter._pictures import narrowing
from suite.claims.found import against_found

DRAWS = Formula(
    r"$d^2\,\ln(1/\epsilon)/\epsilon$", lambda d, epsilon: d**2 * math.log(1 / epsilon) / epsilon
)


def checks(profile: Profile) -> list[Check]:
    def search(d: int, epsilon: float) -> Cell:
        noisy = problem(d, noise="adversarial-band", nu=epsilon / EPSILON_PER_OPT)
        return Cell(
            "localization",
            noisy,
            profile.pick(40, 80),
            epsilon,
            max_n=2**13,
            settings={"rollback": False},
        )

    def past_the_noise(opt: float) -> Cell:
        noisy = problem(5, noise="adversarial-band", nu=opt)
        return Cell("localization", noisy, profile.pick(50, 120), epsilon=opt / 8, n=1000)

    over_d = against(LABEL_ADVERSARIES, [search(d, 1e-2) for d in [5, 10, 20, 40]])
    over_epsilon = against(
        LABEL_ADVERSARIES, [search(5, epsilon) for epsilon in [1e-2, 1e-3, 1e-4, 1e-5]]
    )
    stalled = against(
        LABEL_ADVERSARIES, [past_the_noise(opt) for opt in [1e-2, 1e-3, 1e-4, 1e-5, 1e-6]]
    )
    elsewhere = search(5, 0.04).but(n=400, trials=profile.pick(60, 100))
    in_epsilon = Rate(over_epsilon, EPSILON, DRAWS, worst_of="noise")
    at_the_stall = Rate(
        stalled,
        LOG_OPT,
        CONSTANT,
        quantity=RATIO,
        worst_of="noise",
        title="The worst adversary",
        note=r"The learner is asked for $\epsilon = \mathrm{opt}/8$, which is too much, to "
        "see where it stalls. Only here does it undo rounds.",
    )
    promise = Bound(
        against(
            LABEL_ADVERSARIES, elsewhere.sweep(marginal=["gaussian", "ball", "cube", "laplace"])
        ),
        Axis("marginal", "marginal", Scale.CATEGORY),
        Formula(r"$\epsilon$", lambda epsilon: epsilon),
        quantity="disagreement",
        statistic="quantile",
        sense="probability",
        worst_of="noise",
        title="Other log-concave marginals",
    )
    return [
        Rate(over_d, D, DRAWS, worst_of="noise"),
        in_epsilon,
        in_epsilon.foil(
            "the next faster rate",
            Formula(r"$d^2/\sqrt{\epsilon}$", lambda d, epsilon: d**2 / epsilon**0.5),
        ),
        runtime([search(d, 1e-2) for d in [5, 10, 20, 40]], D, n=lambda: 8000),
        at_the_stall,
        against_found(at_the_stall, "localization-adversarial-stalled"),
        Exhibit(stalled, LOG_OPT, quantity=RATIO, by=["noise"], title="Each adversary"),
        promise,
        against_found(promise, "localization-adversarial"),
        narrowing(
            "localization",
            problem(2, noise="adversarial-band", nu=0.01),
            rounds=6,
            note="The adversary spends its whole budget in the band, so its share doubles each "
            "round. Once it is large the rounds make things worse, and at the end the learner "
            "undoes them.",
        ),
    ]


CLAIM = Claim(
    name="localization-adversarial",
    order=8,
    title="Localization tolerates adversarial labels, without the logarithm",
    source="Lemmas 8 and 9, Theorem 10",
    rate=rf"{DRAWS.label}, down to $\epsilon = O(\mathrm{{opt}})$",
    statement=(
        r"Let an adversary flip a share $\mathrm{opt}$ of the labels. For any "
        r"$\epsilon \geq c\,\mathrm{opt}$, minimising the hinge loss in ever narrower bands "
        r"gives error at most $\mathrm{opt} + \epsilon$ with probability $1-\delta$, after "
        r"$O(d^2\,\ln(1/\epsilon)/\epsilon)$ draws. Unlike Averaging's, its disagreement with "
        r"the target stays a constant multiple of $\mathrm{opt}$ as $\mathrm{opt}$ falls."
    ),
    assumptions=[
        "The marginal is isotropic and log-concave; here it is Gaussian, except where the axis "
        "says otherwise.",
        r"The adversary is arbitrary; here the costliest of four counts, and $\nu$ is its "
        "budget. One flips the tail, one a wedge at the boundary, one a wedge beside it, and "
        "one follows the learner's band.",
    ],
    departures=[
        rf"The constant $c$ is not given. Here it is {EPSILON_PER_OPT}.",
        r"$\epsilon$ bounds the disagreement with the target, which bounds the excess error.",
        r"The proof's constants cannot be run. The band has half-width $\gamma = 1.1\,\alpha$ at "
        r"angle $\alpha$, the hinge has scale $\tau = \gamma/4$, and Averaging gives the first "
        "vector.",
        r"The source relies on being told an $\epsilon \geq c\,\mathrm{opt}$. The draws and the "
        "promise are judged on that algorithm. Asked for less, ours goes back to an earlier "
        "iterate that clearly beats the last on its own band's labels, which the source does "
        "not do.",
    ],
    checks=checks,
    timed_n=lambda d: 40 * d,
)
