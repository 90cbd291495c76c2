from typing import Any

from suite.claims import (
    LOG_EPSILON,
    Cell,
    Check,
    Claim,
    Exhibit,
    Formula,
    Profile,
    Rate,
    make_problem,
    problem,
)

CONSTANT = Formula("constant", lambda: 1.0)
OVERHEAD = Formula(r"queries ÷ $(d/\epsilon)$", "labels * epsilon / d", name="overhead")


def checks(profile: Profile) -> list[Check]:
    crowd = make_problem("crowd", d=10, perfect=0.7)
    base = Cell("crowd-voting", crowd, profile.pick(200, 500), epsilon=0.1, min_n=8, max_n=2**16)

    def series(label: str, **changes: Any) -> list[Cell]:
        return base.but(label=label, **changes).sweep(epsilon=[0.2, 0.05, 0.01, 0.002])

    boosting = series("filter and boost", learner="crowd-boosting", trials=profile.pick(50, 120))
    voting = series("vote on every point")
    noiseless = series("one perfect labeler", learner="max-margin", problem=problem(d=10))
    return [
        Rate(boosting, LOG_EPSILON, CONSTANT, quantity=OVERHEAD),
        Rate(voting, LOG_EPSILON, CONSTANT, expected="violated", quantity=OVERHEAD),
        Exhibit(
            [*boosting, *voting, *noiseless],
            LOG_EPSILON,
            title="Beside the noiseless sample",
            quantity=OVERHEAD,
        ),
    ]


CLAIM = Claim(
    name="crowd",
    order=7,
    title="A crowd costs a constant number of queries for each noiseless example",
    source="Section 6; Awasthi, Blum, Haghtalab and Mansour (2017)",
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
    checks=checks,
    timed_n=lambda d, epsilon: d / epsilon,
)
