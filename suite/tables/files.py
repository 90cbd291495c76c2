"""From a file of any format to a sheet.

Arrow splits text, since pandas fills up a line that is too short without a word. The separator is
counted here: `csv.Sniffer` fails under a title of five lines and on quotes within a value.
`pandas.read_excel` does not tell which sheets are hidden or which cells are merged, and pads a
sheet out to its furthest cell before a limit can apply.
"""

import csv
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from io import BytesIO
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from suite.errors import InputError, TooLargeError
from suite.tables.cells import some, word
from suite.tables.sheet import (
    TOP_ROWS,
    Sheet,
    find_table,
    from_array,
    from_frame,
    may_name_rows,
    naming,
    position_of,
    require_size,
    top_words,
)

MAX_BYTES = 100 * 2**20
_WORKBOOKS = (".xlsx", ".xlsm")
_NOT_READ = (".xls", ".xlsb", ".ods", ".numbers", ".gz", ".bz2", ".xz", ".zip", ".npy", ".npz")
# These two formats have no one suffix, but their first lines are unmistakable.
_ARFF = re.compile(r"(?:\s*+%.*\n)*+\s*@relation\s", re.IGNORECASE)
_LIBSVM = re.compile(
    r"(?:\s*+(?:#.*|[-+.\d]+ *)\n)*+\s*[-+.,\de]+(?:[ \t]+(?:qid|\d+):[-+.\deE]+)+\s*?(?:#|$)",
    re.MULTILINE,
)
# In order of preference: commas also occur inside values, and so can split every line evenly by
# chance. Spaces do so often that they count for less.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_QUOTED = '"[^"]*"'
_LINE = re.compile(f'(?:[^"\n]+|{_QUOTED}|")++')


def from_file(
    path: Path,
    label: str,
    header: bool | None,
    separator: str | None,
    encoding: str,
    sheet: str | None,
) -> Sheet:
    """The grid of a file. The rest is what the user said."""
    suffix = path.suffix.lower()
    if suffix in _NOT_READ:
        raise InputError(f"{path} is not read as {suffix}; unpack it, or save it as xlsx or CSV")
    if sheet is not None and suffix not in _WORKBOOKS:
        raise InputError(f"--sheet is for an xlsx workbook, and {path} is none")
    if not (size := path.stat().st_size):
        raise InputError(f"{path} is empty")
    if suffix in (".parquet", ".pq"):
        import pyarrow.parquet

        with _reading(path, "Parquet"):
            shape = pyarrow.parquet.read_metadata(path)
            require_size(shape.num_rows, shape.num_columns)
            return from_frame(pd.read_parquet(path))
    if suffix in _WORKBOOKS:
        with _reading(path, "an xlsx workbook"), zipfile.ZipFile(path) as archive:
            _require_bytes(path, sum(part.file_size for part in archive.infolist()))
            return _from_workbook(path, label, header, sheet)
    _require_bytes(path, size)
    with _reading(path, "text; save it as CSV in UTF-8, or give its --encoding, such as cp1252"):
        text = path.read_text(encoding)
    if not text or text.isspace():
        raise InputError(f"{path} is empty, but for blank lines")
    if suffix == ".arff" or _ARFF.match(text):
        with _reading(path, "ARFF"):
            return _from_arff(text)
    if suffix in (".libsvm", ".svm", ".svmlight") or _LIBSVM.match(text):
        with _reading(path, "LIBSVM"):
            return _from_libsvm(text)
    return _from_text(text, label, header, separator)


