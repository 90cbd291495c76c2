from suite.claims import (
    Axis,
    Bound,
    Cell,
    Check,
    Claim,
    Exhibit,
    Formula,
    Level,
    Profile,
    Scale,
    make_problem,
    problem,
)

WEAK_ERROR = Axis("p", "weak error $p$", Scale.LINEAR)


def after_votes(p: float, depth: int) -> float:
    for _ in range(depth):
        p = 3 * p**2 - 2 * p**3
    return p


def checks(profile: Profile) -> list[Check]:
    base = Cell(
        "majority-of-three",
        make_problem("weak-threshold"),
        1,
        epsilon=0.001,
        n=400,
        settings={"depth": 1},
    )
    # A deeper vote filters for rarer events, and at small p would draw millions of points.
    plan = [
        (1, 60, [0.05, 0.1, 0.2, 0.3, 0.4, 0.45]),
        (2, 20, [0.2, 0.3, 0.4, 0.45]),
        (3, 8, [0.3, 0.35, 0.4]),
    ]
    cells = [
        cell
        for depth, trials, errors in plan
        for cell in base.but(
            depth=depth, trials=trials * profile.pick(1, 2), label=f"depth {depth}"
        ).sweep(p=errors)
    ]
    stumps = Cell(
        "majority-of-three",
        problem(d=3),
        profile.pick(8, 25),
        epsilon=0.01,
        n=500,
        settings={"depth": 0},
    )
    stated = Formula(r"$3p^2 - 2p^3$, once for each level", after_votes)
    promise = Level(cells, WEAK_ERROR, stated, quantity="error", at_most=True)
    one_level = Formula(r"$3p^2 - 2p^3$", lambda p: after_votes(p, 1))
    return [
        Bound(cells, WEAK_ERROR, stated, quantity="error", sense="expectation"),
        promise,
        promise.foil(
            "the first hypothesis alone", one_level, cells=cells[:4], depth=0, label="no vote"
        ),
        Exhibit(
            stumps.sweep(depth=[0, 1, 2, 3]),
            Axis("depth", "levels", Scale.CATEGORY),
            quantity="error",
            title="Over decision stumps",
            note="The target is a halfspace, and each stump gets n examples.",
        ),
    ]


CLAIM = Claim(
    name="majority-of-three",
    order=5,
    title="A majority of three lowers the error",
    source="Slides 27 to 30; Schapire (1990)",
    rate=r"$3p^2 - 2p^3$",
    statement=(
        "Learn $h_1$ on $D$. Learn $h_2$ on $D$ reweighted so that $h_1$ is wrong half the "
        "time. Learn $h_3$ on $D$ given that $h_1$ and $h_2$ disagree. If each errs at most "
        "$p < 1/2$ on its own distribution, their majority errs at most $3p^2 - 2p^3$ on $D$. "
        "Applied to its own output, this drives the error to 0."
    ),
    assumptions=[
        r"The weak learner has error at most $p$ on every distribution, and the labels are clean."
    ],
    departures=[
        "The third distribution comes from $D$. Slide 28 takes it from the second, which allows "
        "an error of $p + p^2 - 2p^3$, more than $p$.",
        "The weak learner is as unhelpful as the theorem allows. It learns a threshold on a "
        "line from its sample, and then answers wrongly on the lowest share $p$ of that sample. "
        "The vote then all but meets the bound on average, so the bound may stay undecided. The "
        "same errors are also judged as a level.",
    ],
    checks=checks,
)
