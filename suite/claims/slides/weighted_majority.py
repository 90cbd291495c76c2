import math

import numpy as np

from suite.arrays import Floats
from suite.claims import Axis, Bound, Cell, Check, Claim, Exhibit, Formula, Profile
from suite.claims.slides._data import data_problem, load_data, only_with
from suite.claims.slides._experts import BEST, EXPERTS, STREAMS, follow, streams
from suite.measure.trial import Row, Trial

BLUEBIRDS = "bluebirds.csv"
BOUND = Formula(r"$2.41\,(m + \lg n)$", "bound")
RAIN_FORECASTS = ["101", "010", "101", "011", "101"]


def slide_trial(trial: Trial) -> list[Row]:
    X, rain = np.array([[digit == "1" for digit in day] for day in RAIN_FORECASTS]), np.ones(1, dtype=bool)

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
    table = load_data(trial)
    X, y = table.filter(like="worker").to_numpy(dtype=bool), table["gold"].to_numpy(dtype=bool)
    row = follow(trial, X, y)
    mistakes = {
        "the best worker, in hindsight": row["best_expert"],
        "Weighted Majority": row["mistakes"],
        "the plain majority": int(((X.mean(axis=1) > 0.5) != y).sum()),
        "the bound on Weighted Majority": row["bound"],
    }
    return [{"who": who, "mistakes": float(count), "images": len(y)} for who, count in mistakes.items()]


def checks(profile: Profile) -> list[Check]:
    trials = profile.pick(20, 50)
    by_experts = streams("weighted-majority", trials, n=[4, 16, 64, 256, 1024, 4096])
    by_best = streams("weighted-majority", trials, m=profile.pick([1, 4, 16, 64, 256], [1, 4, 16, 64, 256, 1024]))
    # The adversary and the learner are both deterministic, so one trial says everything.
    by_experts, by_best = (
        [cell.but(trials=1) if cell["stream"] == "adversarial" else cell for cell in cells]
        for cells in (by_experts, by_best)
    )
    adversary = by_best[-1].but(label="")
    found: list[Check] = [
        Bound(by_experts, EXPERTS, BOUND, quantity="mistakes", note=STREAMS),
        Bound(by_best, BEST, BOUND, quantity="mistakes"),
        Bound(
            adversary.but(m=0).sweep(n=[4, 16, 64, 256, 1024, 4096]),
            EXPERTS,
            BOUND,
            quantity="mistakes",
            reference=Formula(r"$\lg n$", lambda n: math.log2(n)),
            title="Even with a perfect expert",
            note=r"On every pattern of advice, any deterministic learner can be made to err exactly $\lg n$ times.",
        ),
        Exhibit(
            [Cell("weighted-majority", {"data": "slide 50"}, trials=1, n=3, trial=slide_trial)],
            Axis("day", "day", "linear"),
            quantity="mistakes",
            view="listing",
            title="Slide 50's table",
            note="Three experts forecast rain.",
        ),
    ]
    if bluebirds := data_problem(BLUEBIRDS):
        found.append(
            Exhibit(
                [Cell("weighted-majority", bluebirds, trials=1, n=1, settings={"beta": 0.5}, trial=bluebirds_trial)],
                Axis("who", "who", "category"),
                quantity="mistakes",
                view="listing",
                title="Crowd workers as experts",
                note="The workers say which of two bluebirds an image shows, and the images come in the order of the "
                "file. Data by Peter Welinder, Caltech (2011).",
            )
        )
    return found


CLAIM = Claim(
    name="weighted-majority",
    order=8,
    title="Weighted Majority keeps up with the best expert",
    source="Slides 49 to 51; Littlestone and Warmuth (1994)",
    rate=BOUND.label,
    statement=(
        r"Follow the weighted vote of $n$ experts, and halve the weight of each one that is wrong. Every mistake "
        r"removes a quarter of the total weight, while an expert with $m$ mistakes keeps $2^{-m}$. So the vote makes "
        r"at most $(m + \lg n)/\lg(4/3) \leq 2.41\,(m + \lg n)$ mistakes."
    ),
    assumptions=["None: the advice and the truth may be chosen by an adversary who knows the algorithm."],
    departures=[
        "Wrong experts are penalised in every round, as in the table of slide 50, and a tie predicts 0.",
        only_with(BLUEBIRDS, "The table for the bluebirds data"),
    ],
    checks=checks,
)
