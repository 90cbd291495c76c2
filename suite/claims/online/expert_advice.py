"""Predicting nearly as well as the best of n experts."""

import math
from functools import partial
from typing import Any

import numpy as np

from suite.arrays import Floats
from suite.claims import Axis, Cell, Claim, Profile, Scale, make_problem, runtime
from suite.claims.checks import Bound, Check, Formula, Rate
from suite.claims.common import LINEAR_IN_VARIABLES
from suite.claims.exhibits import listing, only_with, public_listing, read_public_data
from suite.claims.own_learner import closed_form, vanishes
from suite.measure.trial import Trial
from suite.problems.base import Parameters, Row

EXPERTS = Axis("d", "experts $n$")
BEST = Axis("m", "planted $m$")
ADAPTIVE = "An adversary who plays until the best expert has $m$ mistakes"
STREAMS = (
    "The random stream has one good expert, and the drifting one a new leader in each quarter. "
    "The adversarial one contradicts each prediction. Each plants a best expert with about $m$ "
    "mistakes, and the bound is computed from the actual number."
)


def streams(learner: str, trials: int, **sweep: Any) -> list[Cell]:
    """This sweep on each of the three streams."""
    base = Cell(learner, make_problem("experts", d=64, m=16), trials, settings={"beta": 0.5})
    kinds = ("random", "drifting", "adversarial")
    return [cell for kind in kinds for cell in base.but(stream=kind, label=kind).sweep(**sweep)]


def linear_time(learner: str) -> Check:
    """A round takes time in proportion to the number of experts."""
    cells = Cell(learner, make_problem("experts"), trials=1, n=20_000).sweep(d=[64, 128, 256, 512])
    return runtime(cells, EXPERTS, LINEAR_IN_VARIABLES)


def hounding_trial(trial: Trial) -> Row:
    """Mislead the learner by as few of the best experts as will do, until each has m mistakes.

    `departures` sets its predictions, and any expected mistakes, against the weights' definition.
    """
    d, m = trial.cell["d"], trial.cell["m"]
    learner, losses = trial.learner().start(d), np.zeros(d, dtype=int)
    mistakes, departures, expected = 0, 0.0, 0.0
    # Four times what any of the bounds allows.
    for _ in range(round(16 * (m + math.log2(d)))):
        rows = np.tri(d, dtype=bool)[:, losses.argsort(kind="stable").argsort()]
        said, weights = learner.predict(rows) > 0, trial.cell["beta"] ** losses
        departures += np.count_nonzero(said != (rows @ weights > weights.sum() / 2))
        advice = rows[said.argmax()]
        mistakes, expected = mistakes + said.any(), expected + advice @ weights / weights.sum()
        learner.partial_fit(advice[None], np.zeros(1, dtype=int))
        losses += advice
        if losses.min() == m:
            break
    departures += abs(getattr(learner, "expected_mistakes_", expected) - expected)
    return {"mistakes": int(mistakes), "best_expert": int(losses.min()), "departures": departures}


def hounded(learner: str) -> Bound:
    sizes = Parameters({"d": 4, "m": 16})
    cell = Cell(learner, sizes, 1, n=1, settings={"beta": 0.5}, trial=hounding_trial)
    return vanishes(cell.sweep(d=[4, 16, 64, 256]), EXPERTS, "departures", "It follows its weights")


BLUEBIRDS = "bluebirds.csv"
RAIN_FORECASTS = ["101", "010", "101", "011", "101"]


def slide_trial(trial: Trial) -> list[Row]:
    X = np.array([[digit == "1" for digit in day] for day in RAIN_FORECASTS])
    rain = np.ones(1, dtype=bool)

    def days() -> list[Row]:
        learner, rows = trial.learner().start(3), []
        for day, advice in enumerate(X):
            weights, prediction = learner.weights_, int(learner.predict(advice[None])[0])
            learner.partial_fit(advice[None], rain)
            shown = {"advice": " ".join(RAIN_FORECASTS[day]), "weights": _listed(weights)}
            vote = {"weight_for_0": weights[~advice].sum(), "weight_for_1": weights[advice].sum()}
            result = {"prediction": prediction, "truth": 1, "mistakes": learner.mistakes_}
            result["weights_after"] = _listed(learner.weights_)
            rows.append({"day": day + 1} | shown | vote | result)
        return rows

    return trial.timed(days)


