from suite.claims import NU_LINEAR, Cell, Check, Claim, Exhibit, Formula, Limit, Profile, problem


def without_noise(cell: Cell) -> Cell:
    return cell.but(nu=0.0)


def checks(profile: Profile) -> list[Check]:
    trials, cap = 40, profile.pick(2**12, 2**13)
    votes = problem(21, "long-servedio-21", "rcn", 0.1, target="majority")
    features = Cell(
        "adaboost",
        votes,
        trials,
        0.05,
        max_n=cap,
        settings={"n_estimators": 100},
        loss="disagreement",
    )
    four = problem(2, "long-servedio", "rcn", 0.1, target="axis")
    points = Cell("coordinate-boosting", four, trials, 0.05, max_n=4 * cap, loss="disagreement")
    return [
        Limit(features.sweep(nu=[0.1, 0.2]), NU_LINEAR, expected="violated", control=without_noise),
        Limit(
            points.sweep(nu=[0.1, 0.2, 0.3]),
            NU_LINEAR,
            expected="violated",
            control=without_noise,
            reference=Formula("the mass of the doubled point", lambda: 0.5),
        ),
        Limit(
            [without_noise(features), without_noise(points)],
            NU_LINEAR,
            title="Without noise",
            note="The controls, without noise.",
        ),
        Exhibit(
            features.but(loss="training_error", n=4000, trials=10).sweep(
                nu=[0.0, 0.02, 0.05, 0.1, 0.2]
            ),
            NU_LINEAR,
            quantity="training_error",
            quantity_label="training error on the noisy labels",
            reference=Formula(r"$\nu$, the error of the plain majority", lambda nu: nu),
            note=r"Long and Servedio's own setting is $\nu = 0.1$.",
        ),
    ]


CLAIM = Claim(
    name="boosting-rcn",
    order=7,
    title="Random classification noise defeats AdaBoost",
    source="Long and Servedio (2010)",
    rate=r"Never reaches $\epsilon = 0.05$",
    statement=(
        "AdaBoost minimises a convex loss, which pays heavily for a flipped label at a large "
        "margin. On some separable problems the minimiser therefore turns away from the target, "
        "and its error on clean labels stays high however many examples there are. On four "
        "points in the plane it gets half of the mass wrong. It also fails on 21 features whose "
        "plain majority is always right."
    ),
    assumptions=[
        r"This is a counterexample: each label is flipped with probability $\nu$, where boosting "
        "assumes clean labels. The checks that it reaches its target under noise are expected "
        "to be violated."
    ],
    departures=[
        r"Here $\epsilon$ bounds the disagreement with the clean labels. It is exact on the four "
        "points, and sampled for the 21 features.",
        r"On the four points, $(1, 0)$, $(\gamma, 5\gamma)$ and twice $(\gamma, -\gamma)$ with "
        r"$\gamma = 1/24$, the weak hypotheses are the two coordinates. Each point is mirrored "
        "so that both labels occur.",
        "Both boosters run for 100 rounds at most.",
    ],
    checks=checks,
    timed_n=4000,
)