def _from_text(text: str, label: str, header: bool | None, separator: str | None) -> Sheet:
    separator, width = _shape(text, "\t" if separator in ("tab", r"\t") else separator or "")
    if ('"' in text and f'{separator} "' in text) or separator == " ":
        # Arrow sees no quotation mark after a space, and no one separator in a run of spaces.
        padding = r"(?<![^ \n]) +| +$" if separator == " " else f"(?<={re.escape(separator)}) +"
        text = re.sub(f"({_QUOTED})|{padding}", r"\1", text, flags=re.MULTILINE)
    cells, odd = _split(text, separator, width)
    grid = find_table(cells, label, header)
    first = grid.header_line or next(iter(grid.lines), 0)
    for row in (row for row in odd if row.number > first):
        raise InputError(
            f"{cells.lines.name} {row.number} has {row.actual_columns} fields where most have "
            f"{width}: {row.text[:40]!r}; mend or delete it, put any value that holds "
            f"{separator!r} in double quotes, and close each quotation mark"
        )
    if odd and header is not False and odd[-1].actual_columns > 1:
        names = next(csv.reader([odd[-1].text], delimiter=separator))
        new = set() if label.isdecimal() else {*map(word, names)} - {*map(word, grid.names)}
        if word(label) in new or not find_table(cells, label, None).header_line:
            grid = find_table(cells, label, header=False)
            _name_columns(grid, names, odd.pop().number)
    if cells.lines.name == "row":
        grid.assumptions.append(
            "Some quoted values run over several lines. If none should, a quotation mark is out "
            "of place, and rows are lost."
        )
    if odd:
        grid.notes.insert(0, f"Skipped above the table: line {some(row.number for row in odd)}.")
    grid.notes.insert(0, f"Fields are separated by {SEPARATORS.get(separator, repr(separator))}.")
    return grid


def _shape(text: str, separator: str) -> tuple[str, int]:
    """The separator that splits most of the first lines evenly, and their number of fields."""
    if len(separator) > 1 or separator in ('"', "\r", "\n") or not separator.isascii():
        raise InputError(f"the separator must be one character or 'tab', got {separator!r}")
    # A title has no say, and neither has what stands in quotes.
    start = re.sub(r"\A(?:.+\n){1,2}\n+(?=.)", "x", text[: 2**19])
    lines = (line[0] for line in _LINE.finditer(start))
    unquoted = (re.sub(_QUOTED, "x", line) if '"' in line else line for line in lines)
    top = list(islice(filter(re.compile(r"\w").search, unquoted), TOP_ROWS))
    even, width = {}, {}
    for one in separator or SEPARATORS:
        counts = [len(line.split(one.strip(" ") or None)) for line in top if one in line.strip(" ")]
        width[one] = mode(counts[::-1] or [0])
        even[one] = counts.count(width[one]) * (0.6 if one == " " else 1)
    if not any(even.values()):
        raise InputError("the file holds no table of two columns; if it does, give its --separator")
    best = max(even, key=even.__getitem__)
    return best, width[best]


def _split(text: str, separator: str, width: int) -> tuple[Sheet, list[pa.csv.InvalidRow]]:
    """The fields of the rows that have this many, and the other rows that hold anything."""
    odd, names = [], list(map(str, range(width)))

    def skip(row: pa.csv.InvalidRow) -> str:
        odd.append(row)
        return "skip"

    if not text.endswith("\n") or text.endswith("\n\n"):
        text = text.rstrip("\n") + "\n"
    table = pa.csv.read_csv(
        pa.BufferReader(data := text.encode()),
        pa.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
        pa.csv.ParseOptions(
            delimiter=separator, ignore_empty_lines=False, invalid_row_handler=skip
        ),
        pa.csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.large_string()),
            null_values=[""],
            strings_can_be_null=True,
        ),
    )
    require_size(len(table) - 1, width)
    count = len(table) + len(odd)
    unit = "row" if '"' in text and count != text.count("\n") else "line"
    rows = pd.RangeIndex(1, count + 1, name=unit)
    rows = rows.drop([row.number for row in odd]) if odd else rows
    cells = Sheet([column.chunk(0) for column in table.columns], rows)
    return cells, [row for row in odd if row.text.replace(separator, "").strip()]