def _listed(weights: Floats) -> str:
    return ", ".join(f"{weight:g}" for weight in weights)


def bluebirds_trial(trial: Trial) -> list[Row]:
    table = read_public_data(trial)
    X, y = table.filter(like="worker").to_numpy(dtype=bool), table["gold"].to_numpy(dtype=bool)
    learner, best = trial.learner(beta=0.5), int((y[:, None] != X).sum(axis=0).min())
    trial.timed(lambda: learner.fit(X, y))
    mistakes = {
        "the best worker, in hindsight": best,
        "Weighted Majority": learner.mistakes_,
        "the plain majority": int(((X.mean(axis=1) > 0.5) != y).sum()),
        "the bound on Weighted Majority": (best + math.log2(X.shape[1])) / math.log2(4 / 3),
    }
    return [
        {"who": who, "mistakes": float(count), "images": len(y)} for who, count in mistakes.items()
    ]


VOTE_BOUND = Formula(
    r"$2.41\,(m + \lg n)$", "(best_expert * log(2) + log(d)) / log(4 / 3)", name="bound"
)


@Claim.of(
    title="Weighted Majority keeps up with the best expert",
    source="Slides 49 to 51; Littlestone and Warmuth (1994)",
    rate=VOTE_BOUND.label,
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
)
def weighted_majority(profile: Profile) -> list[Check]:
    trials = profile.pick(20, 50)
    by_experts = streams("weighted-majority", trials, d=[4, 16, 64, 256, 1024, 4096])
    planted = [1, 4, 16, 64, 256, *profile.pick([], [1024])]
    # The adversary and the learner are both deterministic, so one trial says everything.
    by_experts, by_best = (
        [cell.but(trials=1) if cell["stream"] == "adversarial" else cell for cell in cells]
        for cells in (by_experts, streams("weighted-majority", trials, m=planted))
    )
    opposed = [cell for cell in by_best if cell["stream"] == "adversarial"]
    adversary = by_best[-1].but(label="")
    over_best = Bound(by_best, BEST, VOTE_BOUND, quantity="mistakes")
    exact = hounded("weighted-majority")
    as_good = Formula(r"$m + \lg n$", "best_expert + log(d) / log(2)", name="without_the_factor")
    rain, day = Parameters({"data": "slide 50"}), Axis("day", "day", Scale.LINEAR)
    slide = Cell("weighted-majority", rain, trials=1, n=len(RAIN_FORECASTS), trial=slide_trial)
    return [
        Bound(by_experts, EXPERTS, VOTE_BOUND, quantity="mistakes", note=STREAMS),
        over_best,
        over_best.foil("without the factor 2.41", as_good, cells=opposed),
        linear_time("weighted-majority"),
        Bound(
            adversary.but(m=0).sweep(d=[4, 16, 64, 256, 1024, 4096]),
            EXPERTS,
            VOTE_BOUND,
            quantity="mistakes",
            reference=Formula(r"$\lg n$", lambda d: math.log2(d)),
            title="Even with a perfect expert",
            note="On every pattern of advice, any deterministic learner can be made to err "
            r"exactly $\lg n$ times.",
        ),
        listing(slide, day, "mistakes", "Slide 50's table", "Three experts forecast rain."),
        *public_listing(
            BLUEBIRDS,
            slide.but(n=108, trial=bluebirds_trial),
            Axis("who", "who", Scale.CATEGORY),
            "mistakes",
            title="Crowd workers as experts",
            note="The workers say which of two bluebirds an image shows, and the images come "
            "in the order of the file. Data by Peter Welinder, Caltech (2011).",
        ),
        Bound(exact.cells, EXPERTS, VOTE_BOUND, quantity="mistakes", needs="start", title=ADAPTIVE),
        exact,
    ]


