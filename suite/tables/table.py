"""A table that is ready to learn from, and an account of how it was read."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from suite.arrays import Array, Floats, Signs
from suite.errors import InputError
from suite.tables.cells import as_text, decimal_mark, some
from suite.tables.columns import CATEGORIES, LEFT_OUT, NUMBERS, Column, Labels, read_column
from suite.tables.files import from_file
from suite.tables.sheet import Sheet, from_array, from_frame
from suite.tables.suspects import examine, leaks
from suite.wording import grouped

Names = str | int | Sequence[str | int]


@dataclass(frozen=True)
class Table:
    """A table that is ready to learn from. It keeps only the rows that have a label.

    Attributes:
        name: The file's name, or "data frame" or "array".
        label: The name of the column of classes.
        classes: The first becomes -1, and the second +1.
        class_values: The two classes as a user's model gets them: numbers, truth values or text.
        y: Each row's label, as -1 or +1.
        columns: The other columns, each with how it was read.
        notes: Sentences on how the file was laid out.
        assumptions: A sentence for each guess that can change the answer, and how to overrule it.
        groups: Each row's group, numbered from 0. The rows of one group must share a fold.
        giveaways: The features that each give the label away by themselves.
        gold: The trusted labels, with 0 where a row has none. Of the other fields, only
            `giveaways` and the sentences depend on them.
    """

    name: str
    label: str
    classes: tuple[str, str]
    class_values: tuple[Any, Any]
    y: Signs
    columns: list[Column]
    notes: list[str]
    assumptions: list[str]
    groups: Array
    giveaways: tuple[str, ...]
    gold: Signs | None = None

    def values(self, kind: str) -> Floats:
        """The columns of numbers, or those of categories, as a matrix. A gap is NaN."""
        chosen = [column.values for column in self.columns if column.kind == kind]
        return np.array(chosen, dtype=float).reshape(len(chosen), len(self.y)).T

    @property
    def summary(self) -> str:
        """The size and the classes, in two sentences."""
        kinds = [column.kind for column in self.columns]
        counts = [
            f"{name!r} ({np.sum(self.y == sign):,} rows)"
            for name, sign in zip(self.classes, (-1, 1), strict=True)
        ]
        return (
            f"{self.name}: {len(self.y):,} rows and {len(kinds):,} columns beside the label: "
            f"{kinds.count(NUMBERS):,} of numbers, {kinds.count(CATEGORIES):,} of categories, "
            f"{kinds.count(LEFT_OUT):,} left out. The label {self.label!r} has the classes "
            f"{counts[0]} and {counts[1]}."
        )

    def account(self) -> list[str]:
        """What was read: the summary, the notes, and a line for each set of like columns."""
        alike = grouped(self.columns, lambda one: one.kind + f" ({one.detail})" * bool(one.detail))
        lines = [f"  {how}: {', '.join(one.name for one in alike[how])}" for how in alike]
        return [self.summary, *self.notes, *lines]

    def describe_columns(self) -> pd.DataFrame:
        """A row for each column beside the label: its name, how it was read, and any detail."""
        rows = [(column.name, column.kind, column.detail) for column in self.columns]
        return pd.DataFrame(rows, columns=["column", "read as", "detail"])


def read_table(
    source: Any,
    label: Any = None,
    *,
    gold: Any = None,
    positive: object = None,
    group: Any = None,
    drop: Names = (),
    numeric: Names = (),
    categorical: Names = (),
    missing: Any = (),
    sheet: str | int | None = None,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8-sig",
) -> Table:
    """Read a table as `compare` does, so that you can see what it makes of each column.

    A column is given by its name, or else by its number counted from 1. Where several columns make
    sense, you can give a list. `label`, `gold` and `group` may instead be an array with a value for
    each row.

    Args:
        source: A data frame, an array, a sparse matrix, or the path of a CSV, TSV, xlsx, Parquet,
            LIBSVM or ARFF file.
        label: The column of classes. A LIBSVM or ARFF file needs none.
        gold: A column of trusted labels, as in `compare`.
        positive: The class to set against all the others, if there are more than two.
        group: Rows with the same value here always share a fold, as the visits of one patient
            should. The column is not used as a feature.
        drop: Columns to leave out.
        numeric: Columns to read as numbers, whatever they look like.
        categorical: Columns to read as categories, whatever they look like.
        missing: Values that mark gaps in the features. "COLUMN=VALUE" is for one column alone.
        sheet: The sheet of a workbook, by name or by number from 1.
        header: Whether the file has a line of column names. By default that is detected, and so
            are the `separator` between fields and the `decimal` mark ("." or ",").
        encoding: The encoding of a text file.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"the decimal mark must be '.' or ',', got {decimal!r}")
    if isinstance(source, str | PathLike):
        name, named = Path(source).name, str(label).strip() if np.isscalar(label) else ""
        sheet = None if sheet is None else str(sheet)
        grid = from_file(Path(source), named, header, separator, encoding, sheet)
    elif isinstance(source, pd.DataFrame):
        name, grid = "data frame", from_frame(source)
    else:
        name, grid = "array", from_array(source)

    target, trusted, grouping = _roles(grid, label, gold, group)
    asked = {LEFT_OUT: drop, NUMBERS: numeric, CATEGORIES: categorical}
    kinds = {grid.position(one): kind for kind, given in asked.items() for one in _listed(given)}
    kinds |= dict.fromkeys(grouping, LEFT_OUT)
    if trusted is not None and (trusted in grouping or kinds.get(trusted, LEFT_OUT) != LEFT_OUT):
        raise InputError(
            f"the gold column {grid.names[trusted]!r} must not reach training, so it cannot also "
            "be given to --group, --numeric or --categorical"
        )

    positive = None if positive is None else str(positive)
    cells = grid.cells()
    labels = Labels(cells[target], positive, keep_case=kinds.get(target) == CATEGORIES)
    if not (y := labels.y).all():
        cells, y = grid[np.flatnonzero(y)].cells(), y[y != 0]
    truth = None if trusted is None else labels.read_gold(cells[trusted])
    features = [i for i in range(len(cells)) if i not in (target, trusted)]
    for given in _listed(missing):
        column, _, code = str(given).rpartition("=")
        for i in [grid.position(column)] if column else features:
            cells[i] = cells[i].without(cells[i].equal_to(code))
    mark = decimal or decimal_mark([cells[i] for i in features])
    columns = {i: read_column(cells[i], kinds.get(i), mark, i in grid.row_names) for i in features}
    groups, guesses = examine(columns, grouping, y)
    return Table(
        name,
        str(grid.names[target]),
        labels.classes,
        labels.values,
        y,
        list(columns.values()),
        grid.notes + labels.notes,
        grid.assumptions + labels.assumptions + guesses,
        groups,
        leaks(columns.values(), y, truth, groups),
        truth,
    )


