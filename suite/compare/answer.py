"""What a cross-validation says, in the sentences and tables that the terminal and page share."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from suite.compare.flips import description, warnings_about
from suite.compare.scores import LEVEL, CrossValidation
from suite.problems.table import Columns
from suite.wording import listed

TITLES = {"rcn": "Random classification noise", "massart-quadrant": "Massart noise"}
_FLIPPED = {"rcn": "labels flipped at random", "massart-quadrant": "Massart noise"}


def caveat(result: CrossValidation) -> str:
    """What the errors do not say."""
    against = "its own labels, which may be noisy too"
    if result.flips:
        against = "its gold labels, which are taken to be right and a random sample of the rows"
    return (
        "The theorems' assumptions, such as a halfspace as the target and isotropic log-concave "
        f"points, may not hold on real data. These are measurements on this table, against "
        f"{against}."
    )


def answer(result: CrossValidation) -> list[str]:
    """Any leak or guess, which learner to use and where a lead is real, and the labels' noise."""
    about, flips = result.about, result.flips
    said = [*leak_warnings(about.giveaways), *about.assumptions, *_forms(result)]
    if flips is None:
        return said + _advice(result)
    return [*said, *warnings_about(flips), *_advice(result), *description(flips, about.classes)]


def leak_warnings(giveaways: Iterable[str]) -> list[str]:
    """A sentence for each column that gives the label away."""
    return [
        f"The column {name!r} alone gives the label away. If it is not known when you predict, "
        "the errors are too low: leave it out with --drop."
        for name in giveaways
    ]


def _forms(result: CrossValidation) -> list[str]:
    """Where a user's learner got other columns than the rest, or a class under another's name."""
    said, (negative, positive) = [], result.about.classes
    for learner, (columns, classes) in result.given.items():
        if columns != Columns.PREPARED:
            said.append(
                f"{learner} got the columns as they are ({columns}), with any text that the "
                "others lack; --no-raw prepares them."
            )
        if classes == "recoded" and negative in ("1", "1.0"):
            said.append(f"For {learner} the classes were recoded, so that its 1 is {positive!r}.")
    return said


def _advice(result: CrossValidation) -> list[str]:
    said = []
    given = result.errors.query("noise == 'none'")
    ranked = given.query("failed_folds == 0")
    if ranked.empty:
        return ["No learner finished every fold, so none can be recommended."]
    leader = ranked.query("leads").iloc[0]
    least = " least," if len(ranked) > 1 else ""
    scored = "the held-out rows that have a gold label" if result.flips else "held-out rows"
    errs = f"errs{least} on {_per_cent(leader.error)}% of {scored}"
    if leader.beats_constant and (chosen := _steadiest(result, ranked)).learner != leader.learner:
        said.append(
            f"Use {chosen.learner}: it errs on {_per_cent(chosen.error)}% of {scored}. No learner "
            "has a real lead over it, and among such learners it withstands added noise best."
        )
        said.append(
            f"On the labels as given {leader.learner} errs least, on {_per_cent(leader.error)}%. "
            f"{_lead(ranked)}"
        )
    elif leader.beats_constant:
        said.append(f"Use {leader.learner}: it {errs}. {_lead(ranked)}".strip())
    else:
        said.append(f"No learner can be recommended by its error: {leader.learner} {errs}.")
    if weak := list(ranked.query("not beats_constant")["learner"]):
        said.append(
            f"{listed(weak)} {'is' if len(weak) == 1 else 'are'} no better than the constant, as "
            "far as these folds can tell. Always predicting the larger class errs on "
            f"{_per_cent(result.majority_error)}%."
        )
    if failed := list(given.query("failed_folds > 0")["learner"]):
        said.append(f"Not ranked, because folds failed: {listed(failed)}.")
    noisy = result.errors.query("noise == 'rcn' and nu == nu.max() and failed_folds == 0")
    for row in noisy.query("leads and beats_constant").itertuples() if len(noisy) > 1 else ():
        said.append(
            f"With {100 * row.nu:g}% of the training labels flipped at random, {row.learner} errs "
            f"least, on {_per_cent(row.error)}%. {_lead(noisy)}"
        )
    return said + _real_leads(result.errors.query("noise != 'none' and failed_folds == 0"))


