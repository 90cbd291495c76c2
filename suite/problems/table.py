"""A user's table as a problem. Whatever is fitted, even a median, sees only training rows."""

import math
from dataclasses import dataclass, field
from enum import StrEnum
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.covariance import ledoit_wolf
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from suite.arrays import Array, Floats, Signs
from suite.errors import InputError, TooLargeError, require_memory
from suite.loading.references import OBJECTS
from suite.oracle import Band, Oracle, Sample
from suite.problems import base
from suite.problems.noises.base import flipped
from suite.problems.streams import Streams
from suite.ranges import Rate

NOISES = ("none", "rcn", "massart-quadrant")
# The rarest categories of a column with more than this many are merged.
MAX_CATEGORIES = 50
MAX_WIDTH, MAX_NUMBERS = 1000, 10_000_000
_MOST_FOLDS, _PROBE_ROWS_OF_A_CLASS = 100, 100


class Columns(StrEnum):
    """The forms in which a learner can get the columns. Only a user's gets the last three."""

    PREPARED = "prepared"
    FRAME = "a data frame"
    ARRAY = "an array"
    TEXT = "the longest text alone"


@dataclass
class Data:
    """A table's arrays. A gap is NaN, and the groups are numbered from 0.

    `gold` holds trusted labels, with 0 where a row has none. They serve only to score. A user's
    model may get the `classes` in place of -1 and +1, and the `frame` of columns as they are, of
    which those at the positions `features` make up the numbers and the categories.
    """

    numbers: Floats
    categories: Floats
    y: Signs
    groups: Array
    gold: Signs | None = None
    classes: tuple[Any, Any] = (-1, 1)
    frame: pd.DataFrame = field(default_factory=pd.DataFrame)
    features: list[int] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        kinds = [min(len(np.unique(column)), MAX_CATEGORIES) for column in self.categories.T]
        with_gaps = int(np.isnan(self.numbers).any(axis=0).sum())
        # The most columns that encoding can give.
        self.width = self.numbers.shape[1] + with_gaps + sum(kinds)
        # How many groups hold the negative class, and how many the positive.
        self.class_groups = [len(np.unique(self.groups[self.y == sign])) for sign in (-1, 1)]

    @property
    def truth(self) -> Signs:
        """The labels that errors are counted against."""
        return self.y if self.gold is None else self.gold


class Fold(NamedTuple):
    """The training rows, and the held-out rows that can be scored, with their true labels."""

    X: Any
    y: Signs
    test_X: Any
    test_y: Signs


@dataclass(frozen=True, eq=False)
class TableProblem(base.Problem):
    """Your own table, as in --problem FILE.csv --with label=COLUMN. Each trial is a fold.

    The loss is the error on the held-out rows. It is counted against their gold labels, if the
    table has any.

    Args:
        table: The table in memory. pacbench sets it when you give a file or a data frame.
        folds: Trials beyond this number take fresh shuffles.
        noise: "none", "rcn" or "massart-quadrant", added to the training labels only.
        whiten: As in `api.compare`, and so is `raw`.
    """

    name = "table"

    table: str = ""
    folds: int = 0
    noise: str = "none"
    nu: Rate = 0.0
    whiten: bool = False
    raw: bool | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(OBJECTS.get(str(self.table)), Data):
            raise InputError("give a table as --problem FILE.csv --with label=COLUMN")
        rows, width = len(self.data.y), self.data.width
        if width > MAX_WIDTH or rows * width > MAX_NUMBERS:
            raise TooLargeError(
                f"with its categories encoded the table has {rows:,} rows and {width:,} columns, "
                f"past the limit of {MAX_WIDTH:,} columns or {MAX_NUMBERS:,} numbers; "
                "--drop columns, or give a sample"
            )
        most = min(*self.data.class_groups, _MOST_FOLDS)
        base.require_count("folds", self.folds, 2, most)
        require_memory(self.folds * rows * width, f"{self.folds} folds of the table")
        base.require_choice("a table's noise", self.noise, NOISES)

    @property
    def data(self) -> Data:
        """The arrays, here or in a worker."""
        return OBJECTS[self.table]

    @property
    def identity(self) -> base.Row:
        # Learners share their flips however they get the columns, and a larger nu only adds flips.
        return {"problem": self.name}

    @property
    def largest_n(self) -> int:
        return math.ceil(len(self.data.y) * (self.folds - 1) / self.folds)

    @property
    def remarks(self) -> list[str]:
        """What a reader must know of a loss, or of a cost, on this table."""
        data = self.data
        against = "the table's own labels" if data.gold is None else "the gold labels"
        return [
            *data.assumptions,
            f"The loss is the error against {against} on a held-out fold, of about "
            f"{np.count_nonzero(data.truth) / self.folds:,.0f} scored rows. It includes the luck "
            "of that fold, so a target is harder to reach than on many fresh rows.",
            f"At most {self.largest_n:,} of the {len(data.y):,} rows can train. All trials share "
            "them, so intervals describe this table alone.",
        ]

    def instance(
        self, streams: Streams, columns: Columns = Columns.PREPARED, **facts: Any
    ) -> base.Instance:
        if columns is Columns.PREPARED and not self.data.width:
            raise InputError("the table has only text, which needs a --learner that takes it")
        return _FoldInstance(self, streams, columns, facts)

    def fold_for_probing(self, columns: Columns) -> Fold:
        """Rows to try a model on: of both classes, and with a gap in each column that has any."""
        rng, data = np.random.default_rng(0), self.data
        by_class = [rng.permutation(np.flatnonzero(data.y == sign)) for sign in (-1, 1)]
        gaps = data.frame.isna().to_numpy().argmax(axis=0)
        chosen = np.concatenate([gaps, *(rows[:_PROBE_ROWS_OF_A_CLASS] for rows in by_class)])
        rows = rng.permutation(np.unique(chosen))
        return prepare(data, rows, rows, False, columns)

    def check(self, n: int, epsilon: float | None) -> None:
        if self.nu and self.noise == "none":
            raise InputError(f"nu = {self.nu:g} needs a --noise: {' or '.join(NOISES[1:])}")
        if n > self.largest_n:
            raise InputError(
                f"n can be at most {self.largest_n:,}: the table has {len(self.data.y):,} rows, "
                f"and one of {self.folds} folds is held out; got {n:,}"
            )