def _listed(given: Any) -> list[Any]:
    return [] if given is None else list(np.ravel(np.array(given, object)))


def _roles(grid: Sheet, label: Any, gold: Any, group: Any) -> tuple[int, int | None, list[int]]:
    """The positions of the label, the gold labels and the groups. An array becomes a column."""
    if label is not None and not (isinstance(label, str) and not label):
        target = grid.position(label, "label")
    elif grid.label is None:
        raise InputError(
            "give the column of classes, as --label COLUMN or --with label=COLUMN: "
            f"one of {some(grid.names)}"
        )
    elif target := grid.label:
        grid.assumptions.append(f"The label is the last column, {grid.names[-1]!r}; see --label.")
    if target and str(label) == str(target + 1) and not as_text(grid.columns[0]).drop_null():
        grid.assumptions.append(f"The label is {grid.names[target]!r}: the empty column 1 counts.")
    trusted = None if gold is None else grid.position(gold, "gold")
    is_array = np.ndim(group) == 1 and len(group) == len(grid.lines)
    grouping = [grid.position(one, "group") for one in ([group] if is_array else _listed(group))]
    if target in (trusted, *grouping):
        role = "the --gold column" if target == trusted else "a --group"
        raise InputError(f"the label {grid.names[target]!r} cannot also be {role}")
    return target, trusted, grouping
