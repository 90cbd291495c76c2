import math

import numpy as np

from suite.arrays import Array, Floats
from suite.claims import NU_LINEAR, Bound, Cell, Check, Claim, Exhibit, Formula, Profile, problem
from suite.measure.trial import Trial
from suite.problems.base import Row
from suite.problems.targets import Frame

IRREGULAR = ["simplex", "skewed", "heavy-tailed"]
BOUNDED = ["rcn", "massart-quadrant", "massart-hinge", "massart-near", "massart-far"]


def hypothesis_trial(trial: Trial) -> Row:
    """Both sides for one random hypothesis, counted on examples and not computed."""
    halfspace = trial.instance()
    X, y = halfspace.oracle().examples(trial.n)
    truth = halfspace.frame.along(X) > 0
    predicted = _random_hypothesis(X, halfspace.frame, trial.index % 3, trial.streams("hypothesis"))
    count = np.count_nonzero(predicted != truth)
    excess = (np.count_nonzero(predicted != (y > 0)) - np.count_nonzero(truth != (y > 0))) / trial.n
    return {
        "disagreement": count / trial.n,
        "excess_error": excess,
        "least_excess": (1 - 2 * trial.cell["nu"]) * count / trial.n,
        # Hoeffding's inequality for the labels of the differing points.
        "most_excess": excess + math.sqrt(2 * count * math.log(1 / trial.cell.delta)) / trial.n,
    }


def _random_hypothesis(X: Floats, frame: Frame, kind: int, rng: np.random.Generator) -> Array:
    """The target turned, shifted, or reversed inside a disc, which is no halfspace."""
    along, across, size = frame.along(X), frame.across(X), rng.uniform(-1, 1)
    if kind == 0:
        return along + math.tan(size) * across > 0
    if kind == 1:
        return along + size > 0
    centre = rng.standard_normal(2)
    return (along > 0) != ((along - centre[0]) ** 2 + (across - centre[1]) ** 2 < 1)


def checks(profile: Profile) -> list[Check]:
    base = Cell("", problem(d=3), profile.pick(120, 240), n=2**13, trial=hypothesis_trial)
    rates = [0.1, 0.25, 0.4]
    bounded = base.sweep(noise=BOUNDED, nu=rates)
    bounded += base.but(noise="massart-quadrant").sweep(marginal=IRREGULAR, nu=rates)
    unbounded = base.sweep(noise=["adversarial-wedge"], nu=rates)

    def left_side(cells: list[Cell], expected: str, title: str) -> Bound:
        return Bound(
            cells,
            NU_LINEAR,
            Formula("excess error + allowance", "most_excess"),
            quantity="least_excess",
            quantity_label=r"$(1-2\nu)$ × disagreement",
            sense="probability",
            by=["noise", "marginal"],
            expected=expected,
            title=title,
            view="trials_against_bound",
        )

    return [
        left_side(bounded, "holds", "The left side"),
        Exhibit(
            bounded + unbounded,
            NU_LINEAR,
            Formula("disagreement", "disagreement"),
            quantity="excess_error",
            by=["noise", "marginal"],
            title="The right side",
            view="trials_against_bound",
        ),
        left_side(unbounded, "violated", "The left side, against an adversary"),
    ]


CLAIM = Claim(
    name="excess-disagreement",
    order=11,
    title="Under bounded noise, excess error and disagreement go together",
    source="Equation 6",
    rate=r"$(1-2\nu)$ disagreement $\leq$ excess error $\leq$ disagreement",
    statement=(
        r"If no label is flipped with probability above $\nu$, every classifier $h$ has "
        r"$(1-2\nu)\,\Pr[h(x) \neq h^*(x)] \leq \mathrm{err}(h) - \mathrm{err}(h^*) "
        r"\leq \Pr[h(x) \neq h^*(x)]$. Random classification noise makes the left side an "
        "equality. The right side holds under any noise."
    ),
    assumptions=[
        "The classifier is arbitrary. Each trial draws one: the target turned, shifted, or "
        "reversed inside a disc.",
        "The left side needs bounded noise. Against an adversary with the same budget it is "
        "expected to be violated.",
    ],
    departures=[
        "Both sides are counted on $n$ labelled examples. Where $k$ of them are in "
        "disagreement, the left side gets Hoeffding's allowance of "
        r"$\sqrt{2k\,\ln(1/\delta)}/n$, and has to hold with probability $1-\delta$.",
        "The right side is the triangle inequality, so it cannot fail, and is shown without a "
        "verdict.",
    ],
    checks=checks,
)
