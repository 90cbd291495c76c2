"""Named columns of cells, found among a file's rows: under its title, and above its totals.

DuckDB and pandas take a title that a spreadsheet has padded for the header, and `csv.Sniffer`
misses the header over decimal commas or a currency. None of them can use the name of the label.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy import sparse

from suite.arrays import Array
from suite.errors import InputError, TooLargeError
from suite.tables.cells import NUMBER_GAPS, Cells, Stored, as_text, quantity, some, word

MAX_ROWS, MAX_CELLS = 200_000, 5_000_000
TOP_ROWS = 50
_TOTAL = r"(?:grand |sub)?totals?:?|sum:?|average:?|mean:?"


@dataclass
class Sheet:
    """Its `columns` count from 0. `lines` has the rows' numbers, and is named "line" or "row"."""

    columns: list[Stored]
    lines: pd.Index
    names: list[Any] = field(default_factory=list)
    # The columns that name the rows, as a data frame's index does.
    row_names: Sequence[int] = ()
    # The column of classes, in a format that has a place for it.
    label: int | None = None
    header_line: int | None = None
    notes: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)

    def __getitem__(self, rows: slice | Array) -> "Sheet":
        kept = [one[rows] if isinstance(rows, slice) else one.take(rows) for one in self.columns]
        return replace(self, columns=kept, lines=self.lines[rows])

    def cells(self) -> list[Cells]:
        """Each column, under a name that no other has."""
        uses = Counter(self.names)
        return [
            Cells(f"{name} (column {i + 1})" if uses[name] > 1 else name, stored, self.lines)
            for i, (name, stored) in enumerate(zip(self.names, self.columns, strict=True))
        ]

    def position(self, column: Any, role: str = "") -> int:
        """That of a named column. An array of values becomes the last column, named `role`."""
        if np.isscalar(column):
            return position_of(column, self.names, "column")
        if sparse.issparse(column) or np.shape(column) not in ((n := len(self.lines),), (n, 1)):
            raise InputError(
                f"{role} must name a column, or be a dense array with a value for each of the "
                f"{len(self.lines):,} rows; its shape is {np.shape(column)}"
            )
        self.columns.append(pd.DataFrame(column).iloc[:, 0].reset_index(drop=True))
        self.names.append(role)
        return len(self.names) - 1


def position_of(asked: object, names: Sequence[Any], what: str) -> int:
    """Of the column or sheet with this name, or else with this number, counted from 1."""
    wanted, *plain = (word(str(name)) for name in (asked, *names))
    matches = [i + 1 for i, name in enumerate(plain) if name == wanted]
    if len(matches) > 1:
        raise InputError(f"{what}s {some(matches)} are each named {asked!r}; give its number")
    if matches or (wanted.isdecimal() and 1 <= int(wanted) <= len(names)):
        return (matches[0] if matches else int(wanted)) - 1
    raise InputError(
        f"there is no {what} {asked!r}; give a number from 1 to {len(names)}, or one of "
        f"{some(names)}"
    )


def require_size(rows: int, columns: int) -> None:
    """Refuses a table that is past the limits."""
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise TooLargeError(
            f"with {rows:,} rows of {columns:,} columns the table is past the limit of "
            f"{MAX_ROWS:,} rows or {MAX_CELLS:,} cells; give a sample, or fewer columns"
        )


def from_frame(frame: pd.DataFrame) -> Sheet:
    """The columns of a data frame, and then its index, unless that only tells the rows apart."""
    require_size(*frame.shape)
    rows = pd.RangeIndex(1, len(frame) + 1, name="row")
    grid = Sheet([column for _, column in frame.set_axis(rows).items()], rows, list(frame))
    for level, name in enumerate(frame.index.names):
        values = frame.index.get_level_values(level)
        if name not in grid.names if name is not None else not values.is_unique:
            grid.row_names = [*grid.row_names, grid.position(values, name or "index")]
    return grid


def from_array(array: Any) -> Sheet:
    """The columns of an array, a list of rows or a sparse matrix, which is made dense."""
    if sparse.issparse(array):
        require_size(array.shape[0], array.shape[-1])
        array = array.toarray()
    try:
        frame = pd.DataFrame(array).infer_objects()
    except (TypeError, ValueError) as error:
        raise InputError(
            "a table is a file's path, a data frame, a sparse matrix or an array of two "
            f"dimensions; this {type(array).__name__} is none of them"
        ) from error
    if isinstance(frame.columns, pd.RangeIndex):
        frame.columns = [f"column {i + 1}" for i in frame.columns]
    return from_frame(frame)