RANDOMIZED = "randomized-weighted-majority"
RANDOMIZED_BOUND = Formula(
    r"$(m\,\ln(1/\beta) + \ln n)/(1-\beta)$",
    "(best_expert * log(1 / beta) + log(d)) / (1 - beta)",
    name="randomized_bound",
)


@Claim.of(
    title="Following a random expert brings the factor down toward 1",
    source="Slides 52 to 55; Littlestone and Warmuth (1994)",
    rate=RANDOMIZED_BOUND.label,
    statement=(
        "Follow one of $n$ experts, drawn in proportion to its weight, and multiply the weight "
        r"of each wrong expert by $\beta$. If the best makes $m$ mistakes, the expected number "
        r"is at most $(m\,\ln(1/\beta) + \ln n)/(1-\beta)$. With $\beta$ tuned to the length $T$ "
        r"of the stream, it exceeds $m$ by $O(\sqrt{T\,\ln n})$."
    ),
    assumptions=["The adversary may know the weights, but not the round's coin."],
    departures=[
        "The bound is on expected mistakes, which slide 55 does not say. The expectation is "
        "computed exactly, as the sum over rounds of the wrong experts' share of the weight, so "
        "no single stream may exceed the bound. The mistakes that the coins give are judged too: "
        "their mean against the bound, and from both sides against that expectation.",
        r"The exact formula is used. For $\beta = 3/4$ the slide rounds its factor of 1.1507 "
        "down to 1.15.",
    ],
)
def randomized_weighted_majority(profile: Profile) -> list[Check]:
    trials = profile.pick(20, 50)
    # The coins scatter the mistakes by about 5, and the bound leaves as little as 2 to spare.
    by_beta = streams(RANDOMIZED, 10 * trials, beta=[0.1, 0.25, 0.5, 0.75, 0.9, 0.95])
    beta = Axis("beta", r"$\beta$", Scale.LINEAR)
    coins = Cell(RANDOMIZED, make_problem("experts", d=16, stream="coin flips"), 5 * trials)
    tuned = [
        coins.but(n=n, settings={"beta": round(1 / (1 + math.sqrt(4 * math.log(16) / n)), 6)})
        for n in (64, 256, 1024, 4096)
    ]
    computed = partial(Bound, stated=RANDOMIZED_BOUND, quantity="expected_mistakes")
    tossed = partial(computed, quantity="mistakes", sense="expectation")
    from_weights = computed(by_beta, beta, title="Computed from the weights")
    opposed = [cell for cell in by_beta if cell["stream"] == "adversarial"]
    voting = [cell.but(learner="weighted-majority", m=256, trials=1) for cell in opposed]
    weighed = Formula("computed from the weights", "expected_mistakes")
    return [
        computed(streams(RANDOMIZED, trials, d=[4, 16, 64, 256, 1024]), EXPERTS, note=STREAMS),
        computed(streams(RANDOMIZED, trials, m=[1, 4, 16, 64, 256]), BEST),
        from_weights,
        from_weights.foil("the vote in place of a random expert", cells=voting),
        linear_time(RANDOMIZED),
        tossed(by_beta, beta, title="With the coins tossed"),
        closed_form(by_beta, beta, weighed, "mistakes", title="The coins agree with the weights"),
        Rate(
            tuned,
            Axis("n", "rounds $T$"),
            Formula(r"$\sqrt{T\,\ln n}$", lambda n, d: math.sqrt(n * math.log(d))),
            quantity=Formula("regret", "expected_mistakes - best_expert", name="regret"),
            note="Regret is the expected mistakes less the best expert's. "
            r"Each $T$ has its own $\beta = 1/(1 + \sqrt{4\,\ln n/T})$.",
        ),
        hounded(RANDOMIZED),
    ]
