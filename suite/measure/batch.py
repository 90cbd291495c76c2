"""The batch trial: a learner gets a sample, or an oracle, and its hypothesis is scored."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from suite.arrays import Array, Floats
from suite.errors import InputError
from suite.loading.references import is_outside
from suite.measure.learners import halfspace_of, labels_for, predicts_positive
from suite.measure.outside import UserLearner
from suite.measure.trial import Trial
from suite.oracle import Oracle
from suite.problems.base import Instance, Row

Sample = tuple[Array, Array]
# What the engine writes into every row, besides the problem's own columns.
_COUNTED = ("trial", "n", "draws", "labels", "seconds", "failure")


def run(trial: Trial) -> Row:
    """Fit and score."""
    instance, learner = _instance_and_learner(trial)
    # Only a learner that is handed a sample has an error on it.
    on_the_sample = trial.cell.loss == "training_error"
    sample = fit(trial, learner, instance.oracle(), instance.interactive and not on_the_sample)
    row = score(trial, learner, instance)
    if on_the_sample and sample:
        X, y = sample
        row["training_error"] = float(np.mean(Fitted(trial, learner).is_positive(X) != (y > 0)))
    return completed(trial, row, learner)


def prepare(trial: Trial) -> Callable[[], Any]:
    """The fit of `run`, ready to be called."""
    instance, learner = _instance_and_learner(trial)
    return _fitting(trial, learner, instance.oracle(), instance.interactive)[0]


def _instance_and_learner(trial: Trial) -> tuple[Instance, Any]:
    # To name the problem here would put its code, and its noises', in every cell's fingerprint.
    if hasattr(trial.problem, "fold_for_probing") and is_outside(trial.cell.learner):
        # This brings in much of scikit-learn, which no other problem need wait for.
        from suite.measure.table_models import instance_and_learner

        return instance_and_learner(trial)
    instance = trial.instance()
    return instance, trial.learner(**instance.hints)


def fit(trial: Trial, learner: Any, oracle: Oracle, interactive: bool = True) -> Sample | None:
    """Fit on the clock. It returns the sample, if the learner was given one."""
    work, sample = _fitting(trial, learner, trial.watch(oracle), interactive)
    trial.timed(work)
    return sample


def _fitting(
    trial: Trial, learner: Any, oracle: Oracle, interactive: bool
) -> tuple[Callable[[], Any], Sample | None]:
    """An adaptive learner gets the oracle. Any other gets a sample of n, drawn off the clock."""
    # Some algorithms take an intercept only from a sample, which they can centre.
    origin_only = getattr(learner, "oracle_through_origin", False) and learner.fit_intercept
    if interactive and hasattr(learner, "fit_oracle") and not origin_only:
        return partial(learner.fit_oracle, oracle, trial.n), None
    X, y = oracle.examples(trial.n)
    labels = labels_for(learner, y)
    if isinstance(learner, UserLearner):
        return learner.fitting(X, labels), (X, y)
    return lambda: learner.fit(X, labels), (X, y)


def score(trial: Trial, learner: Any, instance: Instance) -> Row:
    """The true errors of a fitted learner."""
    return instance.score(Fitted(trial, learner), trial.cell.epsilon)


def completed(trial: Trial, row: Row, learner: Any) -> Row:
    """The row with the cell's choice of loss, and the learner's notes where they hide nothing."""
    if loss := trial.cell.loss:
        if loss not in row:
            raise InputError(f"the loss cannot be {loss!r}; these trials give {', '.join(row)}")
        row["loss"] = row[loss]
    with trial.blaming_learner():
        notes = dict(getattr(learner, "diagnostics_", {}))
    return row | {name: notes[name] for name in notes if name not in row and name not in _COUNTED}


@dataclass(frozen=True)
class Fitted:
    """A learner as a problem's hypothesis. Whatever it raises fails the trial."""

    trial: Trial
    learner: Any

    def is_positive(self, X: Array) -> Array:
        with self.trial.blaming_learner():
            return predicts_positive(self.learner, X)

    def halfspace(self, d: int, sample: Callable[[int], Floats]) -> tuple[Floats, float] | None:
        with self.trial.blaming_learner():
            return halfspace_of(self.learner, d, self.trial.streams("probes"), sample)