def top_words(grid: Sheet, rows: int = TOP_ROWS) -> list[list[str]]:
    """The first rows as plain words. One that fills few fields, as a title does, is left blank."""
    columns = (as_text(column[:rows]).to_pylist() for column in grid.columns)
    top = [[word(cell or "") for cell in row] for row in zip(*columns, strict=True)]
    filled = [len(row) - row.count("") for row in top]
    most = max([2, *filled])
    return [row if 2 * n > most else [""] * len(row) for row, n in zip(top, filled, strict=True)]


def naming(top: list[list[str]], label: str) -> list[int]:
    """Which of the first rows hold the label's name."""
    return [i for i, row in enumerate(top) if label.strip("0123456789") and word(label) in row]


def find_table(grid: Sheet, label: str, header: bool | None) -> Sheet:
    """The table among these cells."""
    blank = np.arange(len(grid.lines))
    for i, column in enumerate(grid.columns):
        spaces = pc.utf8_is_space(as_text(column.take(blank) if i else column))
        if not len(blank := blank[np.asarray(spaces.fill_null(True))]):
            break
    grid = grid[np.delete(np.arange(len(grid.lines)), blank)] if len(blank) else grid
    top, unit = top_words(grid, 1), grid.lines.name
    # No later row can outdo a first that names the label and fills most of the fields.
    if not naming(top, label) or 2 * top[0].count("") >= len(top[0]):
        top = top_words(grid)
    if named := naming(top, label):
        start, header = named[0], header is not False
    else:
        start = next((i for i, row in enumerate(top) if any(row)), 0)
        header = len(top) > 0 and (_is_header(top[start:], label) if header is None else header)
    notes = [f"Skipped above the table: {unit} {some(grid.lines[:start])}."] if start else []
    line = grid.lines[start] if header else None
    notes.append(f"The header is {unit} {line}." if header else "There is no header; see --header.")
    written = [" ".join(cell.split()) if header else "" for cell in _row(grid, start)]
    grid = grid[start + header :]
    # A separator at the end of each line makes no column.
    while len(written) > 1 and not written[-1] and not as_text(grid.columns[-1]).drop_null():
        del grid.columns[-1], written[-1]
    if len(grid.lines) and _ends_in_totals(grid):
        notes.append(f"Skipped as totals: {unit} {grid.lines[-1]}.")
        grid = grid[:-1]
    names = [name or f"column {i + 1}" for i, name in enumerate(written)]
    # pandas and R write a frame's index first, under no name.
    row_names = [0] if header and not written[0] and may_name_rows(grid.columns[0]) else []
    return Sheet(grid.columns, grid.lines, names, row_names, header_line=line, notes=notes)


def may_name_rows(column: Stored) -> bool:
    """Any values but fractions may."""
    top = [word(text or "") for text in as_text(column[:TOP_ROWS]).to_pylist()]
    return 2 * sum(bool(re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", one)) for one in top) <= len(top)


def _row(grid: Sheet, row: int) -> Iterator[str]:
    return ("".join(filter(None, as_text(one[row : row + 1]).to_pylist())) for one in grid.columns)


def _ends_in_totals(grid: Sheet) -> bool:
    """Whether the last row opens with a word such as "total", which its column has nowhere else."""
    filled = ((i, word(cell)) for i, cell in enumerate(_row(grid, len(grid.lines) - 1)) if cell)
    i, first = next(filled, (0, ""))
    column = Cells(first, grid.columns[i], grid.lines)
    return bool(re.fullmatch(_TOTAL, first) and column.equal_to(first).sum() == 1)


def _is_header(top: list[list[str]], label: str) -> bool:
    """For a label that is given by its number, or whose name stands nowhere."""
    first = list(filter(None, top[0]))
    if any(first == [str(start + i) for i in range(max(len(first), 3))] for start in (0, 1)):
        return True
    pairs = zip(top[0], top[:2][-1], strict=True)
    if over_numbers := [one for one, below in pairs if quantity(below)]:
        return any(not quantity(one) and one not in NUMBER_GAPS for one in over_numbers)
    # A header's word for the label is not one of the classes.
    classes = [row[int(label) - 1 : int(label)] if label.isdecimal() else [] for row in top]
    return not (classes[0] and classes[0] in classes[1:])
