"""Labels from a crowd, simulated and real."""

import warnings
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

from suite.claims import Axis, Cell, Claim, Profile, Scale, make_problem, problem
from suite.claims.checks import LOG_EPSILON, Bound, Check, D, Exhibit, Formula, Rate
from suite.claims.common import FLAT, TARGET
from suite.claims.exhibits import only_with
from suite.claims.own_learner import pins

OVERHEAD = Formula(r"queries ÷ $(d/\epsilon)$", "labels * epsilon / d", name="overhead")


@Claim.of(
    title="A crowd costs a constant number of queries for each noiseless example",
    source="Balcan and Haghtalab, Section 6; Awasthi, Blum, Haghtalab and Mansour (2017)",
    rate="Queries ÷ noiseless sample: constant",
    statement=(
        "Let a class be learnable from $m$ noiseless examples, and let most labelers be "
        r"perfect. A vote on each example takes $\ln(m/\delta)$ labelers to be safe. Learn "
        r"instead three hypotheses to error $\sqrt{\epsilon}$, find the first one's mistakes by "
        "asking only until a majority agrees with it, and return the majority of the three. "
        "That takes $O(m)$ queries in all."
    ),
    assumptions=[
        "70% of the labelers are perfect, and the learner knows it. The rest may do anything; "
        "here they are always wrong, which is the worst case for a vote.",
        r"The class is halfspaces on a Gaussian, where $m$ is proportional to $d/\epsilon$. The "
        "last figure measures the constant.",
        "Voting on every point is the baseline that the paper improves on. Its cost for each "
        "example grows, so that check is expected to be violated.",
    ],
    departures=[
        r"The sample for error $\sqrt{\epsilon}$ is taken to be $\sqrt{\epsilon}$ times the "
        r"sample for error $\epsilon$, and panels are sized by the exact binomial tail.",
        "Panels are sized so that a label is wrong in at most 1% of the trials. The learner "
        "then usually finds no consistent halfspace, and the trial counts as failed.",
        "The paper also covers a minority of perfect labelers, with a few queries to an expert. "
        "That is not run.",
    ],
    timed_n=lambda d, epsilon: d / epsilon,
)
def crowd(profile: Profile) -> list[Check]:
    crowd = make_problem("crowd", d=10, perfect=0.7)
    base = Cell("crowd-voting", crowd, profile.pick(200, 500), epsilon=0.1, min_n=8, max_n=2**16)

    def series(label: str, **changes: Any) -> list[Cell]:
        return base.but(label=label, **changes).sweep(epsilon=[0.2, 0.05, 0.01, 0.002])

    boosting = series("filter and boost", learner="crowd-boosting", trials=profile.pick(50, 120))
    voting = series("vote on every point")
    noiseless = series("one perfect labeler", learner="max-margin", problem=problem(d=10))
    fixed = [cell.but(n=200, trials=500) for cell in (boosting[1], voting[1])]
    every = [*boosting, *voting, *noiseless]
    return [
        Rate(boosting, LOG_EPSILON, FLAT, quantity=OVERHEAD),
        Rate(voting, LOG_EPSILON, FLAT, expected="violated", quantity=OVERHEAD),
        Exhibit(every, LOG_EPSILON, quantity=OVERHEAD, title="Beside the noiseless sample"),
        *pins(fixed, LOG_EPSILON, "median", loss=[0.0172, 0.0216], labels=[23_900, 17_400]),
        *pins([boosting[-1].but(n=5000, trials=20)], LOG_EPSILON, "median", labels=[141_000]),
    ]


BUSINESS, WORLD = ("business", "science"), ("world", "rest")
LOGISTIC = "sklearn.linear_model:LogisticRegression"
TASK = Axis("topic", "task", Scale.CATEGORY)
Tasks = list[tuple[str, str]]
HALFWAY = Formula("halfway", "(logistic_on_clean + logistic_on_crowd) / 2", name="halfway")


