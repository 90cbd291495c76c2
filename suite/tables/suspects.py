"""What may mislead: leaks, codes for gaps, numbers that are no amounts, and related rows.

Related rows must share a fold, so that no learner gains by recognising a row's relatives.
"""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from suite.arrays import Array, Signs
from suite.errors import InputError
from suite.tables.cells import some
from suite.tables.columns import IDENTIFIER, LEFT_OUT, MANY, NUMBERS, Column

# A column with fewer values is an ordinary category. One named as an identifier needs fewer.
_MANY_VALUES, _MANY_IDENTIFIERS = 15, 6
# A column fixes the label if rows of one value differ in it at most this often, relative to chance.
_FIXES = 0.2
# Chance must have been due to give this many differences, or their absence shows nothing.
_EVIDENCE = 10
# The shares of the two classes that a rule on one column may get wrong: about none, and few.
_ERRORS = (0.02, 0.1)
# With fewer labels in a class, one of many columns could part the classes by chance.
_FEWEST_GOLD_ROWS = 20
_NINES = re.compile(r"-?(9+[78]?|888+|777+)(\.9+)?")
_NO_AMOUNTS = r"(.* )?(code|zip|zipcode|postcode|id|date|dob|timestamp)|date .*|.*ed (at|on)"
# The years 2010 to 2034, as a spreadsheet counts days.
_DAYS = (40_179, 49_309)


def examine(columns: dict[int, Column], grouping: list[int], y: Signs) -> tuple[Array, list[str]]:
    """The groups, and the sentences that tell every guess about the columns."""
    features = [one for one in columns.values() if one.kind != LEFT_OUT]
    for column in features:
        if column.is_numeric:
            _doubt_gap_codes(column)
            _doubt_amounts(column, y)
    groups, said = _join_copies(_asked_groups([columns[i] for i in grouping], len(y)), features, y)
    groups = _join_relatives(groups, [columns[i] for i in columns if i not in grouping], y)
    alike: dict[str, list[str]] = {}
    for column in columns.values():
        for guess in column.guesses:
            alike.setdefault(guess, []).append(column.name)
    for guess, names in alike.items():
        said.append(f"{'Column' if len(names) == 1 else 'Columns'} {some(names)}: {guess}.")
    return groups, said


def leaks(
    columns: Iterable[Column], y: Signs, gold: Signs | None, groups: Array
) -> tuple[str, ...]:
    """The features of which a set of values, or a range of numbers, is about one whole class."""
    features, found = [one for one in columns if one.kind != LEFT_OUT], set()
    for truth in [y] if gold is None else [y, gold]:
        sizes = np.array([np.count_nonzero(truth < 0), np.count_nonzero(truth > 0)])
        if truth is y or sizes.min() >= _FEWEST_GOLD_ROWS:
            # Each class weighs 1 in all, so that a rare one counts as much.
            weights = np.array([0, 1 / sizes[1], -1 / sizes[0]]).take(truth)
            found |= {one for one in features if _gives_away(one, weights, sizes, groups)}
    return tuple(one.name for one in features if one in found)


