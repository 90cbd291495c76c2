import math

from suite.claims import EPSILON, Cell, Check, Claim, D, Formula, Limit, Profile, Rate, problem
from suite.claims.chapter._shattered import votes_needed

STATED = Formula(
    r"$(d + \ln(1/\delta))/\epsilon^2$",
    lambda d, epsilon, delta: (d - math.log(delta)) / epsilon**2,
)
LAW = Formula(
    "normal approximation", lambda d, epsilon, delta: votes_needed(d, delta) / (4 * epsilon) ** 2
)


def checks(profile: Profile) -> list[Check]:
    def cell(d: int, epsilon: float) -> Cell:
        noisy = problem(d, "shattered", "rcn", 0.5 - 2 * epsilon)
        # A sample of millions of numbers takes fewer trials.
        trials = profile.pick(400, 800) if d * d / epsilon**2 < 1e7 else 100
        return Cell("erm", noisy, trials, epsilon=epsilon, max_n=2**20 if d < 100 else 2**16)

    dimensions = profile.pick([4, 12, 28, 64], [4, 12, 28, 64, 400])
    epsilons = profile.pick([0.08, 0.04, 0.016, 0.00625], [0.125, 0.04, 0.016, 0.00625, 0.00125])
    over_epsilon = Rate([cell(12, epsilon) for epsilon in epsilons], EPSILON, STATED, reference=LAW)
    tilted = Cell(
        "erm",
        problem(2, noise="adversarial-tail", nu=0.1),
        60,
        0.01,
        max_n=2**15,
        loss="excess_error",
    )
    in_the_plane = Limit(
        tilted.sweep(epsilon=[0.02, 0.01, 0.005]),
        EPSILON,
        title="Against an adversary, in the plane",
    )
    return [
        Rate([cell(d, 0.0625) for d in dimensions], D, STATED, reference=LAW),
        over_epsilon,
        over_epsilon.foil(
            "the rate without noise", Formula(r"$d/\epsilon$", lambda d, epsilon: d / epsilon)
        ),
        in_the_plane,
        in_the_plane.foil("Averaging in place of ERM", learner="averaging"),
    ]


CLAIM = Claim(
    name="agnostic-erm",
    order=2,
    title="With arbitrary noise, the price is a second factor of 1/ε",
    source="Section 3.1",
    rate=STATED.label,
    statement=(
        r"Whatever the labels, with probability $1-\delta$ the halfspace with the fewest errors "
        r"on $m = O((d + \ln(1/\delta))/\epsilon^2)$ examples has error at most "
        r"$\mathrm{opt} + \epsilon$. The bound is met on $d$ equally likely points that "
        r"halfspaces shatter, each with its label flipped with probability $1/2 - 2\epsilon$: a "
        "learner has to find the better label at three quarters of them."
    ),
    assumptions=["Nothing is assumed of the marginal or the labels.", "The minimisation is exact."],
    departures=[
        "The chapter names no hard instance. This one is rebuilt for each ε, because on any "
        "fixed one the error ends by falling exponentially.",
        "Exact minimisation is NP-hard in general. On these points it is a majority vote at "
        "each, so fit time says nothing about the general case.",
        "A majority vote is also what Averaging computes there. So ERM is judged in the "
        "Gaussian plane too, where an adversary flips a tenth of the labels and the two differ.",
        r"The excess error moves in steps of $4\epsilon/d$, so $d$ is kept a multiple of 4.",
    ],
    checks=checks,
    timed_n=lambda d, epsilon: d / (16 * epsilon**2),
)
