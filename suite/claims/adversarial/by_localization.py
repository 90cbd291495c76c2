"""Localization brings the error down to a constant times the adversary's budget."""

from functools import partial
from typing import Any

from suite.claims import Axis, Cell, Claim, Profile, Scale, problem, runtime
from suite.claims.adversarial import (
    BY_DISAGREEMENT,
    EPSILON_PER_OPT,
    LABEL_ADVERSARIES,
    LOG_OPT,
    MALICIOUS_ADVERSARIES,
    OUR_CONSTANT,
    RATIO,
    flat_ratio,
)
from suite.claims.checks import EPSILON, Check, D, Exhibit, Formula, Rate
from suite.claims.common import FLAT, LOCALIZATION_DRAWS, MARGINAL, NOISE, across, within_epsilon
from suite.claims.exhibits import narrowing
from suite.claims.found import against_found
from suite.claims.own_learner import own_growth, pins


@Claim.of(
    title="Localization tolerates adversarial labels, without the logarithm",
    source="Balcan and Haghtalab, Lemmas 8 and 9, Theorem 10",
    rate=rf"{LOCALIZATION_DRAWS.label}, down to $\epsilon = O(\mathrm{{opt}})$",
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
        OUR_CONSTANT,
        BY_DISAGREEMENT,
        r"The proof's constants cannot be run. The band has half-width $\gamma = 1.1\,\alpha$ at "
        r"angle $\alpha$, the hinge has scale $\tau = \gamma/4$, and Averaging gives the first "
        "vector.",
        r"The source relies on being told an $\epsilon \geq c\,\mathrm{opt}$. The draws and the "
        "promise are judged on that algorithm. Asked for less, ours goes back to an earlier "
        "iterate that clearly beats the last on its own band's labels, which the source does "
        "not do.",
    ],
    timed_n=lambda d: 40 * d,
)
def localization_adversarial(profile: Profile) -> list[Check]:
    def search(d: int, epsilon: float) -> Cell:
        noisy = problem(d, noise="adversarial-band", nu=epsilon / EPSILON_PER_OPT)
        trials, settings = profile.pick(40, 80), {"rollback": False}
        return Cell("localization", noisy, trials, epsilon, max_n=2**13, settings=settings)

    def past_the_noise(opt: float) -> Cell:
        noisy = problem(5, noise="adversarial-band", nu=opt)
        return Cell("localization", noisy, profile.pick(50, 120), epsilon=opt / 8, n=1000)

    against_each = partial(across, noise=LABEL_ADVERSARIES)
    over_d = [search(d, 1e-2) for d in [5, 10, 20, 40]]
    over_epsilon = against_each(search(5, epsilon) for epsilon in [1e-2, 1e-3, 1e-4, 1e-5])
    stalled = against_each(past_the_noise(opt) for opt in [1e-2, 1e-3, 1e-4, 1e-5, 1e-6])
    fixed = search(5, 0.04).but(n=400, trials=profile.pick(60, 100))
    elsewhere = against_each(fixed.sweep(marginal=["gaussian", "ball", "cube", "laplace"]))
    sized = [cell.but(n=40 * cell["d"], noise="adversarial-tail", trials=50) for cell in over_d]
    faster = Formula(r"$d^2/\sqrt{\epsilon}$", lambda d, epsilon: d**2 / epsilon**0.5)
    in_epsilon = Rate(over_epsilon, EPSILON, LOCALIZATION_DRAWS, worst_of="noise")
    at_the_stall = flat_ratio(
        stalled,
        LOG_OPT,
        title="The worst adversary",
        note=r"The learner is asked for $\epsilon = \mathrm{opt}/8$, which is too much, to "
        "see where it stalls. Only here does it undo rounds.",
    )
    promise = within_epsilon(
        elsewhere, MARGINAL, "disagreement", worst_of="noise", title="Other log-concave marginals"
    )
    return [
        Rate(against_each(over_d), D, LOCALIZATION_DRAWS, worst_of="noise"),
        in_epsilon,
        in_epsilon.foil("the next faster rate", faster),
        runtime(over_d, D, n=lambda: 8000),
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
        own_growth(sized, D),
        *pins(sized[1:], D, loss=[0.00126, 0.00126, 0.00131], draws=[19_000, 38_000, 75_800]),
    ]


