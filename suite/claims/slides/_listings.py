"""Exhibits that list what one fit did: on the table of a slide, or on a public data set."""

import math

import numpy as np
import pandas as pd

from suite.arrays import Floats
from suite.claims import Axis, Cell, Check, Exhibit, Scale
from suite.claims.slides._data import data_problem, read_public_data
from suite.measure.trial import Trial
from suite.problems.base import Parameters, Row

MUSHROOM = "agaricus-lepiota.data"
MUSHROOM_COLUMNS = """
    class cap-shape cap-surface cap-color bruises odor gill-attachment gill-spacing gill-size
    gill-color stalk-shape stalk-root stalk-surface-above-ring stalk-surface-below-ring
    stalk-color-above-ring stalk-color-below-ring veil-type veil-color ring-number ring-type
    spore-print-color population habitat
"""
BLUEBIRDS = "bluebirds.csv"
RAIN_FORECASTS = ["101", "010", "101", "011", "101"]


def mushroom_list() -> list[Check]:
    """The rules that fit every mushroom, if the file is there."""
    if not (problem := data_problem(MUSHROOM)):
        return []
    return [
        Exhibit(
            [Cell("decision-list", problem, trials=1, n=8124, trial=mushroom_trial)],
            Axis("rule", "rule", Scale.LINEAR),
            quantity="errors_of_the_list",
            view="listing",
            title="A 1-decision list for every mushroom",
            note="The attributes are one-hot encoded, with the file's letters for their values; "
            "e is edible and p poisonous. Data donated by Jeff Schlimmer to the UCI repository, "
            "doi:10.24432/C5959T.",
        )
    ]


def weighted_majority_tables() -> list[Check]:
    """The table of slide 50, and crowd workers as experts if the file is there."""
    slide = Parameters({"data": "slide 50"})
    tables: list[Check] = [
        Exhibit(
            [Cell("weighted-majority", slide, trials=1, n=len(RAIN_FORECASTS), trial=slide_trial)],
            Axis("day", "day", Scale.LINEAR),
            quantity="mistakes",
            view="listing",
            title="Slide 50's table",
            note="Three experts forecast rain.",
        )
    ]
    if problem := data_problem(BLUEBIRDS):
        tables.append(
            Exhibit(
                [Cell("weighted-majority", problem, trials=1, n=108, trial=bluebirds_trial)],
                Axis("who", "who", Scale.CATEGORY),
                quantity="mistakes",
                view="listing",
                title="Crowd workers as experts",
                note="The workers say which of two bluebirds an image shows, and the images come "
                "in the order of the file. Data by Peter Welinder, Caltech (2011).",
            )
        )
    return tables


def mushroom_trial(trial: Trial) -> list[Row]:
    table = read_public_data(trial, names=MUSHROOM_COLUMNS.split())
    X, y = pd.get_dummies(table.iloc[:, 1:], prefix_sep=" = "), table["class"]
    learner = trial.learner()
    trial.timed(lambda: learner.fit(X, y))
    errors = int((learner.predict(X) != y).sum())
    return [
        {
            "rule": i,
            "if": condition or "otherwise",
            "then": label,
            "rows": int(rows),
            "errors_of_the_list": errors,
        }
        for i, ((condition, label), rows) in enumerate(
            zip(learner.rules(), learner.coverage_, strict=True), 1
        )
    ]


def slide_trial(trial: Trial) -> list[Row]:
    X, rain = (
        np.array([[digit == "1" for digit in day] for day in RAIN_FORECASTS]),
        np.ones(1, dtype=bool),
    )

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
