import math

from suite.claims import NU_LINEAR, Cell, Check, Claim, Formula, Level, Limit, Profile, problem

STALL = Formula(
    r"$\frac{1-2\nu}{\pi}\,\arctan\frac{\nu}{1-\nu}$",
    lambda nu: (1 - 2 * nu) * math.atan(nu / (1 - nu)) / math.pi,
)


def checks(profile: Profile) -> list[Check]:
    noisy = problem(d=10, noise="massart-quadrant", nu=0.2)
    base = Cell(
        "averaging",
        noisy,
        trials=profile.pick(40, 100),
        epsilon=0.01,
        max_n=profile.pick(2**17, 2**18),
    )
    cells = base.sweep(nu=[0.1, 0.2, 0.3, 0.42])
    return [
        Limit(cells, NU_LINEAR, reference=STALL, expected="violated"),
        Level(cells, NU_LINEAR, STALL, quantity="loss", own_learner=True, title="Where it stalls"),
    ]


CLAIM = Claim(
    name="averaging-massart",
    order=22,
    title="Bounded noise defeats Averaging",
    source="Figure 6a; Awasthi, Balcan, Haghtalab and Urner (2015)",
    rate=r"Never reaches $\epsilon = 0.01$",
    statement=(
        r"Flip labels with probability $\nu$ in two opposite quadrants and nowhere else. There "
        r"is then less noise than under random classification noise, yet the mean of $y\,x$ "
        r"converges to a direction at angle $\arctan(\nu/(1-\nu))$ from the target. The excess "
        r"error stays at $(1-2\nu)/\pi$ times that angle, however many examples there are."
    ),
    assumptions=[
        "The marginal is spherically symmetric.",
        "This is a counterexample: it drops the assumption that the noise is the same "
        "everywhere, so the check that Averaging reaches its target is expected to be violated.",
    ],
    checks=checks,
    timed_n=20_000,
)
