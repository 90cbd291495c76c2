import math

import pandas as pd

from suite.claims import EPSILON, Axis, Bound, Cell, Check, Claim, Exhibit, Formula, Limit, Profile, Rate
from suite.claims.slides._boolean import (
    EPSILONS,
    HARD_DISTRIBUTION,
    VARIABLES,
    boolean_cell,
    over_variables,
    sample_and_score,
    term_count,
)
from suite.claims.slides._data import data_problem, load_data, only_with
from suite.measure.trial import Row, Trial
from suite.problems.boolean import concepts, distributions

MUSHROOM = "agaricus-lepiota.data"
MUSHROOM_COLUMNS = """
    class cap-shape cap-surface cap-color bruises odor gill-attachment gill-spacing gill-size gill-color stalk-shape
    stalk-root stalk-surface-above-ring stalk-surface-below-ring stalk-color-above-ring stalk-color-below-ring
    veil-type veil-color ring-number ring-type spore-print-color population habitat
"""


def occam_sample(variables: int, k: int, epsilon: float, delta: float) -> float:
    terms = term_count(variables, k)
    return (terms * math.log(3) + math.lgamma(terms + 1) + math.log(1 / delta)) / epsilon


OCCAM = Formula(r"$(\ln(3^N N!) + \ln(1/\delta))/\epsilon$", occam_sample)
STATED = Formula(r"$n^k\,\ln n/\epsilon$", lambda variables, k, epsilon: variables**k * math.log(variables) / epsilon)


def parity_trial(trial: Trial) -> Row:
    variables = trial.cell["variables"]
    target = concepts.parity(trial.streams("target").permutation(variables)[:2].tolist())
    return sample_and_score(trial, distributions.uniform(target, variables))


def mushroom_trial(trial: Trial) -> list[Row]:
    table = load_data(trial, names=MUSHROOM_COLUMNS.split())
    X, y = pd.get_dummies(table.iloc[:, 1:], prefix_sep=" = "), table["class"]
    learner = trial.learner()
    trial.timed(lambda: learner.fit(X, y))
    errors = int((learner.predict(X) != y).sum())
    return [
        {"rule": i, "if": condition or "otherwise", "then": label, "rows": int(rows), "errors_of_the_list": errors}
        for i, ((condition, label), rows) in enumerate(zip(learner.rules(), learner.coverage_, strict=True), 1)
    ]


def lists(k: int, variables: int, trials: int) -> Cell:
    return boolean_cell("decision-list", "decision_list", k, variables, trials, settings={"k": k}, label=f"k = {k}")


def checks(profile: Profile) -> list[Check]:
    trials, epsilons = profile.pick(150, 300), profile.pick(*EPSILONS)
    by_size = [
        *over_variables(lists(1, 8, trials), [16, 32, 64, 128]),
        *over_variables(lists(2, 8, trials), profile.pick([4, 8, 16, 32], [4, 8, 16, 32, 48])),
    ]
    by_epsilon = [*lists(1, 16, trials).sweep(epsilon=epsilons), *lists(2, 8, trials).sweep(epsilon=epsilons)]
    uniform = lists(2, 8, trials // 3).but(marginal="uniform", label="k = 2, uniform bits")
    parity = Cell("decision-list", {"concept": "parity", "variables": 6}, 100, 0.1, max_n=2**12, trial=parity_trial)
    short, long = (parity.but(settings={"k": k, "on_inconsistent": "best-effort"}, label=f"k = {k}") for k in (1, 2))
    length = Axis("k", "$k$", "linear")
    found: list[Check] = [
        Rate(by_size, VARIABLES, STATED),
        Bound(by_size, VARIABLES, OCCAM, title="Occam's bound"),
        Rate(by_epsilon, EPSILON, STATED),
        Bound(by_epsilon, EPSILON, OCCAM, title="Occam's bound"),
        Bound(
            uniform.sweep(epsilon=epsilons),
            EPSILON,
            OCCAM,
            note=r"Under uniform bits, where nothing is rebuilt for each $\epsilon$.",
        ),
        Limit(
            [short],
            length,
            title="Parity",
            expected="violated",
            control=lambda cell: long,
            note="No 1-decision list computes the parity of two bits, so the learner does its best.",
        ),
        Limit([long], length, title="Parity", note="Rules of two literals do compute it."),
    ]
    if mushroom := data_problem(MUSHROOM):
        found.append(
            Exhibit(
                [Cell("decision-list", mushroom, trials=1, n=1, trial=mushroom_trial)],
                Axis("rule", "rule", "linear"),
                quantity="errors_of_the_list",
                view="listing",
                title="A 1-decision list for every mushroom",
                note="The attributes are one-hot encoded, with the file's letters for their values; e is edible "
                "and p poisonous. Data donated by Jeff Schlimmer to the UCI repository, doi:10.24432/C5959T.",
            )
        )
    return found


CLAIM = Claim(
    name="decision-lists",
    order=1,
    title="Decision lists are learnt greedily",
    source="Slides 10 to 18; Rivest (1987)",
    rate=STATED.label,
    statement=(
        r"A $k$-decision list over $n$ bits uses some of the $N = \sum_{j \leq k} \binom{n}{j} 2^j$ terms, so there "
        r"are at most $3^N N!$ lists. A greedy algorithm finds one that fits the sample. By Occam's bound it has "
        r"error at most $\epsilon$, with probability $1-\delta$, after $(\ln(3^N N!) + \ln(1/\delta))/\epsilon$ "
        r"examples."
    ),
    assumptions=[
        r"The labels are those of a $k$-decision list. The distribution is arbitrary.",
        r"Parity with $k = 1$ is a counterexample: the target is outside the class, and the error must stall.",
    ],
    departures=[
        "A rule must cover at least one remaining example, or the algorithm of slide 11 can loop for ever. Of the "
        "terms that qualify, the one that covers the most is taken.",
        HARD_DISTRIBUTION + " The target gives those points independent random labels.",
        only_with(MUSHROOM, "The list for the mushroom data"),
    ],
    checks=checks,
    timed_n=lambda variables, k, epsilon: term_count(variables, k) / (4 * epsilon),
)
