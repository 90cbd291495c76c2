from typing import Any

from suite.claims import Axis, Cell, Check, Claim, Exhibit, Formula, Profile, Rate, Scale, problem

LOG_NU = Axis("nu", r"$\ln(1/\nu)$", Scale.LOG_INVERSE)
MINORITY = Axis("offset", "1 / mass of the rarer class", Scale.TAIL)
CONSTANT = Formula("constant", lambda: 1.0)
ATTACKS = ["malicious-spike", "malicious-subtle", "malicious-band", "malicious-band-subtle"]


def checks(profile: Profile) -> list[Check]:
    # With a negative offset the planted label, +1, is the rare one, which is the harder case.
    noisy = problem(d=5, noise=ATTACKS[0], nu=0.001, offset=-0.5)
    base = Cell("chow-localization", noisy, profile.pick(15, 40), n=4000, settings={"epsilon": 1e-9})
    over_offset = base.sweep(offset=[-0.25, -1.0, -1.5, -2.0, -2.5], noise=ATTACKS)
    flipped = base.but(nu=0.005, trials=profile.pick(10, 25))
    averaging = flipped.but(learner="averaging", settings={}, n=20_000)
    shared: dict[str, Any] = {
        "quantity": Formula(r"disagreement ÷ $\nu$", "disagreement / nu", "disagreement_ratio"),
        "worst_of": "noise",
    }
    return [
        Rate(base.sweep(nu=[2e-2, 2e-3, 1e-4, 5e-6], noise=ATTACKS), LOG_NU, CONSTANT, **shared),
        Rate(over_offset, MINORITY, CONSTANT, **shared),
        Exhibit(
            [
                cell
                for learner in (flipped, averaging)
                for cell in learner.sweep(offset=[-2.0, -1.0, -0.25], noise=["adversarial-tail", "adversarial-band"])
            ],
            Axis("offset", "offset $t$", Scale.LINEAR),
            title="Flipped labels, beside Averaging",
            **shared,
        ),
    ]


CLAIM = Claim(
    name="biased-halfspaces",
    order=4,
    title="Localization extends to halfspaces that miss the origin",
    source="Section 6; Diakonikolas, Kane and Stewart (2018)",
    rate=r"Error $O(\nu)$, at any offset",
    statement=(
        r"Let the target be $\mathrm{sign}(w \cdot x + t)$, and let an adversary replace a share $\nu$ of the "
        r"examples. After outliers are filtered, the means of $y$ and $y\,x$ give $t$ and $w$ roughly. Estimating "
        r"them again in ever thinner slices around the boundary brings the error to $O(\nu)$, with a constant "
        r"that depends on neither $\nu$ nor $t$."
    ),
    assumptions=[
        "The marginal is Gaussian.",
        "The paper's adversary sees the whole sample, and can also delete examples. Here each point is the worst "
        "of several attacks that plant points or flip labels, some of which follow the learner's slice.",
    ],
    departures=[
        "The learner is a simplified reconstruction. Its filter tests norms and variances only, and it draws a "
        "fresh sample in each round.",
        r"It is told $\nu$, and stops at a slice of mass about $8\,\nu$. That choice sets the constant.",
    ],
    checks=checks,
)