@dataclass(eq=False)
class _FoldInstance(base.Instance):
    """One fold, whose columns have the given form. `facts` go into the trial's row."""

    problem: TableProblem
    streams: Streams
    columns: Columns
    facts: base.Row
    interactive = False

    def __post_init__(self) -> None:
        # Whitening leaves thin directions thin on purpose, and a learner must not undo that.
        self.hints = {"standardise": False} if self.problem.whiten else {}

    def oracle(self) -> Oracle:
        return Oracle(self.problem.data.width, self._sample)

    def score(self, hypothesis: base.Hypothesis, epsilon: float | None = None) -> base.Row:
        if epsilon is not None and not len(self.fold.test_y):
            raise InputError(
                f"one of the {self.problem.folds} folds has no gold label, so its error is not "
                "known; give fewer, as in --with folds=2"
            )
        errors = held_out_errors(hypothesis, self.fold, self.problem.data)
        return errors | {"flipped": self.flipped} | self.facts

    def _sample(self, n: int, band: Band | None) -> Sample:
        """The encoding is fitted to these n rows, so the held-out rows wait for them."""
        problem, streams = self.problem, self.streams
        seed, index = shuffle_and_fold(streams, problem.folds)
        folds = partial(_folds, problem.table, problem.folds, n, seed)
        self.fold = folds(problem.whiten, self.columns)[index]
        y, rate = self.fold.y, np.full(len(self.fold.y), float(problem.nu))
        if problem.noise == "massart-quadrant" and len(y) > 1:
            if problem.data.width:
                points = folds(True, Columns.PREPARED)[index].X
            else:  # Text has no directions, so chance picks the halves.
                points = streams("points").standard_normal((len(y), 1))
            rate *= _quadrants(points, y, streams("side"))
        noisy = flipped(y, rate, streams("flips"))
        self.flipped = np.mean(noisy != y)
        return Sample(self.fold.X, noisy, len(y))


def held_out_errors(hypothesis: base.Hypothesis, fold: Fold, data: Data) -> base.Row:
    """A trial's errors. With gold labels a fold may lack a class or all rows, and give NaN."""
    positive = fold.test_y > 0
    wrong = hypothesis.is_positive(fold.test_X) != positive if len(positive) else positive
    row = {
        "loss": _share(wrong),
        "error": _share(wrong),
        "error_negative": _share(wrong[~positive]),
        "error_positive": _share(wrong[positive]),
        "constant_error": _share(positive != (data.truth.mean() > 0)),
        "error_method": "held out",
    }
    if data.gold is None:
        return row
    counts = {"gold_negative": np.sum(~positive), "gold_positive": np.sum(positive)}
    return row | counts | {"error_method": "held out, against gold"}


def shuffle_and_fold(streams: Streams, folds: int) -> tuple[int, int]:
    """The seed of a trial's shuffle, and the fold that it holds out."""
    shuffle, index = divmod(streams.index, folds)
    return (streams.run_seed + shuffle * 0x9E3779B1) % 2**32, index


def split(data: Data, folds: int, n: int, seed: int) -> list[tuple[Array, Array]]:
    """Training rows, at most n, and test rows. A smaller n takes the start, with both classes."""
    rng, y = np.random.default_rng(seed), data.y
    if data.groups.max() + 1 == len(y):
        splits = list(StratifiedKFold(folds, shuffle=True, random_state=seed).split(y, y))
    else:
        fold = _deal_groups(data, folds, rng)[data.groups]
        splits = [(np.flatnonzero(fold != i), np.flatnonzero(fold == i)) for i in range(folds)]
    parts = []
    for train, test in splits:
        rng.shuffle(train)
        progress = np.empty(len(train))
        for rows in (y[train] > 0, y[train] < 0):
            progress[rows] = np.arange(rows.sum()) / rows.sum()
        parts.append((train[np.argsort(progress, kind="stable")[:n]], test))
    return parts


