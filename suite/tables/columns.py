"""What each column holds: classes, numbers, categories, or nothing that a learner can use."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from suite.arrays import Array, Floats, Signs
from suite.errors import InputError
from suite.tables.cells import (
    NUMBER_GAPS,
    Cells,
    as_text,
    bare_numbers,
    categories,
    meaning,
    quantity,
    some,
    word,
    written_numbers,
)

NUMBERS, CATEGORIES, LEFT_OUT = "numbers", "categories", "left out"
# With fewer values than this, all of them may well differ by chance.
MANY = 20
_LARGEST = 1e100
# These match a name in lower case, with a space between its words.
IDENTIFIER = (
    r"(.* )?id|id (no|nr|number)|pid|uid|mrn"
    r"|(patient|subject|participant|person|customer|user|student)( ?(id|no|nr|number))?"
)
_ROW_NUMBER = r"index|row( no| number)?|no|nr|(unnamed|level) \d+"
_DATE = re.compile(
    r"^\d{1,4}[-/.] ?\d\d?[-/.] ?(?:\d\d?|\d{4})\b|\d:\d\d|^\d{4}-\d\d$|^(?:\w+,? )?(?:\d\d?[ -])?"
    r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[ ,-]+\d"
)

# A spreadsheet or a data frame turns one of these into another, above all in a column with gaps.
_SYNONYMS = dict.fromkeys([1, "true", "yes", "t", "y"], True)
_SYNONYMS |= dict.fromkeys([0, "false", "no", "f", "n"], False)


@dataclass(eq=False)
class Column:
    """How a column's `cells` were read.

    `values` holds numbers, or the numbers of the categories; a gap is NaN. `levels` has them in
    order, with the gap last, and `which` each row's place among those. `guesses` are what was
    assumed or suspected of it. A column that is `hidden` reaches no learner, not even a user's.
    """

    cells: Cells
    kind: str
    values: Floats
    levels: Floats
    which: Array
    detail: str = ""
    guesses: list[str] = field(default_factory=list)
    asked: bool = False
    hidden: bool = False

    def __post_init__(self) -> None:
        self.name, self.is_numeric = str(self.cells.name), self.kind == NUMBERS
        self.distinct = self.levels[:-1] if np.isnan(self.levels[-1]) else self.levels
        self.counts = np.bincount(self.which)
        self.gaps = sum(self.counts[len(self.distinct) :])
        self._words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", self.name).strip().lower()

    @cached_property
    def is_whole(self) -> bool:
        """Whether it holds only whole numbers."""
        return self.is_numeric and bool((self.distinct == self.distinct.round()).all())

    def is_named(self, pattern: str) -> bool:
        """Whether the words of its name, as in "patientID", fit this pattern."""
        return bool(re.fullmatch(pattern, self._words))

    def leave_out(self, reason: str, is_guess: bool = True, hidden: bool = False) -> None:
        """Make it no feature. A guess comes with the option that overrules it."""
        keeping = "--numeric" if self.is_numeric else "--categorical"
        self.kind, self.detail, self.hidden = LEFT_OUT, reason, hidden or self.hidden
        self.guesses = [f"left out ({reason}); {keeping} makes it a feature"] if is_guess else []


def read_column(cells: Cells, kind: str | None, mark: str, names_rows: bool) -> Column:
    """The column as the `kind` that the user asked for, or else as what it holds."""
    is_category = isinstance(cells.stored, pd.Series) and cells.stored.dtype == "category"
    holds = kind or (CATEGORIES if is_category else None)
    bare = bare_numbers(cells.stored, mark) if holds in (None, NUMBERS) else None
    holds = NUMBERS if bare is not None else holds or _holds(cells)
    column = _numbers(cells, bare, mark, kind) if holds == NUMBERS else _categories(cells, kind)
    column.asked, count, rows = kind is not None, len(column.distinct), len(cells.lines)
    if column.gaps:
        column.detail += f"{', ' if column.detail else ''}{column.gaps:,} missing"
    seldom_repeat = kind is None and count > max(MANY, (rows - column.gaps) / 2)
    # Numbers are left out only where the table itself says that they are names.
    counts_rows = count == rows and column.is_named(_ROW_NUMBER) and column.is_whole
    if kind == LEFT_OUT:
        column.leave_out("as asked", is_guess=False, hidden=True)
    elif len(column.levels) < 2:
        column.leave_out("constant" if count else "empty", is_guess=False)
    elif kind is None and (names_rows or counts_rows):
        column.leave_out("row numbers or names", hidden=True)
    elif holds == LEFT_OUT:
        column.leave_out("dates or times")
    elif seldom_repeat and holds == CATEGORIES:
        column.leave_out("identifiers or free text")
    elif seldom_repeat and column.is_named(IDENTIFIER) and column.is_whole:
        column.leave_out("identifiers, by its name", hidden=True)
    return column


def _holds(cells: Cells) -> str:
    """What most cells or most spellings of a sample are. Dates are to be left out."""
    if not re.search("[^ -/:-~]", "".join(cells.spelt[1])):  # No digit of any script.
        return CATEGORIES
    filled = as_text(cells.stored).drop_null()
    sample = map(word, filled[:: len(filled) // 1000 + 1].to_pylist())
    texts = Counter(text for text in sample if text not in NUMBER_GAPS)
    for kind, fits in ((LEFT_OUT, _DATE.search), (NUMBERS, quantity)):
        counts = [count for text, count in texts.items() if fits(text)]
        if counts and (2 * sum(counts) >= texts.total() or 2 * len(counts) > len(texts)):
            return kind
    return CATEGORIES


def _numbers(cells: Cells, bare: Floats | None, mark: str, kind: str | None) -> Column:
    values, unit = written_numbers(cells, mark) if bare is None else (bare, "…")
    if len(unread := np.flatnonzero(~(np.abs(values) <= _LARGEST))):
        # numpy sorts several times more slowly if it meets a NaN.
        values = np.where(np.abs(values) <= _LARGEST, values, np.inf)
        rest = Cells(cells.name, cells.stored.take(unread), cells.lines[unread])
        if kind is None and (strays := rest.each(lambda one: word(one) not in NUMBER_GAPS)).any():
            raise InputError(
                f"column {cells.name!r} holds numbers with the decimal mark {mark or '.'!r}, but "
                f"{rest.quote(strays)}; mend it, or give that column to --numeric (such cells "
                "become gaps), --categorical or --drop, or give --decimal"
            )
    levels, which = np.unique(values, return_inverse=True)
    if len(unread):
        values[unread] = levels[-1] = np.nan
    detail = "" if unit == "…" else f"written as {unit}"
    return Column(cells, NUMBERS, values, levels, which, detail)


def _categories(cells: Cells, kind: str | None) -> Column:
    texts, guesses = categories(cells.spelt[1], short_codes_keep_case=kind == CATEGORIES)
    known = {text: i for i, text in enumerate(sorted(dict.fromkeys(filter(None, texts))))}
    which = np.array([known.get(text, len(known)) for text in texts]).take(cells.spelt[0])
    levels = np.arange(len(known) + ("" in texts), dtype=float)
    levels[len(known) :] = np.nan
    return Column(
        cells, CATEGORIES, levels[which], levels, which, f"{len(known):,} values", guesses
    )


class Labels:
    """The two classes of a column, or the class `positive` against the rest.

    `y` has each row's sign, which is 0 if it has no label. `classes` names the signs -1 and +1,
    and `values` has them as a program that read the table would.
    """

    def __init__(self, cells: Cells, positive: str | None, keep_case: bool) -> None:
        codes, spellings = cells.spelt
        texts, guesses = categories(spellings, keep_case)
        asked = [word(positive or "", keep_case=case) for case in (True, False)]
        self.names: dict[Any, str] = {}
        meant, unread = [], []
        for text, spelling in zip(texts, spellings, strict=True):
            # A word for a gap is a class if it is asked for.
            unread.append(not text and word(spelling) not in ("", asked[1]))
            meant.append("" if unread[-1] else meaning(text or word(spelling)))
            self.names.setdefault(meant[-1], spelling.strip())
        self.names.pop("", None)
        if any(unread):
            first = cells.quote(np.take(unread, codes))
            guesses.append(f"{first}, read as a gap; --positive makes it a class")
        order = sorted(self.names, key=lambda one: (isinstance(one, str), one))
        said = "; ".join([f"the label {cells.name!r} has {some(self.names.values())}", *guesses])
        if len(order) < 2:
            lack = f"only one class: {said}" if order else f"no values in {cells.name!r}"
            raise InputError(f"compare needs two classes, and finds {lack}")
        if positive is None and len(order) > 2:
            found = np.array(meant, object)[codes]
            third = Counter(found[found != ""]).most_common(3)[2][0]
            raise InputError(
                f"the label {cells.name!r} has {len(order):,} classes, and compare needs two: "
                f"beside the two largest, {cells.quote(found == third)}; give --positive CLASS "
                "to set one against the rest, or another --label"
            )
        wanted = order[1:] if positive is None else map(meaning, asked)
        if (chosen := next((one for one in wanted if one in self.names), None)) is None:
            raise InputError(f"there is no class {positive!r} for --positive: {said}")
        self.chosen, self.against_the_rest = chosen, positive is not None
        self.signs = {one: 1 if one == chosen else -1 for one in order}
        self.y: Signs = np.array([self.signs.get(one, 0) for one in meant], np.int8).take(codes)
        other = next(one for one in order if one != chosen)
        name = self.names[chosen]
        rest = self.names[other] if len(order) == 2 else f"not {name}"
        self.classes = rest[:40], name[:40]
        self.values: tuple[Any, Any] = rest, name
        if {other, chosen} == {"false", "true"}:
            self.values = other == "true", chosen == "true"
        elif all(not isinstance(one, str) and one % 1 == 0 for one in order):
            self.values = int(other if len(order) == 2 else chosen == 0), int(chosen)
        self.assumptions = [f"In the label, {guess}." for guess in guesses]
        self.notes = []
        if "" in meant:
            unlabelled = f"{cells.lines.name} {some(cells.lines[self.y == 0])}"
            self.notes.append(f"Left out for want of a label: {unlabelled}.")

    def read_gold(self, cells: Cells) -> Signs:
        """For each row, the trusted class as -1 or +1, or 0 if there is none."""
        signs = self.signs
        if len(signs) == 2 and set(map(_SYNONYMS.get, signs)) == {False, True}:
            signs = {w: 1 if yes == _SYNONYMS[self.chosen] else -1 for w, yes in _SYNONYMS.items()}
        gold = cells.each(
            lambda one: signs.get(meaning(word(one, True))) or signs.get(meaning(word(one)), 0)
        )
        strangers = (gold == 0) & cells.each(lambda one: word(one) not in NUMBER_GAPS)
        if strangers.any() and not (self.against_the_rest and gold.any()):
            raise InputError(
                f"in the gold column {cells.name!r}, {cells.quote(strangers)}, which is none of "
                f"the label's classes ({some(self.names.values())}); spell it as the label does, "
                "leave the cell empty, or give --positive CLASS to set one against the rest"
            )
        if strangers.any():
            gold[strangers] = -1
            self.assumptions.append(
                f"Gold classes that the label lacks count as not {self.classes[1]!r}: "
                f"{some(cells.series[strangers].unique())}."
            )
        for sign, name in zip((-1, 1), self.classes, strict=True):
            if not (gold == sign).any():
                raise InputError(
                    f"the gold column {cells.name!r} has no row of the class {name!r}; give gold "
                    "labels to a random sample of the rows"
                )
        self.notes.append(
            f"Errors are counted against the gold column {cells.name!r}, which covers "
            f"{np.count_nonzero(gold):,} of the {len(gold):,} rows. No learner sees it."
        )
        return gold.astype(np.int8)
