"""Every learner on every problem that it is made for."""

from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from typing import NamedTuple

from suite.claims import NU_LINEAR, Cell, Check, Claim, Exhibit, Profile, problem
from suite.claims.found import found
from suite.loading.catalog import MARGINALS
from suite.problems.base import Problem
from suite.problems.noises.base import Family
from suite.problems.own import load_noise

DIMENSION, HIGH_DIMENSION = 5, 50
GOAL = 0.01
# The least target on the breakdown map. Learners that are told a target are told this one.
FINEST = 0.001
CAP = 2**15
TRIALS = 40
NOISELESS = (Family.NONE,)
MASSART = (Family.RANDOM, Family.BOUNDED)
ADVERSARIES = (Family.ADVERSARIAL, Family.MALICIOUS)
# The rows in which each learner meets the attack that was found against it, by the end of that
# attack's key. Each has a problem that stands for what the attack was allowed.
ATTACKS = {
    "massart": ("Massart 0.3", problem(DIMENSION, noise="massart-near", nu=0.3)),
    "any": ("Massart 0.2, any marginal", problem(DIMENSION, "listed", "massart-pointwise", 0.2)),
    "budget": ("adversarial 0.004", problem(DIMENSION, noise="adversarial-wedge", nu=0.004)),
}


class Entrant(NamedTuple):
    learner: str
    # Its n is capped at CAP over this: 8 where n is one of about eight rounds, and more where a fit
    # is slow.
    divisor: int = 1
    # The families of noise, and the marginals, that it is made for. By default it meets them all.
    noises: tuple[Family, ...] = tuple(Family)
    marginals: tuple[str, ...] = tuple(MARGINALS.entries)
    quick: bool = False
    mapped: bool = False
    label: str = ""
    largest_d: int = HIGH_DIMENSION

    def enters(self, given: Problem, profile: Profile) -> bool:
        suited = (
            load_noise(given["noise"]).family in self.noises
            and given["marginal"] in self.marginals
            and given["d"] <= self.largest_d
        )
        available = self.learner != "cleanlab" or find_spec("cleanlab") is not None
        return suited and available and profile.pick(self.quick, True)

    def attack(self, kind: str) -> str:
        """Its key in attacks/leaderboard.json."""
        return f"{self.learner.rpartition(':')[2].lower()}-{kind}"

    def cell(self, given: Problem, row: str | None, trials: int = TRIALS, cap: int = CAP) -> Cell:
        # scikit-learn refuses a sample that holds one class.
        least = 32 if self.learner.startswith("sklearn") else 1
        cell = Cell(self.learner, given, trials, GOAL, min_n=least, max_n=cap // self.divisor)
        return cell.but(label=self.label, pairing=row)


ENTRANTS = [
    Entrant("robust", quick=True, mapped=True),
    Entrant("robust-active", 4, quick=True),
    Entrant("sigmoid", quick=True, mapped=True),
    Entrant("localization-reused", quick=True),
    Entrant("localization", 8, quick=True, mapped=True),
    Entrant("nonconvex-sgd", 8, quick=True, mapped=True),
    Entrant("averaging", quick=True, mapped=True),
    Entrant(
        "sklearn.linear_model:LogisticRegression", quick=True, mapped=True, label="sklearn logistic"
    ),
    Entrant("sklearn.svm:LinearSVC", quick=True, mapped=True, label="sklearn linear SVM"),
    Entrant("cleanlab", quick=True),
    Entrant("hinge"),
    Entrant("active-perceptron", 16, (*NOISELESS, *MASSART), ("gaussian",), quick=True),
    # In the high dimension its cubic would have 23,426 monomials, which it refuses.
    Entrant(
        "localization-polynomial", 32, MASSART, ("gaussian", "cube", "laplace"), largest_d=DIMENSION
    ),
    Entrant("filtertron", 8, MASSART),
    Entrant("bfkv", 8, (Family.RANDOM,)),
    Entrant("l1-polynomial", 8, (Family.ADVERSARIAL,)),
    Entrant("localization-outlier", 8, ADVERSARIES, quick=True, mapped=True),
    Entrant("chow-localization", 4, ADVERSARIES, mapped=True),
    Entrant("outlier-averaging", 2, ADVERSARIES),
    Entrant("max-margin", 1, NOISELESS, quick=True),
    Entrant("consistent-lp", 1, NOISELESS),
    Entrant("margin-active", 8, NOISELESS, quick=True),
    Entrant("perceptron", 1, NOISELESS),
]


def problems(profile: Profile) -> list[Problem]:
    def under(noise: str, *rates: float, on: Sequence[str] = ("gaussian",)) -> list[Problem]:
        return [problem(DIMENSION, marginal, noise, nu) for marginal in on for nu in rates]

    in_full = partial(profile.pick, [])
    irregular = ["cube", "laplace", "skewed", "heavy-tailed", "tiny-margin"]
    return [
        *under("none", 0.0),
        *under("rcn", 0.2, *in_full([0.4])),
        problem(HIGH_DIMENSION, noise="rcn", nu=0.2),
        *under("rcn", 0.2, on=["skewed", *in_full(["heavy-tailed", "tiny-margin"])]),
        *under("massart-quadrant", *in_full([0.1]), 0.2, 0.4),
        *in_full([problem(HIGH_DIMENSION, noise="massart-quadrant", nu=0.2)]),
        *under("massart-quadrant", 0.2, on=profile.pick(["skewed"], irregular)),
        *under("massart-quadrant", 0.4, on=["tiny-margin"]),
        *in_full(under("massart-near", 0.2) + under("massart-far", 0.2)),
        *under("adversarial-wedge", 0.004),
        *under("adversarial-tail", *in_full([0.01]), 0.05),
        *under("adversarial-band", *in_full([0.01])),
        *under("malicious-mislabelled", *in_full([0.01]), 0.05),
        *under("malicious-band", *in_full([0.01])),
    ]


def map_cells(profile: Profile) -> list[Cell]:
    """The error at the cap answers every epsilon at once, so these cells do not search."""
    bounded = profile.pick([0.1, 0.2, 0.3, 0.4], [0.1, 0.2, 0.3, 0.4, 0.45])
    budgets = profile.pick([0.01, 0.05, 0.1, 0.2], [0.01, 0.05, 0.1, 0.2, 0.3])
    rates = {
        "rcn": profile.pick([], bounded),
        "massart-quadrant": bounded,
        "adversarial-tail": profile.pick([], budgets),
        "malicious-mislabelled": budgets,
    }
    mapped = [problem(DIMENSION, noise=noise, nu=nu) for noise in rates for nu in rates[noise]]
    cells = [
        entrant.cell(given, None, profile.pick(10, 20), CAP // 2)
        for given in mapped
        for entrant in ENTRANTS
        if entrant.mapped and entrant.enters(given, profile)
    ]
    return [cell.but(n=cell.max_n, epsilon=FINEST) for cell in cells]


def row_name(given: Problem) -> str:
    noise = "no noise" if given["noise"] == "none" else f"{given['noise']} {given['nu']:g}"
    marginal = [] if given["marginal"] == "gaussian" else [given["marginal"]]
    dimension = [] if given["d"] == DIMENSION else [f"d = {given['d']}"]
    return ", ".join([noise, *marginal, *dimension])


def board_cells(profile: Profile) -> list[Cell]:
    """The cells of a row are paired under its name, and so share their random numbers."""
    shared = [
        entrant.cell(given, row_name(given))
        for given in problems(profile)
        for entrant in ENTRANTS
        if entrant.enters(given, profile)
    ]
    return shared + [
        entrant.cell(found("leaderboard", entrant.attack(kind)), f"own attack: {name}")
        for kind, (name, allowed) in ATTACKS.items()
        for entrant in ENTRANTS
        if entrant.enters(allowed, profile)
    ]


@Claim.of(
    title="The leaderboard: which learner to use when",
    source="Ours",
    rate="All learners, on the same seeds",
    statement=(
        "Each learner meets the same targets and the same random streams. For each noise model, "
        r"marginal and $\nu$ the board gives the draws, labels and time that it needs to reach "
        r"$\epsilon$, or else the error at which it ends. The first table says which to use "
        "when, and the map shows where each one breaks down."
    ),
    assumptions=[
        "In a row called “own attack”, each learner meets the worst noise that pacbench attack "
        "found against that learner, so no two meet the same problem. The search against robust "
        "had at least as many fits as any other.",
        r"Every target passes through the origin, and no learner fits an intercept.",
        r"A learner is told what its theorem lets it know, which can be $\epsilon$ and $\nu$, "
        "and an active one may discard draws unlabelled. robust, sigmoid, averaging, cleanlab "
        "and scikit-learn's take a plain sample and are told nothing. Nor is robust-active.",
        "The error is the excess error, or against an adversary the disagreement with the "
        r"target, that a share $\delta$ of the trials exceed.",
        "Every learner has its default parameters, scikit-learn's too.",
    ],
    departures=[
        "Some learners run outside their theorems' assumptions, as they would in a user's "
        "hands. A miss refutes nothing, so there are no verdicts.",
        "A learner that works in rounds has a smaller cap in each, and a slow one has a smaller "
        "cap too. The tables give what each had spent at its cap.",
        "The constants of robust and robust-active were chosen on other seeds of several of these "
        "noises. Those of sigmoid, cleanlab and scikit-learn were not.",
        "cleanlab is left out unless it is installed.",
        "An adversary with “band” in its name follows an active learner's band, and so presses "
        "it harder.",
        "The time of a learner that draws its own examples includes drawing those that it keeps.",
    ],
    under_test=["robust"],
)
def leaderboard(profile: Profile) -> list[Check]:
    board = partial(Exhibit, board_cells(profile), NU_LINEAR, by=["pairing"])
    # The three checks of the board put each of its three costs in the claim's CSV.
    return [
        board(quantity="seconds", view="which_learner"),
        board(view="leaderboard", title="Every learner on every problem"),
        board(quantity="labels", view="leaderboard_tables"),
        Exhibit(
            map_cells(profile),
            NU_LINEAR,
            by=["noise", "marginal"],
            quantity="loss",
            statistic="median",
            view="breakdown_map",
        ),
    ]