def _name_columns(grid: Sheet, names: list[str], line: int) -> None:
    """By a header whose length is not the rows'. R writes no name over the names of the rows."""
    while names and not names[-1].strip():
        names.pop()
    width, first = len(grid.names), grid.columns[0]
    if len(names) == width - 1 and len(first.unique()) == len(first) and may_name_rows(first):
        # They go last, so that the other columns are numbered as in R.
        grid.columns = [*grid.columns[1:], first]
        names, grid.row_names = [*names, "row names"], [width - 1]
    if len(names) != width:
        raise InputError(
            f"line {line} has {len(names)} names, and the rows under it have {width} fields; give "
            "each column a name, or give --no-header if that line is a title"
        )
    grid.names, grid.notes = [name.strip() for name in names], [f"The header is line {line}."]


def _from_workbook(path: Path, label: str, header: bool | None, sheet: str | None) -> Sheet:
    """The table on the sheet asked for, or else on the longest visible one that names the label."""
    with (
        warnings.catch_warnings(action="ignore", category=UserWarning),
        closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
    ):
        titles = [one.title for one in book]
        if sheet is None:
            tops = {one.title: _cells(one, 200) for one in book if one.sheet_state == "visible"}
            tops = {title: top for title, top in tops.items() if len(top.lines)}
            fitting = [title for title in tops if naming(top_words(tops[title]), label)]
            fitting = sorted(fitting or tops, key=lambda title: -len(tops[title].lines))
        else:
            fitting = [titles[position_of(sheet, titles, "sheet")]]
        if not fitting or not (cells := _cells(book[fitting[0]])).columns:
            raise InputError(f"the sheet is empty; give --sheet one of {some(titles)}")
    grid, said = find_table(cells, label, header), f"Read the sheet {fitting[0]!r}"
    grid.columns = [column.infer_objects() for column in grid.columns]
    grid.notes.insert(0, f"{said}.")
    if fitting[1:]:
        grid.assumptions.append(f"{said}, and not {some(fitting[1:])}; --sheet chooses another.")
    return grid


def _cells(sheet: Any, last_row: int | None = None) -> Sheet:
    """The cells by row number. One that is merged down a column stands in each of its rows."""
    # The size that a sheet states can be wrong, which would cut it short.
    sheet.reset_dimensions()
    rows, width = {}, 0
    for number, row in enumerate(sheet.iter_rows(max_row=last_row, values_only=True), 1):
        if any(cell is not None for cell in row):
            rows[number], width = row, max(width, len(row))
            require_size(len(rows) - 1, width)
    padded = [row + (None,) * (width - len(row)) for row in rows.values()]
    cells = pd.DataFrame(padded, pd.Index(rows, name="row"), dtype=object)
    # A workbook that is read row by row lists its merged cells nowhere but in its source.
    with sheet._get_source() as source:
        merged = [] if last_row else re.findall(rb'mergeCell ref="(\w+:\w+)"', source.read())
    for left, first, _, last in (openpyxl.utils.range_boundaries(one.decode()) for one in merged):
        if first in rows and left <= width:
            cells.loc[first:last, left - 1] = cells.loc[first, left - 1]
    return Sheet([cells[i] for i in cells], cells.index)


def _from_arff(text: str) -> Sheet:
    import arff

    read = arff.loads(text)
    frame = pd.DataFrame(read["data"], columns=[name for name, _ in read["attributes"]])
    nominal = {name: "category" for name, kind in read["attributes"] if isinstance(kind, list)}
    grid = from_frame(frame.astype(nominal))
    grid.label = frame.shape[1] - 1
    return grid


def _from_libsvm(text: str) -> Sheet:
    from sklearn.datasets import load_svmlight_file

    X, y = load_svmlight_file(BytesIO(text.encode()), zero_based=True)
    used = np.unique(X.indices)
    grid = from_array(X[:, used])
    grid.names = ["label", *(f"feature {i}" for i in used)]
    grid.columns.insert(0, pd.Series(y).convert_dtypes())
    grid.label = 0
    return grid


@contextmanager
def _reading(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # These libraries have no one error for a damaged file.
        raise InputError(f"cannot read {path} as {kind} ({error})") from error


def _require_bytes(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise TooLargeError(
            f"{path} is past the limit of {MAX_BYTES // 2**20} MiB of text; give a sample"
        )
