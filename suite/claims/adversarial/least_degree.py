"""The degree that polynomial regression needs against an adversary, beside its proof's."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from suite.arrays import Floats
from suite.claims import Axis, Bound, Cell, Check, Claim, Exhibit, Formula, Profile, Scale, problem
from suite.claims.common import LOG_CONCAVE
from suite.claims.found import found
from suite.claims.geometry import least_l1_error
from suite.claims.own_learner import vanishes
from suite.measure.trial import Trial
from suite.problems.base import Parameters, Row
from suite.problems.noises.base import Family, PlanarNoise
from suite.ranges import Count
from suite.solvers.l1_regression import l1_regression
from suite.solvers.polynomials import Recurrence

DEGREE = Axis("degree", "degree $k$", Scale.LINEAR)
PROMISE = Formula("$e_k/2$", lambda degree: least_l1_error("gaussian", degree) / 2)
MARKOV = Formula("$e_k/2$", lambda degree: least_l1_error("uniform", degree) / 2)
EXCESS = Formula("mean excess error", "excess_error")
ATTACKED = [1, 3, 7]
# Further out, a sample has too few points to hold a polynomial down.
_REACH = 3.0
# The share of labels that are +1 regardless. Without it, every small polynomial would tie.
_TILT = 0.02


@cache
def residual_signs(degree: int) -> tuple[Floats, Floats]:
    """Nodes z, and there the sign of what the best polynomial leaves of sign(z).

    By duality these signs are uncorrelated with every polynomial of that degree.
    """
    z = np.linspace(-_REACH, _REACH, 4000)
    masses = np.exp(-(z**2) / 2)
    A = (Recurrence(z[None], degree, masses**2)(z[None])[:, 0] * masses).T
    y = np.sign(z) * masses
    return z, np.sign(y - A @ l1_regression(A, y))


@dataclass(eq=False)
class DualLabels(PlanarNoise):
    """Gaussian points get labels whose best polynomial, up to degree `against`, is a constant."""

    family = Family.ADVERSARIAL
    against: Count = 1

    def flip_in_plane(self, along: Floats, across: Floats) -> Floats:
        signs = np.interp(along, *residual_signs(self.against), left=1, right=1)
        return (1 - np.sign(along) * (_TILT + (1 - _TILT) * signs)) / 2


class Ripples(PlanarNoise):
    """Flips a quarter of an interval, in strips that least squares of degree 21 overshoots."""

    family = Family.ADVERSARIAL

    def flip_in_plane(self, along: Floats, across: Floats) -> Floats:
        phase = 23.5 * np.arcsin(np.abs(along) / np.sqrt(3)) - np.pi / 4
        return (np.cos(phase) < -0.7).astype(float)


def on_ripples(bound: Formula) -> list[Check]:
    """On the uniform marginal the proof reaches 0.033 at degree 21, and needs the L1 loss."""
    noisy = problem(1, "cube", Ripples, 0.25)
    cell = Cell("l1-polynomial", noisy, 30, 0.08, n=2**15, settings={"degree": 21})
    kept = Bound([cell], DEGREE, bound, quantity=EXCESS, sense="expectation", title="Ripples")
    return [kept, kept.foil("the squared loss", settings={"degree": 21, "squared": True})]


def promise_trial(trial: Trial) -> Row:
    return {"excess_error": PROMISE.at(trial.cell)}


@Claim.of(
    title="Polynomial regression needs most of the degree that its proof asks for",
    source="Balcan and Haghtalab, the proof of Theorem 5",
    rate="Excess error $e_k/2$ at degree $k$",
    statement=(
        "Let $e_k$ be the least $L_1$ distance from the sign to a polynomial of degree $k$. On a "
        r"large sample, regression of that degree errs at most $\mathrm{opt} + e_k/2$. The proof's "
        r"degree is the least $k$ with $e_k/2 \leq \epsilon$. The dual labels, on which no "
        "polynomial of degree $k$ beats a constant, show how much of it is needed."
    ),
    assumptions=[LOG_CONCAVE, "The target's error stands in for opt, which can be lower."],
    departures=[
        r"The chapter spends only a quarter of $\epsilon$ on $e_k/2$. Here it gets all of it.",
        "The dual labels are ours. They are the signs of the best polynomial's residual on "
        r"$|z| \leq 3$, on a line, and 2% of them are +1 regardless. They take opt to about 0.4.",
        r"The search of pacbench attack ran against degrees 1, 3 and 7, in the plane at $\nu = "
        r"0.25$. A stronger attack can only raise the least degree.",
        "The ripples are ours too. On a uniform marginal, they flip strips that make least squares "
        "overshoot. Only the $L_1$ loss keeps the bound there.",
        "Only odd degrees are tried, since the sign is odd. They end at 13: above it, the dual "
        "labels need a larger sample to hold the polynomial down.",
    ],
)
def least_degree(profile: Profile) -> list[Check]:
    degrees = range(1, 15, 2)
    line = problem(1, noise=DualLabels, nu=0.49, against=1)
    base = Cell("l1-polynomial", line, profile.pick(6, 20), 0.02, n=2**17, settings={"degree": 1})
    dual = [base.but(degree=k, against=k, label="the dual labels") for k in degrees]
    searched = [
        base.but(problem=found("least-degree", f"degree {k}"), degree=degree, n=4000)
        for k in ATTACKED
        for degree in degrees
    ]
    attacked = [*dual, *(cell.but(label="the noises found") for cell in searched)]
    proof = Cell("", Parameters({"degree": 1}), 2, n=1, trial=promise_trial, label="the proof")
    kept = Bound(attacked, DEGREE, PROMISE, quantity=EXCESS, sense="expectation", worst_of="noise")
    few = [cell.but(n=cell["degree"] + 1, loss="training_error") for cell in dual]
    of_the_top = Formula("$e_{13}/2$", lambda: least_l1_error("gaussian", 13) / 2)
    every = [*proof.sweep(degree=range(1, 33, 2)), *attacked]
    return [
        kept,
        kept.foil("lower degrees in place of 13", of_the_top, cells=dual[:3]),
        *on_ripples(MARKOV),
        vanishes(few, DEGREE, "training_error", "Degree $k$ fits any $k + 1$ labels"),
        Exhibit(every, DEGREE, quantity=EXCESS, view="least_degrees"),
    ]
