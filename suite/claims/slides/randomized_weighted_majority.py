import math

from suite.claims import Axis, Bound, Cell, Check, Claim, Formula, Profile, Rate, Scale, make_problem
from suite.claims.slides._experts import BEST, EXPERTS, STREAMS, streams

LEARNER = "randomized-weighted-majority"
BOUND = Formula(
    r"$(m\,\ln(1/\beta) + \ln n)/(1-\beta)$",
    "(best_expert * log(1 / beta) + log(d)) / (1 - beta)",
    name="randomized_bound",
)


def checks(profile: Profile) -> list[Check]:
    trials = profile.pick(20, 50)
    by_beta = streams(LEARNER, trials, beta=[0.1, 0.25, 0.5, 0.75, 0.9, 0.95])
    beta = Axis("beta", r"$\beta$", Scale.LINEAR)
    coins = Cell(LEARNER, make_problem("experts", d=16, stream="coin flips"), 5 * trials)
    tuned = [
        coins.but(n=rounds, settings={"beta": round(1 / (1 + math.sqrt(4 * math.log(16) / rounds)), 6)})
        for rounds in (64, 256, 1024, 4096)
    ]
    return [
        Bound(
            streams(LEARNER, trials, d=[4, 16, 64, 256, 1024]),
            EXPERTS,
            BOUND,
            quantity="expected_mistakes",
            note=STREAMS,
        ),
        Bound(streams(LEARNER, trials, m=[1, 4, 16, 64, 256]), BEST, BOUND, quantity="expected_mistakes"),
        Bound(by_beta, beta, BOUND, quantity="expected_mistakes", title="Computed from the weights"),
        Bound(by_beta, beta, BOUND, quantity="mistakes", sense="expectation", title="With the coins tossed"),
        Rate(
            tuned,
            Axis("n", "rounds $T$"),
            Formula(r"$\sqrt{T\,\ln n}$", lambda n, d: math.sqrt(n * math.log(d))),
            quantity=Formula("regret", "expected_mistakes - best_expert", name="regret"),
            note="Regret is the expected mistakes less the best expert's. "
            r"Each $T$ has its own $\beta = 1/(1 + \sqrt{4\,\ln n/T})$.",
        ),
    ]


CLAIM = Claim(
    name="randomized-weighted-majority",
    order=9,
    title="Following a random expert brings the factor down toward 1",
    source="Slides 52 to 55; Littlestone and Warmuth (1994)",
    rate=BOUND.label,
    statement=(
        r"Follow one of $n$ experts, drawn in proportion to its weight, and multiply the weight of each wrong expert "
        r"by $\beta$. If the best makes $m$ mistakes, the expected number is at most "
        r"$(m\,\ln(1/\beta) + \ln n)/(1-\beta)$. With $\beta$ tuned to the length $T$ of the stream, it exceeds $m$ "
        r"by $O(\sqrt{T\,\ln n})$."
    ),
    assumptions=["The adversary may know the weights, but not the round's coin."],
    departures=[
        "The bound is on expected mistakes, which slide 55 does not say. The expectation is computed exactly, as the "
        "sum over rounds of the wrong experts' share of the weight, so no single stream may exceed the bound.",
        r"The exact formula is used. For $\beta = 3/4$ the slide rounds its factor of 1.1507 down to 1.15.",
    ],
    checks=checks,
)