@Claim.of(
    title="A crowd's mistakes cost more than random ones, and a threshold wins part of that back",
    source="Our own measurement, on NoisyAG-News",
    rate="No theorem: error on real labels",
    statement=(
        "A crowd mislabelled 13% to 15% of the news items in two tasks, most often near the "
        "boundary and more often in one class. That costs logistic regression about 3 points of "
        "error against the original labels. Random or Tsybakov flips at the same rate cost it "
        "less than half as much. Class-conditional flips explain most of that cost on business "
        "against science, and little of it on world against the rest. The learner "
        "cluster-threshold, which sees no original label, was built to win half of that back. It "
        "does so narrowly on world against the rest, and falls short on business against science."
    ),
    assumptions=[
        "The crowd's labels are those of the 60 workers of NoisyAG-News "
        "(github.com/hhf-hd/NoisyAG-News). The original labels of AG News are taken as the truth.",
        "“Halfway” lies between the errors of scikit-learn's logistic regression on the original "
        "labels and on the crowd's, in the same fold.",
        "Each trial holds out one of five folds, and further trials shuffle the same items again. "
        "So intervals and verdicts describe these items, and not news in general.",
    ],
    departures=[
        "The features are the first 50 of 100 components of a latent semantic analysis of all the "
        "text, which sees no label. Between two topics, items that either label gives to a third "
        "are left out.",
        "Class-conditional flips have the crowd's rate in each class. Tsybakov flips are a coin "
        "toss on the boundary of logistic regression on the original labels, and fall in a "
        "straight line to 0, equally on all sides.",
        "cluster-threshold was chosen on the eight other tasks of these four topics, which share "
        "items with these two, and was then fixed. Winning half back is our own aim, so its "
        "two verdicts count neither for the claim nor against it.",
        "cleanlab is left out unless it is installed, and localization from the quick profile.",
        only_with("the two files of noisy-ag-news", "The whole claim"),
    ],
    under_test=["cluster-threshold"],
)
def human_noise(profile: Profile) -> list[Check]:
    from suite.problems.news import FLIPS, FOLDS, News, absence

    if reason := absence():
        warnings.warn(f"left out human-noise: {reason}", stacklevel=2)
        return []

    def cells(learner: str, tasks: Tasks, flips: list[str], shuffles: int) -> list[Cell]:
        problems = [News(*task, flips=kind) for task in tasks for kind in flips]
        label = "logistic" if learner == LOGISTIC else ""
        return [
            Cell(learner, one, shuffles * FOLDS, n=one.largest_n, label=label) for one in problems
        ]

    def at_most_halfway(title: str, learner: str, tasks: Tasks, flips: list[str]) -> Bound:
        return Bound(
            cells(learner, tasks, flips, profile.pick(4, 10)),
            TASK,
            HALFWAY,
            quantity="error",
            sense="expectation",
            by=["flips"] if len(tasks) > 1 else ["topic"],
            title=title,
            view="cost_of_noise",
        )

    learners = ["robust", "hinge", "averaging", "cluster-threshold"]
    if find_spec("cleanlab"):
        learners.append("cleanlab")
    learners += profile.pick([], ["localization"])
    every_learner = Exhibit(
        [
            cell
            for learner in (LOGISTIC, *learners)
            for cell in cells(learner, [BUSINESS, WORLD], list(FLIPS), profile.pick(1, 4))
        ],
        Axis("flips", "flips", Scale.CATEGORY),
        quantity="error",
        by=["topic"],
        view="human_noise",
    )
    title = "Random and Tsybakov flips cost under half as much as the crowd's"
    synthetic = at_most_halfway(title, LOGISTIC, [BUSINESS, WORLD], ["random", "tsybakov"])
    won_back = [
        at_most_halfway(f"Winning half back on {task[0]}", "cluster-threshold", [task], ["crowd"])
        for task in (WORLD, BUSINESS)
    ]
    crowded = cells("cluster-threshold", [WORLD, BUSINESS], ["crowd"], 10)
    # A circle's scores fall into two equal clusters, so the threshold belongs at the target.
    circle = problem(2, "sphere", "class-conditional", rho_plus=0.3, rho_minus=0.05)
    even = Cell("cluster-threshold", circle, 12, 0.02, n=8000, settings={"fit_intercept": True})
    own: dict[str, Any] = {"own_learner": True, "title": "On a circle, with uneven flips"}
    return [
        every_learner,
        synthetic,
        synthetic.foil("the crowd's own labels", flips="crowd"),
        # That is an aim of ours, which no source promises. It is judged, and nothing is expected.
        *(replace(check, expected=None) for check in won_back),
        Bound([even], D, TARGET, quantity="disagreement", sense="expectation", **own),
        *pins(crowded, TASK, within=0.05, error=[0.0853, 0.135]),
    ]
