"""Which rows must share a fold, so that no learner gains by recognising a row's relatives."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from suite.arrays import Array, Floats, Signs
from suite.errors import InputError
from suite.tables.cells import Cells
from suite.tables.columns import (
    AS_ASKED,
    LEFT_OUT,
    NUMBERS,
    Column,
    names_identifiers,
    read_categories,
)
from suite.tables.grid import Grid

# A column with fewer values is an ordinary category. One named as an identifier needs fewer.
MANY_VALUES, _MANY_IDENTIFIERS = 15, 6
# A column fixes the label if rows of one value differ in it at most this often, relative to chance.
_FIXES = 0.2
# Chance must have been due to give this many differences, or their absence shows nothing.
_EVIDENCE = 10


class Grouping(NamedTuple):
    """Each row's group, from 0, and the columns, with those that became groups left out."""

    groups: Array
    columns: list[Column]
    notes: list[str]


def group_rows(
    grid: Grid, columns: dict[int, Column], y: Signs, asked: Collection[int], kept: Collection[int]
) -> Grouping:
    """Joins the groups of the columns `asked` for, of any that fix the label, and of equal rows.

    Columns are given by their positions. Those in `kept` stay features in any case.
    """
    columns, groups, notes = dict(columns), np.arange(len(y)), []

    def values(i: int) -> Floats:
        known = columns[i].values
        if known is None:
            known = read_categories(Cells(columns[i].name, grid.cells[i], grid.unit)).values
        assert known is not None
        return known

    def group_by(i: int, keys: Array, why: str) -> Array:
        name, count = columns[i].name, keys.max() + 1
        columns[i] = Column(name, LEFT_OUT, f"{count:,} groups, {why}")
        notes.append(
            f"Column {name!r} is no feature: each of its {count:,} groups stays in one fold, {why}."
        )
        return _join(groups, keys)

    for i in asked:
        if not (keys := _keys(values(i))).any() or np.isnan(values(i)).all():
            raise InputError(
                f"column {columns[i].name!r} cannot be a --group: it has fewer than two values"
            )
        groups = group_by(i, keys, AS_ASKED)

    # Copies of a row agree on the label in every column, and so do the rows of a known group.
    copies = _equal_rows(columns.values(), len(y))
    free = [i for i in columns if i not in asked and i not in kept]
    # A column of unique identifiers is not worth reading again.
    free = [i for i in free if columns[i].values is not None or not grid.cells[i].is_unique]
    # Identifiers go first, so that a patient's height is judged once for each patient, and stays.
    free.sort(key=lambda i: (not names_identifiers(columns[i].name), columns[i].kind == NUMBERS))
    units = _join(groups, copies)
    for i in free:
        column, known = columns[i], values(i)
        named, keys = names_identifiers(column.name), _keys(known)
        repeats = len(y) - 1 - keys.max()
        least = _MANY_IDENTIFIERS if named else MANY_VALUES
        if repeats < _EVIDENCE or len(np.unique(known)) < least:
            continue
        rows = ~np.isnan(known)
        if not named:
            rows &= ~pd.Index((units * len(y) + keys) * 2 + (y > 0)).duplicated()
        fixes = _fixes_label(known[rows], y[rows] > 0, ordered=column.kind == NUMBERS and not named)
        if fixes and column.detail != AS_ASKED:
            keeping = "--numeric" if column.kind == NUMBERS else "--categorical"
            groups = group_by(i, keys, f"since it fixes the label ({keeping} makes it a feature)")
            units = _join(units, keys)
        elif (fixes or named) and _join(groups, keys).max() < groups.max():
            notes.append(
                f"Values of {column.name!r} repeat. If such rows belong together, give it to "
                "--group."
            )

    groups, remarks = _join_equal_rows(groups, _equal_rows(columns.values(), len(y)))
    return Grouping(groups, list(columns.values()), notes + remarks)


def _fixes_label(values: Floats, positive: Array, ordered: bool) -> bool:
    """Whether rows of one value agree on the label, while `ordered` neighbours do not."""
    _, which, sizes = np.unique(values, return_inverse=True, return_counts=True)
    shares = np.bincount(which, positive, len(sizes)) / sizes
    repeated = sizes > 1
    repeats = (sizes - 1).sum()
    # A measurement's few ties, or its pile of zeros, are no groups.
    if (
        not repeats
        or (ordered and 2 * repeated.sum() < len(sizes))
        or 2 * sizes.max() > len(values)
    ):
        return False
    overall = np.average(shares[repeated], weights=sizes[repeated])
    by_chance = 2 * overall * (1 - overall) * repeats
    if by_chance < _EVIDENCE or (2 * shares * (1 - shares) * sizes).sum() > _FIXES * by_chance:
        return False
    leaning = shares > 0.5
    # A class that is all in one value, such as "no refund", is given away and not grouped.
    if min(leaning.sum(), (~leaning).sum()) < 2:
        return False
    # Along a measurement the label seldom changes. Along arbitrary numbers it does so as by chance.
    changes = np.count_nonzero(np.diff(leaning))
    return not ordered or bool(changes > max(2, leaning.var() * len(leaning)))


def _join_equal_rows(groups: Array, equal: Array) -> tuple[Array, list[str]]:
    """Joins equal rows, except those that are equal only because the columns have few values."""
    rows, notes = len(groups), []
    # Keeping a common combination of values from training would make every learner look bad.
    common = np.bincount(equal)[equal] > max(10, rows / 20)
    joined = _join(groups, _keys(np.where(common, np.nan, equal)))
    if np.bincount(joined).max() > max(10, rows / 2, np.bincount(groups).max()):
        return groups, [
            "Equal rows may be in different folds, as they would link most of the groups into one."
        ]
    if repeats := pd.Index(equal[~common]).duplicated().sum():
        notes.append(f"{repeats:,} rows repeat the features of an earlier one, and share its fold.")
    if common.any():
        notes.append(
            f"{common.sum():,} rows have features too common to be copies, and may be in any fold."
        )
    return joined, notes


def _keys(values: Floats) -> Array:
    """Numbers the values from 0. Each gap is a value of its own."""
    keys = pd.factorize(values)[0]
    gaps = keys < 0
    keys[gaps] = keys.max() + 1 + np.arange(gaps.sum())
    return keys


def _equal_rows(columns: Collection[Column], rows: int) -> Array:
    keys = np.zeros(rows, dtype=np.int64)
    for column in columns:
        if column.values is not None and keys.max() < rows - 1:
            keys = pd.factorize(
                keys * rows + pd.factorize(column.values, use_na_sentinel=False)[0]
            )[0]
    return keys


def _join(first: Array, second: Array) -> Array:
    """The finest groups that split neither those of `first` nor those of `second`."""
    rows = len(first)
    links = coo_array((np.ones(rows), (first, rows + second)), shape=(2 * rows, 2 * rows))
    return pd.factorize(connected_components(links, directed=False)[1][first])[0]
