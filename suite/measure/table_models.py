"""Gives a user's model a table's columns and classes in the form that it was written for.

No model says which form that is, so each is tried on a few rows, once in each worker. Every row of
results names the form, and so does the answer of `compare`.
"""

import warnings
from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from suite.arrays import Array, Signs, signs
from suite.measure.outside import parameters_of
from suite.measure.trial import Trial
from suite.problems.base import Instance
from suite.problems.table import Columns

_SIGNS, _BITS = (-1, 1), (0, 1)
_Classes = tuple[Any, Any]
_forms: dict[str, tuple[Columns, _Classes]] = {}


def instance_and_learner(trial: Trial) -> tuple[Instance, Any]:
    """The trial's fold, and its learner, in the form that suits the learner."""
    problem: Any = trial.problem
    key = f"{problem.table} {problem.raw} {trial.cell.learner} {trial.cell.settings}"
    if key not in _forms:
        # A trial of its own, so that this one's random numbers stay as they are.
        _forms[key] = _find_form(Trial(trial.cell, trial.n, 0, 0), problem)
    (columns, classes), learner = _forms[key], trial.learner()
    coding = "the table's" if classes == problem.data.classes else "recoded"
    if (columns, classes) != (Columns.PREPARED, _SIGNS):
        learner = _Translated(learner._learner, classes)
    given = {"columns_given": columns.value, "classes_given": coding}
    return problem.instance(trial.streams, columns, **given), learner


class _Translated:
    """Takes and gives the labels -1 and +1 for a model that knows them as `classes`."""

    def __init__(self, model: Any, classes: _Classes) -> None:
        self.model, self.classes = model, classes

    @property
    def diagnostics_(self) -> dict[str, Any]:
        return getattr(self.model, "diagnostics_", {})

    def fit(self, X: Any, y: Signs) -> None:
        self.model.fit(X.copy(), np.array(self.classes)[(y > 0).astype(int)])

    def predict(self, X: Any) -> Array:
        predicted = np.asarray(self.model.predict(X.copy()))
        negative, positive = (predicted == one for one in self.classes)
        if not (negative | positive).all():
            raise ValueError(f"fitted on the classes {self.classes}, predict must return those")
        return signs(positive)


def _find_form(trial: Trial, problem: Any) -> tuple[Columns, _Classes]:
    """The first form that works. If none does, the likeliest, whose error the trial will show."""
    model, raw, own = trial.learner()._learner, problem.raw, problem.data.classes
    if not hasattr(model, "fit"):
        return Columns.PREPARED, _SIGNS
    choices = [Columns.FRAME, Columns.ARRAY, Columns.TEXT] if raw is not False else []
    if raw is False or (raw is None and problem.data.width):
        # A pipeline brings its own preparation.
        parts = [model, *parameters_of(model).values()]
        prepares = any(isinstance(part, Pipeline | ColumnTransformer) for part in parts)
        choices.insert(len(choices) if prepares else 0, Columns.PREPARED)
    plain = _BITS if getattr(model, "zero_one_labels", False) else _SIGNS
    # A model written for -1 and +1 may go wrong on other classes without an error. So the table's
    # own come first only for one that lists them in `classes_`, as scikit-learn's do.
    codings = [(own, True), (_SIGNS, False)] if plain == _SIGNS else []
    for columns in choices:
        X, y, *_ = problem.fold_for_probing(columns)
        for classes, must_list in [*codings, (_BITS, False), (own, False)]:
            fresh = _Translated(trial.learner()._learner, classes)
            with suppress(Exception), warnings.catch_warnings(action="ignore"):
                fresh.fit(X, y)
                is_named = not must_list or set(fresh.model.classes_) == set(classes)
                if fresh.predict(X).shape == y.shape and is_named:
                    return columns, classes
    follows_scikit_learn = hasattr(model, "__sklearn_tags__") and is_classifier(model)
    return choices[0], own if follows_scikit_learn else plain
