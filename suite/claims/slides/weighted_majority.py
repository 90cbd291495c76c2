import math

from suite.claims import Bound, Check, Claim, Formula, Profile
from suite.claims.slides._data import only_with
from suite.claims.slides._experts import BEST, EXPERTS, STREAMS, linear_time, streams
from suite.claims.slides._listings import BLUEBIRDS, weighted_majority_tables

BOUND = Formula(
    r"$2.41\,(m + \lg n)$", "(best_expert * log(2) + log(d)) / log(4 / 3)", name="bound"
)


def checks(profile: Profile) -> list[Check]:
    trials = profile.pick(20, 50)
    by_experts = streams("weighted-majority", trials, d=[4, 16, 64, 256, 1024, 4096])
    by_best = streams(
        "weighted-majority", trials, m=profile.pick([1, 4, 16, 64, 256], [1, 4, 16, 64, 256, 1024])
    )
    # The adversary and the learner are both deterministic, so one trial says everything.
    by_experts, by_best = (
        [cell.but(trials=1) if cell["stream"] == "adversarial" else cell for cell in cells]
        for cells in (by_experts, by_best)
    )
    adversary = by_best[-1].but(label="")
    over_best = Bound(by_best, BEST, BOUND, quantity="mistakes")
    as_good = Formula(r"$m + \lg n$", "best_expert + log(d) / log(2)", name="without_the_factor")
    return [
        Bound(by_experts, EXPERTS, BOUND, quantity="mistakes", note=STREAMS),
        over_best,
        over_best.foil(
            "without the factor 2.41",
            as_good,
            cells=[one for one in by_best if one["stream"] == "adversarial"],
        ),
        linear_time("weighted-majority"),
        Bound(
            adversary.but(m=0).sweep(d=[4, 16, 64, 256, 1024, 4096]),
            EXPERTS,
            BOUND,
            quantity="mistakes",
            reference=Formula(r"$\lg n$", lambda d: math.log2(d)),
            title="Even with a perfect expert",
            note="On every pattern of advice, any deterministic learner can be made to err "
            r"exactly $\lg n$ times.",
        ),
        *weighted_majority_tables(),
    ]


CLAIM = Claim(
    name="weighted-majority",
    order=8,
    title="Weighted Majority keeps up with the best expert",
    source="Slides 49 to 51; Littlestone and Warmuth (1994)",
    rate=BOUND.label,
    statement=(
        "Follow the weighted vote of $n$ experts, and halve the weight of each one that is "
        "wrong. Every mistake removes a quarter of the total weight, while an expert with $m$ "
        r"mistakes keeps $2^{-m}$. So the vote makes at most $(m + \lg n)/\lg(4/3) \leq 2.41\,(m "
        r"+ \lg n)$ mistakes."
    ),
    assumptions=[
        "None: the advice and the truth may be chosen by an adversary who knows the algorithm."
    ],
    departures=[
        "Wrong experts are penalised in every round, as in the table of slide 50, and a tie "
        "predicts 0.",
        only_with(BLUEBIRDS, "The table for the bluebirds data"),
    ],
    checks=checks,
)