def _steadiest(result: CrossValidation, ranked: pd.DataFrame) -> Any:
    """Of the learners that may be the best, the one that errs least over all the settings."""
    overall = result.errors.groupby("learner")["error"].mean().round(12)
    tied = ranked[ranked["beats_constant"] & ~(ranked["p"] < LEVEL)]
    tied = tied.assign(overall=tied["learner"].map(overall), behind=~tied["leads"])
    return tied.sort_values(["overall", "behind"]).iloc[0]


def _real_leads(noisy: pd.DataFrame) -> list[str]:
    """For each noise and each learner that leads under it, the rates at which that is no chance."""
    rates: dict[tuple[str, str], dict[str, list[str]]] = {}
    for (noise, nu), rows in noisy.groupby(["noise", "nu"], sort=False):
        beaten = listed(rows["learner"][rows["p"] < LEVEL])
        for leader in rows.query("leads and beats_constant")["learner"] if beaten else ():
            rates.setdefault((noise, leader), {}).setdefault(beaten, []).append(f"{100 * nu:g}%")
    return [
        f"With {_FLIPPED[noise]}, {leader} has a real lead "
        + ", and ".join(f"at {listed(at)} over {beaten}" for beaten, at in by_beaten.items())
        + "."
        for (noise, leader), by_beaten in rates.items()
    ]


def grids(result: CrossValidation) -> dict[str, list[list[str]]]:
    """By its title, each table of errors in per cent: a header, and a line for each learner."""
    given = result.errors.query("noise == 'none'").sort_values("error", kind="stable")
    classes = [f"in class {name!r}" for name in result.about.classes]
    lines = [["learner", "error", *classes, "against the best", ""]]
    for row in given.itertuples():
        if row.failed_folds:
            lines.append([row.learner, "failed", "", "", "", ""])
            continue
        by_class = map(_per_cent, (row.error_negative, row.error_positive))
        test = "best" if row.leads else "p < 0.001" if row.p < 0.001 else f"p = {row.p:.3f}"
        remark = "" if row.beats_constant else "no better than the constant"
        lines.append([row.learner, _with_interval(row), *by_class, test, remark])
    if math.isfinite(result.majority_error):
        lines.append(["the constant", _per_cent(result.majority_error), "", "", "", ""])
    tables = {"Labels as given, scored against gold" if result.flips else "Labels as given": lines}
    for noise, rows in result.errors.query("noise != 'none'").groupby("noise", sort=False):
        tables[TITLES[noise]] = [["learner", *(f"ν = {nu:g}" for nu in rows["nu"].unique())]]
        for name in given["learner"]:
            own = rows[rows["learner"] == name].itertuples()
            tables[TITLES[noise]].append([name, *map(_with_interval, own)])
    return tables


def _lead(ranked: pd.DataFrame) -> str:
    others = ranked.query("not leads").sort_values("error", kind="stable")
    real = others["p"] < LEVEL
    tied = np.isclose(others["error"], ranked["error"].min(), rtol=0, atol=1e-12)
    kinds = {
        "It ties with {}.": tied,
        "Its lead over {} is real.": real,
        "Its lead over {} could be chance.": ~real & ~tied,
    }
    names = {text: list(others["learner"][chosen]) for text, chosen in kinds.items()}
    return " ".join(text.format(listed(names[text])) for text in kinds if names[text])


def _with_interval(row: Any) -> str:
    error, low, high = map(_per_cent, (row.error, row.low, row.high))
    return "failed" if row.failed_folds else f"{error} [{low}, {high}]"


def _per_cent(share: float) -> str:
    return f"{100 * share:.{2 if 0 < share < 0.001 else 1}f}"