LOG_NU = Axis("nu", r"$\ln(1/\nu)$", Scale.LOG_INVERSE)
OFFSET = Axis("offset", "offset $t$", Scale.LINEAR)
MINORITY = Axis("offset", "1 / mass of the rarer class", Scale.TAIL)
FLIPS = ["adversarial-tail", "adversarial-band"]


@Claim.of(
    title="Localization extends to halfspaces that miss the origin",
    source="Balcan and Haghtalab, Section 6; Diakonikolas, Kane and Stewart (2018)",
    rate=r"Error $O(\nu)$, at any offset",
    statement=(
        r"Let the target be $\mathrm{sign}(w \cdot x + t)$, and let an adversary replace a share "
        r"$\nu$ of the examples. After outliers are filtered, the means of $y$ and $y\,x$ give "
        "$t$ and $w$ roughly. Estimating them again in ever thinner slices around the boundary "
        r"brings the error to $O(\nu)$, with a constant that depends on neither $\nu$ nor $t$."
    ),
    assumptions=[
        "The marginal is Gaussian.",
        "The paper's adversary sees the whole sample, and can also delete examples. Here each "
        "point is the worst of four attacks that plant points, some of which follow the "
        "learner's slice. Over $\\nu$ and $d$, two that flip labels count too.",
    ],
    departures=[
        "The learner is a simplified reconstruction. Its filter tests norms and variances only, "
        "and it draws a fresh sample in each round.",
        r"It is told $\nu$, and stops at a slice of mass about $8\,\nu$. That choice sets the "
        "constant.",
    ],
)
def biased_halfspaces(profile: Profile) -> list[Check]:
    # With a negative offset the planted label, +1, is the rare one, which is the harder case.
    noisy = problem(d=5, noise=MALICIOUS_ADVERSARIES[0], nu=0.001, offset=-0.5)
    base = Cell(
        "chow-localization", noisy, profile.pick(15, 40), n=4000, settings={"epsilon": 1e-9}
    )
    every = [*MALICIOUS_ADVERSARIES, *FLIPS]
    over_nu = base.sweep(nu=[2e-2, 2e-3, 1e-4, 5e-6])
    over_d = [base.but(d=d, n=800 * d) for d in (2, 4, 8, 16)]
    over_offset = base.sweep(offset=[-0.25, -1.0, -1.5, -2.0, -2.5], noise=MALICIOUS_ADVERSARIES)
    flipped = base.but(nu=0.005, trials=profile.pick(10, 25))
    averaging = flipped.but(learner="averaging", settings={}, n=20_000)
    both = across([flipped, averaging], offset=[-2.0, -1.0, -0.25], noise=FLIPS)
    ratio = Formula(r"disagreement ÷ $\nu$", "disagreement / nu", "disagreement_ratio")
    shared: dict[str, Any] = {"quantity": ratio, "worst_of": "noise"}
    in_nu = Rate(across(over_nu, noise=every), LOG_NU, FLAT, **shared)
    pinned = base.sweep(noise=every[1:3], trials=[60])
    return [
        in_nu,
        in_nu.foil("the rough estimate alone", cells=over_nu, learner="averaging", settings={}),
        against_found(in_nu, "biased-halfspaces", trials=120),
        Rate(across(over_d, noise=every), D, FLAT, **shared),
        runtime(base.sweep(d=[3, 6, 12, 24]), D, n=lambda: 50_000),
        Rate(over_offset, MINORITY, FLAT, **shared),
        Exhibit(both, OFFSET, title="Flipped labels, beside Averaging", **shared),
        *pins(pinned, NOISE, loss=[0.000186, 0.00107], draws=[380_000, 379_000]),
    ]
