from suite.claims import (
    EPSILON,
    Axis,
    Cell,
    Check,
    Claim,
    D,
    Exhibit,
    Limit,
    Polynomial,
    Profile,
    Scale,
    problem,
    runtime,
)

MARGINAL = Axis("marginal", "marginal", Scale.CATEGORY)
MARGIN = Axis("margin", r"$\ln(1/\mathrm{margin})$", Scale.LOG_INVERSE)
DIMENSIONS = {
    "skewed": 5,
    "heavy-tailed": 5,
    "tiny-margin": 5,
    "long-servedio": 2,
    "long-servedio-21": 21,
}
BASELINES = ["averaging", "logistic"]


def checks(profile: Profile) -> list[Check]:
    base = Cell(
        "bfkv",
        problem(5, "skewed", "rcn", 0.2),
        trials=profile.pick(40, 60),
        epsilon=0.02,
        max_n=2**16,
    )
    on_each = [base.but(marginal=marginal, d=d) for marginal, d in DIMENSIONS.items()]
    irregular = ["skewed", "heavy-tailed", "tiny-margin"]
    tiny = base.but(problem=problem(5, "tiny-margin", "rcn", 0.2, margin=1e-6))
    votes = on_each[-1]
    return [
        Limit(on_each, MARGINAL, title=r"Draws for $\mathrm{opt} + 0.02$"),
        Polynomial(
            base.sweep(marginal=irregular, epsilon=[0.08, 0.04, 0.02, 0.01]),
            EPSILON,
            by=["marginal"],
        ),
        Polynomial(base.sweep(d=[3, 5, 10, 20]), D, title="Skewed marginal"),
        Polynomial(
            tiny.sweep(margin=[1e-1, 1e-2, 1e-4, 1e-8]),
            MARGIN,
            title=r"Tiny margins, from 0.1 to $10^{-8}$",
        ),
        runtime(base.sweep(d=[3, 5, 10, 20]), D, n=lambda: 30_000),
        runtime(
            base.sweep(epsilon=[0.08, 0.04, 0.02, 0.01]), EPSILON, n=lambda epsilon: 1000 / epsilon
        ),
        Limit(
            votes.but(trials=20, max_n=2**14).sweep(learner=BASELINES),
            MARGINAL,
            expected="violated",
            control=lambda cell: votes,
            title="The baselines on Long and Servedio's votes",
        ),
        Exhibit(
            [
                cell
                for one in on_each
                for cell in one.but(n=8000, trials=10).sweep(learner=["bfkv", *BASELINES])
            ],
            MARGINAL,
            quantity="excess_error",
            title="On 8,000 examples",
            note="Long and Servedio's four points defeat logistic loss but not Averaging, whose "
            "direction has a positive product with each of them. Their 21 votes defeat both.",
        ),
    ]


CLAIM = Claim(
    name="rcn-any-marginal",
    order=13,
    title="Random classification noise is tractable on any marginal",
    source="Theorem 12; Blum, Frieze, Kannan and Vempala (1998)",
    rate=r"$\mathrm{opt} + \epsilon$ in $\mathrm{poly}(d, 1/\epsilon)$",
    statement=(
        r"If every label is flipped with the same probability $\nu < 1/2$, then whatever the "
        r"marginal, an algorithm that runs in time $\mathrm{poly}(d, 1/\epsilon, \ln(1/\delta))$ "
        r"has error at most $\mathrm{opt} + \epsilon$ with probability $1-\delta$."
    ),
    assumptions=[
        r"The noise is random classification noise, with $\nu = 0.2$, and the learner is told "
        r"$\nu$.",
        "Averaging and logistic regression have no such guarantee, so their check is expected "
        "to be violated.",
    ],
    departures=[
        "The chapter only cites the algorithm. This is a reconstruction, with the Forster "
        "transform in place of outlier removal, and one sample for all rounds.",
        "The hypothesis is a list of halfspaces, where the theorem says one. Its error is found "
        "by Monte Carlo.",
        r"The theorem hides polynomial factors in $1/(1-2\nu)$ and in the number of bits of a "
        "point.",
    ],
    checks=checks,
    timed_n=4000,
)
