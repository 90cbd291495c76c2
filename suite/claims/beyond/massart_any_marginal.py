from typing import Any

from suite.claims import (
    NU_LINEAR,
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

PROMISE = Formula(r"$\nu + \epsilon$", lambda nu, epsilon: nu + epsilon)
# The settings of github.com/secanth/massart, experiment.py.
DESCENT = {"steps": 2000, "first_step": 0.05, "last_step": 0.05, "spread": False, "keep": "last"}
LOGISTIC: dict[str, Any] = {
    "learner": "sklearn.linear_model:LogisticRegression",
    "settings": {"C": 0.05, "solver": "liblinear", "tol": 0.1},
    "label": "logistic regression",
}


def checks(profile: Profile) -> list[Check]:
    base = Cell("leaky-list", problem(5, "needle-mixture", "rcn", 0.1), 40, epsilon=0.03, n=8000)
    guarantee = base.sweep(
        learner=["leaky-list", "filtertron"],
        nu=[0.05, 0.2, 0.4],
        noise=["rcn", "massart-one-sided"],
    )
    marginals = ["skewed", "heavy-tailed", "tiny-margin"]
    irregular = [
        *base.but(nu=0.2).sweep(marginal=marginals),
        base.but(nu=0.2, d=2, marginal="long-servedio"),
    ]
    elsewhere = [
        cell.but(learner=learner) for learner in ("leaky-list", "filtertron") for cell in irregular
    ]

    needle = problem(2, "needle-mixture", "massart-one-sided", 0.4)
    experiment = Cell("filtertron", needle, profile.pick(30, 50), epsilon=0.05, n=1000)
    published = experiment.but(settings=DESCENT, label="FilterTron as published")
    methods = [
        published,
        experiment.but(
            settings=DESCENT | {"slabs": 1},
            label="leaky loss without the filter",
            trials=profile.pick(15, 50),
        ),
        experiment.but(**LOGISTIC),
        experiment.but(label="filtertron, our defaults"),
        experiment.but(learner="leaky-list"),
    ]
    rates = profile.pick([0.05, 0.2, 0.4], [0.05, 0.1, 0.2, 0.3, 0.4])
    promise = Bound(
        elsewhere,
        Axis("marginal", "marginal", Scale.CATEGORY),
        PROMISE,
        quantity="error",
        sense="probability",
    )
    return [
        Bound(
            guarantee, NU_LINEAR, PROMISE, quantity="error", sense="probability", worst_of="noise"
        ),
        promise,
        promise.foil("a convex loss", cells=irregular, learner="logistic"),
        *(
            runtime(base.but(learner=learner, marginal="gaussian", n=n).sweep(d=[3, 6, 12, 24]), D)
            for learner, n in [("leaky-list", 100_000), ("filtertron", 400_000)]
        ),
        Exhibit(
            [cell for method in methods for cell in method.sweep(nu=rates)],
            NU_LINEAR,
            quantity="error",
            reference=Formula("opt", "opt"),
            title="The experiment of Chen, Koehler, Moitra and Yau",
            note=r"Their figure shows errors near 0.15 (FilterTron), 0.25 (logistic) and 0.34 "
            r"(no filter) at $\nu = 0.4$.",
        ),
        Bound(
            published.sweep(nu=rates),
            NU_LINEAR,
            Formula("logistic regression", "control.error"),
            control=lambda cell: cell.but(**LOGISTIC),
            quantity="error",
            sense="expectation",
            title="FilterTron beats logistic regression",
        ),
    ]


CLAIM = Claim(
    name="massart-any-marginal",
    order=6,
    title="Under bounded noise, any marginal allows error near the noise bound",
    source="Section 6; Diakonikolas, Gouleakis and Tzamos (2019); Chen, Koehler, Moitra and Yau "
    "(2020)",
    rate=r"Error $\nu + \epsilon$, not $\mathrm{opt} + \epsilon$",
    statement=(
        r"If no label is flipped with probability above $\nu$, then error $\nu + \epsilon$ takes "
        "polynomial time on every marginal. A leaky hinge loss finds a region where a halfspace "
        "errs that little, and a list of such rules covers the space. FilterTron gets the same "
        r"error from one halfspace. Where few points are noisy, opt is far below $\nu$, and "
        r"neither promises $\mathrm{opt} + \epsilon$."
    ),
    assumptions=[
        "The marginal is arbitrary. Here half its mass is a thin needle that almost lies in the "
        "target's boundary, except where a figure names another.",
        r"The noise is bounded, and the learner knows $\nu$.",
    ],
    departures=[
        "Both learners get their margin from a Forster transform, and reuse one sample for "
        "every step.",
        "FilterTron searches ten slabs, as its authors' code does. Our defaults add the "
        "transform, a shrinking step and the choice of the best iterate; the published settings "
        "have none of these.",
        "Every method's error is against noisy labels, on fresh points, as the values in the "
        "authors' figure are.",
        r"As published, FilterTron stays above $\mathrm{opt} + \epsilon$ on their instance. That "
        "comes from its settings, and does not show that the instance is hard.",
    ],
    checks=checks,
)