def prepare(
    data: Data, train: Array, test: Array, whiten: bool, columns: Columns = Columns.PREPARED
) -> Fold:
    """The fold of these rows, with its columns in this form."""
    scored = data.truth[test] != 0
    if columns is Columns.PREPARED:
        X, test_X = _encoded(data, train, test, whiten)
        X, test_X = np.ascontiguousarray(X), np.ascontiguousarray(test_X[scored])
    else:
        given = _as_they_are(data, columns)
        X, test_X = given.take(train, axis=0), given.take(test[scored], axis=0)
    return Fold(X, data.y[train], test_X, data.truth[test][scored])


def _as_they_are(data: Data, columns: Columns) -> Any:
    if columns is Columns.ARRAY:
        return data.frame.iloc[:, data.features].to_numpy()
    if columns is Columns.TEXT:
        lengths = [data.frame[name][:1000].astype("str").str.len().sum() for name in data.frame]
        return data.frame.iloc[:, np.argmax(lengths)].astype("str").fillna("")
    return data.frame


def _encoded(data: Data, train: Array, test: Array, whiten: bool) -> tuple[Floats, Floats]:
    """Fills gaps and marks them, encodes categories, standardises, and whitens if asked."""
    table = np.column_stack([data.numbers, data.categories])
    numeric = np.arange(table.shape[1]) < data.numbers.shape[1]
    filling = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    encoding = OneHotEncoder(handle_unknown="ignore", max_categories=MAX_CATEGORIES)
    parts = [("numbers", filling, numeric), ("categories", encoding, ~numeric)]
    steps = make_pipeline(ColumnTransformer(parts, sparse_threshold=0), StandardScaler())
    X, test_X = steps.fit_transform(table[train]), steps.transform(table[test])
    if whiten and len(X) > 1:
        # With few rows, the plain covariance would blow up directions that hold only noise.
        variance, axes = np.linalg.eigh(ledoit_wolf(X, assume_centered=True)[0])
        kept = variance > 1e-12 * variance[-1]
        W = axes[:, kept] / np.sqrt(variance[kept]) @ axes[:, kept].T
        X, test_X = X @ W, test_X @ W
    return X, test_X


def boundary_distances(data: Data) -> Floats:
    """Each row's distance from the boundary, in log odds. It is for describing noise, not training.

    The boundary is that of logistic regression on all rows, with the gold label wherever there is
    one. So it does not depend on which of the gold rows are mislabelled.
    """
    rows = np.arange(len(data.y))
    if not data.width:  # A table of text has no boundary.
        return np.zeros(len(rows))
    X = prepare(data, rows, rows[:1], whiten=False).X
    model = LogisticRegression(max_iter=1000).fit(X, np.where(data.truth, data.truth, data.y))
    scores, known = model.decision_function(X)[:, None], data.truth != 0
    if known.all():
        return np.abs(scores[:, 0])
    # Labels that lean towards one class shift the boundary, so the gold rows alone place it.
    shift = LogisticRegression().fit(scores[known], data.truth[known])
    return np.abs(shift.decision_function(scores))


def fifths(distances: Floats) -> Array:
    """Each row's fifth, from 0 for the nearest. Equal distances share one."""
    return np.searchsorted(np.sort(distances), distances) * 5 // len(distances)


def _share(events: Array) -> float:
    return float(events.mean()) if len(events) else math.nan


@lru_cache(maxsize=2)
def _folds(table: str, folds: int, n: int, seed: int, whiten: bool, columns: Columns) -> list[Fold]:
    data = OBJECTS[table]
    return [prepare(data, *rows, whiten, columns) for rows in split(data, folds, n, seed)]


def _deal_groups(data: Data, folds: int, rng: np.random.Generator) -> Array:
    """Each group's fold: the one that has least of its classes so far.

    Groups of both classes go first, so that no fold lacks a class, and then roughly the largest.
    scikit-learn's StratifiedGroupKFold does not promise the first, and sorts the groups exactly,
    so that a new seed need not give new folds.
    """
    counts = np.column_stack([np.bincount(data.groups, data.y == sign) for sign in (-1, 1)])
    shares = counts / counts.sum(axis=0)
    size = shares.sum(axis=1) * rng.uniform(1, 3, len(shares))
    held, fold = np.zeros((folds, 2)), np.empty(len(shares), dtype=int)
    for group in np.lexsort((-size, ~shares.all(axis=1))):
        fold[group] = (held @ shares[group]).argmin()
        held[fold[group]] += shares[group]
    return fold


def _quadrants(X: Floats, y: Signs, rng: np.random.Generator) -> Array:
    """Half of each class, on opposite sides of a random direction across the line between them."""
    along = X[y > 0].mean(axis=0) - X[y < 0].mean(axis=0)
    across = rng.standard_normal(X.shape[1])
    if X.shape[1] > 1 and along.any():
        across -= (across @ along) / (along @ along) * along
    position = X @ across
    middle = np.where(y > 0, np.median(position[y > 0]), np.median(position[y < 0]))
    return y * (position - middle) <= 0
