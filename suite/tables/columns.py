"""What each column holds: numbers, categories, or nothing that a learner should see."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from suite.arrays import Floats
from suite.tables.cells import Cells, clean_numbers
from suite.tables.grid import Grid
from suite.tables.spelling import tidy

NUMBERS, CATEGORIES, LEFT_OUT = "numbers", "categories", "left out"
AS_ASKED = "as asked"
# With fewer values than this, all of them may well differ, or count up, by chance.
_MANY = 20
# These match a name in lower case, with a space between its words.
_IDENTIFIER = re.compile(
    r"(.* )?id|id .*|pid|uid|mrn|index|unnamed \d+"
    r"|(patient|subject|participant|person|customer|user|student)( ?(id|no|nr|number))?"
)
_CODE = re.compile(r"(.* )?(code|zip|zipcode|postcode)")
_DATE = re.compile(
    r"(.* )?(date|datum|fecha|dob|birthdate|birthday|datetime|timestamp)( .*)?|.*ed (at|on)"
)
# Days as a spreadsheet counts them, year-month-day in one number, and Unix time.
_DATE_RANGES = ((5_000, 60_000), (19000101, 21001231), (5e8, 4e9))
# The years 2010 to 2034, in a spreadsheet's days.
_RECENT = (40_179, 49_309)


@dataclass(frozen=True)
class Column:
    """How a column was read.

    `values` holds numbers, or the numbers of the categories; a gap is NaN.
    """

    name: str
    kind: str
    detail: str
    values: Floats | None = None


def names_identifiers(name: str) -> bool:
    """Whether a column of this name says who or what a row is about.

    >>> [names_identifiers(name) for name in ("patientID", "Subject", "paid", "patient age")]
    [True, True, False, False]
    """
    return bool(_IDENTIFIER.fullmatch(_words(name)))


def read_columns(grid: Grid, kinds: dict[int, str], decimal: str | None) -> dict[int, Column]:
    """Each column of the grid's cells, by its position.

    `kinds` and `decimal` are what the user said.
    """
    columns: dict[int, Column] = {}
    marks: set[str] = set()
    # Numbers that do not show their decimal mark wait for all the columns that do.
    waiting: dict[int, Cells] = {}
    uses = Counter(grid.names)

    def numbers(cells: Cells, asked: bool) -> Column:
        values, remarks = cells.numbers(cells.decimal_mark(decimal, marks, grid.separator), asked)
        return Column(cells.name, NUMBERS, remarks, values)

    for i, raw in grid.cells.items():
        kind = kinds.get(i)
        name = grid.names[i] if uses[grid.names[i]] == 1 else f"{grid.names[i]} (column {i + 1})"
        if kind == LEFT_OUT:
            columns[i] = Column(name, LEFT_OUT, AS_ASKED)
        elif kind != CATEGORIES and (values := clean_numbers(raw)) is not None:
            columns[i] = Column(name, NUMBERS, "", values)
            marks |= {"."} if grid.separator and (values % 1 > 0).any() else set()
        elif (cells := Cells(name, raw, grid.unit)).holds_dates and kind is None:
            columns[i] = Column(
                name, LEFT_OUT, "dates or times; turn them into numbers to use them"
            )
        elif kind == CATEGORIES or (
            kind is None and (not cells.holds_numbers or _zero_padded(cells))
        ):
            columns[i] = read_categories(cells)
        elif cells.decimal_marks:
            columns[i] = numbers(cells, kind == NUMBERS)
            marks |= cells.decimal_marks.keys()
        else:
            waiting[i] = cells
    columns |= {i: numbers(cells, i in kinds) for i, cells in waiting.items()}
    return {i: _screened(columns[i], i in kinds) for i in grid.cells}


def read_categories(cells: Cells) -> Column:
    """The cells as categories, with a remark on spellings that were merged or kept apart."""
    codes, known = pd.factorize(np.array(cells.categories, dtype=object), sort=True)
    detail = f"{len(known):,} values"
    if cells.quantities:
        detail += f", of which {len(cells.quantities):,} look like numbers"
    if len({category.casefold() for category in known}) < len(known):
        detail += ", told apart by letter case"
    first: dict[int, str] = {}
    for code, text in zip(codes, map(tidy, cells.spellings), strict=True):
        if code >= 0 and first.setdefault(code, text) != text:
            detail += f", with spellings such as {first[code][:40]!r} and {text[:40]!r} read as one"
            break
    return Column(cells.name, CATEGORIES, detail, np.where(codes < 0, np.nan, codes)[cells.codes])


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def _zero_padded(cells: Cells) -> bool:
    """Whether these are codes of one length, such as 01234 and 94110."""
    digits = [cells.words[i] for i in cells.quantities]
    alike = all(word.isdecimal() and len(word) == len(digits[0]) > 2 for word in digits)
    return alike and any(word[0] == "0" for word in digits)


def _screened(column: Column, asked: bool) -> Column:
    """Leaves out a column that cannot help, or would mislead, and counts the gaps of any other."""
    if column.values is None:
        return column
    name, kind, detail = column.name, column.kind, column.detail
    known = column.values[~np.isnan(column.values)]
    distinct = np.unique(known)
    gaps = len(column.values) - len(known)
    if len(distinct) + (gaps > 0) < 2:
        return Column(name, LEFT_OUT, "constant" if len(known) else "empty")
    seldom_repeat = not asked and len(distinct) > max(_MANY, len(known) / 2)
    if kind == CATEGORIES and seldom_repeat:
        return Column(name, LEFT_OUT, f"identifiers or free text, {detail}; --categorical keeps it")
    if kind == NUMBERS and not asked and len(distinct) > 2:
        whole = (distinct == distinct.round()).all()
        is_code = whole and (names_identifiers(name) or _CODE.fullmatch(_words(name)))
        # In a table sorted by label, a row's number gives its label away.
        counts_rows = whole and len(distinct) == len(known) == distinct[-1] - distinct[0] + 1
        if seldom_repeat and (is_code or counts_rows):
            return Column(name, LEFT_OUT, "identifiers or row numbers; --numeric keeps it")
        if is_code:
            kind, detail = (
                CATEGORIES,
                f"{len(distinct):,} codes, by its name; --numeric makes them numbers",
            )
        elif _are_dates(name, distinct, whole):
            return Column(name, LEFT_OUT, "dates saved as numbers, it seems; --numeric keeps it")
    detail = ", ".join(filter(None, [detail, f"{gaps:,} missing" if gaps else ""]))
    return Column(name, kind, detail, column.values)


def _are_dates(name: str, distinct: Floats, whole: bool) -> bool:
    ranges = (
        _DATE_RANGES
        if _DATE.fullmatch(_words(name))
        else [_RECENT]
        if whole and len(distinct) > _MANY
        else []
    )
    return any(low <= distinct[0] and distinct[-1] <= high for low, high in ranges)