def _gives_away(column: Column, weights: Array, sizes: Array, groups: Array) -> bool:
    which, many = column.which, len(column.levels) >= _MANY_VALUES
    is_range, lean = many and column.kind == NUMBERS, np.bincount(which, weights)
    running = lean.cumsum() if is_range else lean.clip(0).cumsum()
    # The best range lies between the extremes of the running sum, as in Kuiper's test.
    low, high = running.argmin(), running.argmax()
    # No rule gets more than this: its share of one class, less its share of the other.
    if running[high] - (running[low] if is_range else 0) < 0.99 - sum(_ERRORS):
        return False
    if many and not is_range:
        # A category that only one group has teaches nothing about another, so those count as one.
        pairs = pd.unique((which * len(which) + groups)[weights != 0])
        spread = np.bincount(pairs // len(which), minlength=len(lean))
        which = np.where(spread[which] > 1, which + 1, 0)
        lean = np.bincount(which, weights)
    guess = (which > low) ^ (which > high) ^ (low > high) if is_range else lean[which] > 0
    wrong = np.array([np.sum(guess & (weights < 0)), np.sum(~guess & (weights > 0))])
    return bool(wrong.sum() < sizes.min() and (np.sort(wrong / sizes) <= _ERRORS).all())


def _doubt_gap_codes(column: Column) -> None:
    """Name a value such as -9999 or -1 that stands apart at one end of a column's numbers."""
    distinct, counts, places = column.distinct, column.counts, range(len(column.distinct))
    ends = sorted({*places[:2], *places[-2:]})
    nines = {i for i in ends if _NINES.fullmatch(f"{distinct[i]:.12g}")}
    for i in ends:
        # Two codes, such as 998 and 999, would hide one another.
        value, count = distinct[i], len(distinct) - len({i, *nines})
        if count < 2 or (counts[i] < 3 and i not in nines):
            continue
        others = [j for j in (*places[:3], *places[-3:]) if j != i and j not in nines]
        least, most = distinct[min(others)], distinct[max(others)]
        spread, apart = most - least, max(least - value, value - most)
        if i in nines:
            suspect = apart > max(2, spread / 10 if counts[i] >= 3 else spread)
        else:
            below_amounts = count > MANY and value <= 0 <= least and value % 1 == 0
            stands_out = below_amounts and (value < 0 or apart > spread / 5)
            suspect = stands_out or apart > 10 * spread
        if suspect:
            column.guesses.append(
                f"{value:.12g} is read as a number, though it lies apart from the rest; if it "
                f"marks a gap, give --missing={value:.12g} or --missing COLUMN={value:.12g}"
            )


def _doubt_amounts(column: Column, y: Signs) -> None:
    """Name whole numbers that may be no amounts. If that decides the answer, the user must say."""
    distinct, rows = column.distinct, len(y)
    if column.asked or len(distinct) <= 2 or not column.is_whole:
        return
    in_order = len(distinct) == rows and abs(np.sign(np.diff(column.values)).sum()) == rows - 1
    counts_rows = len(distinct) == rows > MANY and (in_order or np.ptp(distinct) < 2 * rows)
    # Wald and Wolfowitz's test for too few runs of one label.
    runs = 2 * np.mean(y > 0) * np.mean(y < 0) * (rows - 3 * rows**0.5) if counts_rows else 0
    if counts_rows and np.count_nonzero(np.diff(y[column.values.argsort()])) < runs:
        raise InputError(
            f"column {column.name!r} looks like row numbers, and the label runs in step with it; "
            "give it to --drop, or to --numeric if it is a feature"
        )
    may_be_days = _DAYS[0] <= distinct[0] < distinct[-1] <= _DAYS[1]
    if counts_rows or may_be_days or column.is_named(_NO_AMOUNTS):
        column.guesses.append(
            "read as amounts, but may be row numbers, codes or dates; see --drop and --categorical"
        )


def _asked_groups(columns: Sequence[Column], rows: int) -> Array:
    """Each row's group, from 0, by the columns given to --group."""
    groups = np.arange(rows)
    for column in columns:
        keys, gaps = _keys(column), column.gaps
        if len(column.distinct) < 2:
            raise InputError(
                f"column {column.name!r} cannot be a --group: it has fewer than two values"
            )
        if gaps and keys.max() + 1 == rows:
            raise InputError(
                f"the --group column {column.name!r} has {gaps:,} empty cells and repeats no "
                "value; if an empty cell stands for the value above it, fill them in"
            )
        if gaps:
            column.guesses.append(f"each of its {gaps:,} empty cells is a group by itself")
        column.detail, groups = f"{keys.max() + 1:,} groups, as asked", _join(groups, keys)
    return groups


def _join_copies(groups: Array, features: Sequence[Column], y: Signs) -> tuple[Array, list[str]]:
    """The groups with copies of a row joined, and the sentences that say so."""
    rows = len(y)
    equal, span = np.zeros(rows, dtype=np.int64), 1
    for column in features:
        equal, span = equal * len(column.levels) + column.which, span * len(column.levels)
        if span * rows >= 2**63 or column is features[-1]:
            equal = pd.factorize(equal, size_hint=min(span, rows))[0]
            if (span := int(equal.max()) + 1) == rows:
                return groups, []
    sizes, example = np.bincount(equal), np.empty(span, dtype=int)
    example[equal] = np.arange(rows)
    if not (copied := sizes <= max(10, rows / 20)).all():
        # Columns of few values make rows equal by chance. To keep such a common combination from
        # training would make every learner look bad.
        by_chance = np.full(span, float(rows))
        for column in features:
            which = column.which[example]
            by_chance *= np.bincount(which)[which] / span
        copied |= (np.abs(np.bincount(equal, y)) >= 0.8 * sizes) & (sizes > 5 * by_chance)
    joined = _join(groups, np.where(copied[equal], example[equal], np.arange(rows)))
    if np.bincount(joined).max() > max(10, rows / 2, np.bincount(groups).max()):
        return groups, [
            "Rows with equal features may be in different folds, since together they would link "
            "most of the table. If they are copies, delete them: the errors are too low."
        ]
    said = []
    if repeats := (sizes[copied] - 1).sum():
        said.append(f"Rows that repeat the features of an earlier one share its fold: {repeats:,}.")
    if features and not copied.all():
        said.append(
            f"{sizes[~copied].sum():,} rows have features too common to be taken for copies, and "
            "may be in any fold. If they belong together, give --group."
        )
    return joined, said


def _join_relatives(groups: Array, columns: Sequence[Column], y: Signs) -> Array:
    """The groups, joined by each column whose equal values have equal labels."""
    # Identifiers go first, so that a patient's height is judged once for each patient.
    order = sorted(columns, key=lambda one: (not one.is_named(IDENTIFIER), one.kind == NUMBERS))
    for column in order:
        named, count = column.is_named(IDENTIFIER), len(column.distinct)
        rows = len(y) - column.gaps
        if count < (_MANY_IDENTIFIERS if named else _MANY_VALUES) or rows - count < _EVIDENCE:
            continue
        which, is_amount, weights = column.which, column.kind == NUMBERS and not named, y > 0
        sizes = column.counts
        if not named and groups.max() + 1 < len(y):
            # The rows of a group that agree in value and label count once.
            shared = np.flatnonzero(np.bincount(groups)[groups] > 1)
            keys = (groups[shared] * len(y) + which[shared]) * 2 + weights[shared]
            again = shared[pd.Index(keys).duplicated()]
            sizes, weights[again] = sizes - np.bincount(which[again], minlength=len(sizes)), False
        positives = np.bincount(which, weights)
        fixes, is_smooth = _fixes_label(sizes[:count], positives[:count], is_amount)
        if fixes and not is_smooth and not column.asked:
            groups, said = _join(groups, _keys(column)), f"{count:,} groups, which fix the label"
            if is_amount:
                column.guesses.append(
                    f"its values make {said} and each stay in one fold. It stays a feature; "
                    "--group makes it only a group, and --numeric only a feature"
                )
            else:
                column.leave_out(f"{said} and each stay in one fold", hidden=column.is_numeric)
        elif (named or (fixes and (column.is_whole or not is_smooth))) and (
            _join(groups, _keys(column)).max() < groups.max()
        ):
            column.guesses.append("its values repeat; if such rows belong together, give --group")
    return groups


def _fixes_label(sizes: Array, positives: Array, ordered: bool) -> tuple[bool, bool]:
    """Whether rows of one value agree on the label, and if `ordered` neighbours do so as well."""
    repeated, rows = sizes > 1, sizes.sum()
    repeats = rows - len(sizes)
    # A measurement's few ties, or its pile of zeros, are no groups.
    if not repeats or (ordered and 2 * repeated.sum() < len(sizes)) or 2 * sizes.max() > rows:
        return False, False
    shares, overall = positives / sizes, positives @ repeated / (repeats + repeated.sum())
    by_chance, leaning = 2 * overall * (1 - overall) * repeats, shares > 0.5
    differences = (2 * shares * (1 - shares) * sizes).sum()
    if by_chance < _EVIDENCE or differences > _FIXES * by_chance:
        return False, False
    # A class that is all in one value, such as "no refund", is given away and not grouped.
    spread = min(leaning.sum(), (~leaning).sum()) >= 2
    changes = np.count_nonzero(np.diff(leaning))
    is_smooth = changes <= 4 or differences > 0.5 * changes / len(leaning) * repeats
    return bool(spread), ordered and bool(is_smooth)


def _keys(column: Column) -> Array:
    """Numbers the values from 0. Each gap is a value of its own."""
    gaps = np.isnan(column.values)
    return column.which + np.where(gaps, gaps.cumsum() - 1, 0)


def _join(first: Array, second: Array) -> Array:
    """The finest groups that split neither those of `first` nor those of `second`."""
    if first.max() + 1 == (rows := len(first)):
        return pd.factorize(second)[0]
    links = coo_array((np.ones(rows), (first, rows + second)), shape=(2 * rows, 2 * rows))
    return pd.factorize(connected_components(links, directed=False)[1][first])[0]
