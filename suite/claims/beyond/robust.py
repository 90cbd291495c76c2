from suite.claims import (
    EPSILON,
    NU,
    Axis,
    Cell,
    Check,
    Claim,
    D,
    Exhibit,
    Formula,
    Limit,
    Profile,
    Rate,
    Scale,
    problem,
    runtime,
)

STATED = Formula(r"$d/((1-2\nu)\,\epsilon)$", lambda d, epsilon, nu: d / ((1 - 2 * nu) * epsilon))
MARGINALS = ["cube", "laplace", "simplex"]
NOISES = ["rcn", "massart-quadrant"]


def checks(profile: Profile) -> list[Check]:
    # Every cell keeps epsilon/(1 - 2 nu) at 0.08 or less. Above 0.1 Averaging's d/epsilon² is the
    # smaller count.
    base = Cell(
        "robust",
        problem(d=8, noise="rcn", nu=0.2),
        trials=profile.pick(50, 125),
        epsilon=0.02,
        max_n=2**17,
    )
    over_d = base.but(trials=profile.pick(160, 320)).sweep(noise=NOISES, d=[4, 8, 16, 32])
    over_epsilon = base.but(trials=profile.pick(140, 200)).sweep(
        noise=NOISES, epsilon=[0.032, 0.012, 0.003, profile.pick(0.001, 0.00032)]
    )
    heavy = base.but(d=4, nu=0.4, trials=profile.pick(200, 400)).sweep(
        noise=NOISES, epsilon=[0.016, 0.008, 0.004, 0.002]
    )
    over_nu = base.but(epsilon=0.008, trials=profile.pick(320, 640)).sweep(
        noise=NOISES, nu=[0.25, 0.35, 0.4, 0.45]
    )
    plane = base.but(d=2, epsilon=0.005, trials=profile.pick(100, 250))
    elsewhere = base.but(d=5, trials=40, epsilon=0.01, max_n=2**14).sweep(
        marginal=MARGINALS, noise=["massart-quadrant", "massart-near", "massart-hinge"]
    )
    reached = Limit(
        elsewhere,
        Axis("marginal", "marginal", Scale.CATEGORY),
        worst_of="noise",
        title="Other marginals, the worst of three noises",
    )
    in_epsilon = Rate(over_epsilon, EPSILON, STATED, by=["noise"])
    timed = [
        (base.but(epsilon=0.01).sweep(d=[3, 6, 12, 24]), D),
        (base.sweep(epsilon=[0.02, 0.01, 0.005, 0.0025]), EPSILON),
        (base.sweep(nu=[0.1, 0.25, 0.35, 0.4]), NU),
    ]
    return [
        Rate(over_d, D, STATED, by=["noise"]),
        in_epsilon,
        in_epsilon.foil("its first step alone, which is Averaging", learner="averaging", trials=40),
        reached,
        *(
            runtime(cells, axis, n=lambda d, epsilon, nu: 60 * d / ((1 - 2 * nu) * epsilon))
            for cells, axis in timed
        ),
        Rate(heavy, EPSILON, STATED, by=["noise"], title=r"At $\nu = 0.4$"),
        Rate(over_nu, NU, STATED, by=["noise"]),
        Exhibit(
            plane.sweep(learner=["robust", "erm"], noise=NOISES, nu=[0.2, 0.3, 0.4]),
            NU,
            by=["noise"],
            title="Beside exact ERM, in the plane",
        ),
    ]


CLAIM = Claim(
    name="robust",
    order=9,
    title="How close an efficient learner comes to the best possible rate",
    source="The open question that ends Section 5.2",
    rate=f"{STATED.label}, conjectured",
    statement=(
        "Under bounded noise, exact minimisation of the training error reaches excess error "
        r"$\epsilon$ with about $d/((1-2\nu)\,\epsilon)$ examples, and no learner needs fewer in "
        "the worst case. That minimisation is NP-hard, and the chapter leaves open whether an "
        "efficient learner can match it on log-concave marginals. The conjecture tested here is "
        "that our own learner does, on a plain sample and told nothing."
    ),
    assumptions=[
        "The rates are measured on a Gaussian, under random classification noise and the "
        "quadrant noise.",
        "On three other log-concave marginals, under three bounded noises, only reaching the "
        "target is judged.",
    ],
    departures=[
        "No theorem backs this learner. These sweeps are evidence, and do not settle the question.",
        r"The sweep over $\nu$ starts at 0.25. The rate is for small $1-2\nu$, and below that a "
        r"label's variance, $4\nu(1-\nu)$, still changes the constant for any learner.",
        "Fit time dips near 2,000 examples, where the learner's validation goes from five folds "
        "to two.",
    ],
    checks=checks,
    timed_n=lambda d, epsilon, nu: d / ((1 - 2 * nu) * epsilon),
)
