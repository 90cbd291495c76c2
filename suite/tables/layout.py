"""Where the table is among the rows of a file: its title, its header and its totals.

DuckDB and pandas take a title that a spreadsheet has padded for the header, and `csv.Sniffer`
misses the header over decimal commas or a currency. None of them can use the name of the label.
"""

import re
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from suite.errors import InputError
from suite.tables.grid import NO_HEADER, Grid, describe_lines
from suite.tables.spelling import MISSING, MISSING_NUMBER, is_date, plain, quantity

TOP_LINES = 200
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?|average:?|mean:?")

# A row's number in the file, and its fields.
Line = tuple[int, list[str]]


def find_table(
    lines: list[Line], label: str, header: bool | None, separator: str, note: str
) -> Grid:
    """The grid among these lines. `note` gives their source; a sheet has no `separator`."""
    unit, notes = "line" if separator else "row", [note]
    usual = Counter(len(fields) for _, fields in lines).most_common(1)[0][0] if lines else 0
    if usual < 2:
        raise InputError(
            "the file holds no table of two columns or more; if it does, give its --separator"
        )
    top = naming(lines, label)
    if top is None:
        # A spreadsheet pads its title with empty fields.
        top = next(
            (
                i
                for i, (_, fields) in enumerate(lines)
                if len(fields) >= usual and _filled(fields) > 1
            ),
            0,
        )
    if top:
        notes.append(
            "Skipped above the table: "
            f"{describe_lines([number for number, _ in lines[:top]], unit)}."
        )
    lines = lines[top:]
    # A separator at the end of each line makes no column.
    width = min(usual, max(_reach(fields) for _, fields in lines))
    for number, fields in lines:
        if len(fields) < width or _filled(fields[width:]):
            raise InputError(
                f"line {number} has {len(fields)} fields where most have {width}: "
                f"{separator.join(fields)[:40]!r}; mend or delete it, and put any value that "
                f"holds {separator!r} in quotes"
            )
    cells = pd.DataFrame(
        [fields[:width] for _, fields in lines], [number for number, _ in lines], dtype=object
    )
    if header if header is not None else _starts_with_header(cells, label):
        names = [
            " ".join(name.split()) or f"column {i + 1}" for i, name in enumerate(cells.iloc[0])
        ]
        repeated = (cells == cells.iloc[0]).all(axis="columns")
        notes.append(f"The header is {describe_lines(cells.index[repeated], unit)}.")
        cells = cells[~repeated]
    else:
        names = [f"column {i + 1}" for i in range(width)]
        notes.append(NO_HEADER)
    if len(cells) and _ends_with_totals(cells):
        notes.append(f"Skipped as totals: {unit} {cells.index[-1]}.")
        cells = cells.iloc[:-1]
    return Grid(names, cells, unit, separator, notes)


def naming(lines: Sequence[Line], label: str) -> int | None:
    """Which of the first lines is the header that names the label, if any."""
    top = [] if label.isdecimal() else [fields for _, fields in lines[:TOP_LINES]]
    # Above the header, a remark such as "Outcome:,sick" names it too, but fills few fields.
    least = max(1, max(map(_filled, top), default=0) / 2)
    named = (i for i, fields in enumerate(top) if plain(label) in map(plain, fields))
    return next((i for i in named if _filled(top[i]) > least), None)


def _filled(fields: Sequence[str]) -> int:
    return sum(bool(text.strip()) for text in fields)


def _reach(fields: Sequence[str]) -> int:
    return next(i for i in range(len(fields), 0, -1) if fields[i - 1].strip())


def _is_value(word: str) -> bool:
    return bool(quantity(word)) or is_date(word)


def _starts_with_header(cells: pd.DataFrame, label: str) -> bool:
    first = [plain(text) for text in cells.iloc[0]]
    if len(first) > 2 and first in (
        [str(i + start) for i in range(len(first))] for start in (0, 1)
    ):
        return True
    below = cells.iloc[1:21].to_numpy().T
    numeric = [
        i
        for i, texts in enumerate(below)
        if 2 * sum(_is_value(plain(text)) for text in texts) > len(texts)
    ]
    if any(first[i] not in MISSING_NUMBER and not _is_value(first[i]) for i in numeric):
        return True
    column = (
        int(label) - 1
        if label.isdecimal()
        else first.index(plain(label))
        if plain(label) in first
        else -1
    )
    if not 0 <= column < len(first):
        return not numeric
    # A header's word for the label is not one of the classes.
    word = first[column]
    return not (
        word in MISSING or _is_value(word) or word in map(plain, cells[column].iloc[1:].unique())
    )


def _ends_with_totals(cells: pd.DataFrame) -> bool:
    """Whether the last row opens with a word such as "Total", which no other row has there."""
    column, text = next((i, text) for i, text in enumerate(cells.iloc[-1]) if text.strip())
    return bool(_TOTAL.fullmatch(plain(text))) and (cells[column] == text).sum() == 1
