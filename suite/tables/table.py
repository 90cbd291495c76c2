"""A table that is ready to learn from, and an account of how it was read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from suite.arrays import Array, Floats, Signs
from suite.errors import InputError
from suite.tables.cells import Cells
from suite.tables.columns import CATEGORIES, LEFT_OUT, NUMBERS, Column, read_columns
from suite.tables.files import from_file
from suite.tables.giveaways import gives_away, gives_gold_away
from suite.tables.gold import read_gold
from suite.tables.grid import from_frame
from suite.tables.groups import group_rows
from suite.tables.labels import read_labels

Names = str | int | Sequence[str | int]


@dataclass(frozen=True)
class Table:
    """A table that is ready to learn from. It keeps only the rows that have a label.

    Parameters
    ----------
    name
        This is the name of the file, or "data frame".
    label
        This is the name of the column of classes.
    classes
        The first of these classes becomes -1, and the second +1.
    y
        This holds each row's label, as -1 or +1.
    columns
        These are the other columns, each with how it was read.
    notes
        These sentences tell what was assumed or found odd in reading.
    groups
        This holds each row's group, numbered from 0. The rows of one group must share a fold.
    giveaways
        Each feature named here gives the label away by itself.
    gold
        These are the trusted labels, with 0 where a row has none. Of the other fields, only
        `giveaways` and `notes` depend on them.
    """

    name: str
    label: str
    classes: tuple[str, str]
    y: Signs
    columns: list[Column]
    notes: list[str]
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
        """Say what was read.

        Returns
        -------
        list of str
            The summary and the notes come first. Then there is a line for each set of columns that
            were read alike.
        """
        alike: dict[str, list[str]] = {}
        for column in self.columns:
            remark = f"{column.kind} ({column.detail})" if column.detail else column.kind
            alike.setdefault(remark, []).append(column.name)
        return [
            self.summary,
            *self.notes,
            *(f"  {remark}: {', '.join(names)}" for remark, names in alike.items()),
        ]

    def describe_columns(self) -> pd.DataFrame:
        """Say how each column beside the label was read.

        Returns
        -------
        pandas.DataFrame
            There is a row for each column, with its name, what it was read as, and any detail.
        """
        rows = [(column.name, column.kind, column.detail) for column in self.columns]
        return pd.DataFrame(rows, columns=["column", "read as", "detail"])


def read_table(
    source: str | Path | pd.DataFrame,
    label: str | int,
    *,
    gold: str | int | None = None,
    positive: object = None,
    group: Names | None = None,
    drop: Names = (),
    numeric: Names = (),
    categorical: Names = (),
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8-sig",
) -> Table:
    """Read a table as `compare` does, so that you can see what it makes of each column.

    A column is given by its name, or else by its number counted from 1. Where several columns make
    sense, you can give a list.

    Parameters
    ----------
    source
        Give a data frame, or the path of a CSV, TSV, xlsx or Parquet file.
    label
        This column holds the classes.
    gold
        This column holds trusted labels for some or all of the rows. Learners still train on
        `label`, but their errors are counted against this column.
    positive
        This class is set against all the others. A label with more than two classes needs it.
    group
        Rows with the same value in such a column always share a fold, as the visits of one patient
        should. The column is not used as a feature.
    drop
        These columns are left out.
    numeric
        These columns are read as numbers, whatever they look like.
    categorical
        These columns are read as categories, whatever they look like.
    header
        This says whether the file has a line of column names. By default that is detected.
    separator
        This character stands between the fields of a text file. By default it is detected.
    decimal
        The decimal mark is "." or ",". By default it is detected.
    encoding
        A text file is decoded with this encoding.

    Returns
    -------
    Table
        Its `summary`, `notes` and `describe_columns()` say how the table was read.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"the decimal mark must be '.' or ',', got {decimal!r}")
    if isinstance(source, pd.DataFrame):
        name, grid = "data frame", from_frame(source)
    else:
        name, grid = (
            Path(source).name,
            from_file(Path(source), str(label).strip(), header, separator, encoding),
        )

    def positions(given: Names | None) -> list[int]:
        return (
            []
            if given is None
            else [grid.position(column) for column in np.ravel(np.array(given, object))]
        )

    target, grouping = grid.position(label), dict.fromkeys(positions(group), LEFT_OUT)
    if target in grouping:
        raise InputError(f"the label {grid.names[target]!r} cannot also be a --group")
    asked = {LEFT_OUT: drop, NUMBERS: numeric, CATEGORIES: categorical}
    kinds = {i: kind for kind, given in asked.items() for i in positions(given)} | grouping
    trusted = [] if gold is None else [grid.position(gold)]
    for i in trusted:
        if i == target:
            raise InputError(f"the label {grid.names[i]!r} cannot also be the --gold column")
        if i in grouping or kinds.get(i, LEFT_OUT) != LEFT_OUT:
            raise InputError(
                f"the gold column {grid.names[i]!r} must not reach training, so it cannot also be "
                "given to --group, --numeric or --categorical"
            )

    cells = Cells(grid.names[target], grid.cells[target], grid.unit)
    labels = read_labels(cells, None if positive is None else str(positive))
    y = labels.y[labels.y != 0]
    features = replace(grid, cells=grid.cells[labels.y != 0].drop(columns=[target, *trusted]))
    checked = None
    for i in trusted:
        checked = read_gold(
            Cells(grid.names[i], grid.cells[i], grid.unit), labels, positive is not None
        )
    kept = {i for i, kind in kinds.items() if kind != LEFT_OUT}
    groups, columns, notes = group_rows(
        features, read_columns(features, kinds, decimal), y, grouping, kept
    )
    if all(column.values is None for column in columns):
        reasons = "; ".join(
            f"{column.name!r} is left out ({column.detail})" for column in columns[:3]
        )
        raise InputError(f"no column is left to learn from: {reasons or 'there is only the label'}")
    giveaways = tuple(
        column.name
        for column in columns
        if gives_away(column, y, groups) or (checked and gives_gold_away(column, checked.y, groups))
    )
    notes += [
        f"Column {name!r} alone gives the label away. If that is a leak, --drop it."
        for name in giveaways
    ]
    notes = grid.notes + labels.notes + (checked.notes if checked else []) + notes
    truth = checked.y if checked else None
    return Table(name, cells.name, labels.classes, y, columns, notes, groups, giveaways, truth)
