"""From a CSV, xlsx or Parquet file to a grid.

The `csv` module splits text, because it tells each row's line, and DuckDB's reader takes a file
with one short line for a single column, and one with a long last line for a single row. The
separator is counted here: `csv.Sniffer` fails under a title of five lines and on quotes within a
value, and CleverCSV finds none in a tab-separated file of prices with decimal commas and names like
O'Brien.
"""

import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import pandas as pd

from suite.errors import InputError, TooLargeError
from suite.tables.grid import Grid, from_frame, require_size
from suite.tables.layout import TOP_LINES, Line, find_table, naming
from suite.tables.spelling import spell

MAX_BYTES = 100 * 2**20
# In order of preference: commas also occur inside numbers, and so can split every line evenly by
# chance.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}


def from_file(
    path: Path, label: str, header: bool | None, separator: str | None, encoding: str
) -> Grid:
    """The grid of a file, whose suffix tells its format."""
    suffix = path.suffix.lower()
    if suffix in (".xls", ".xlsb", ".ods", ".numbers"):
        raise InputError(f"{path} is in a format that is not read; save it as xlsx or CSV")
    if suffix in (".parquet", ".pq"):
        return _from_parquet(path)
    if suffix in (".xlsx", ".xlsm"):
        lines, note = _sheet(path, label)
        return find_table(lines, label, header, "", note)
    text = _decode(path, encoding)
    if separator is None:
        # A title has no say.
        top = re.sub(r"\A(?:.+\n){1,5}\n+(?=.)", "", text[: 2**20])
        separator = max(SEPARATORS, key=lambda candidate: _evenly_split(top, candidate))
    elif (
        len(separator := {"tab": "\t", r"\t": "\t"}.get(separator, separator)) != 1
        or separator in '"\r\n'
    ):
        raise InputError(f"the separator must be one character or 'tab', got {separator!r}")
    note = f"Fields are separated by {SEPARATORS.get(separator, repr(separator))}."
    return find_table(_collect(_split(text, separator)), label, header, separator, note)


def _from_parquet(path: Path) -> Grid:
    import pyarrow.parquet

    try:
        size = pyarrow.parquet.read_metadata(path)
        require_size(size.num_rows, size.num_columns)
        return from_frame(pd.read_parquet(path))
    except pyarrow.ArrowException as error:
        raise InputError(f"cannot read {path} as Parquet: {error}") from error


def _sheet(path: Path, label: str) -> tuple[list[Line], str]:
    """The rows of the sheet with most under the label's name, or else most cells, and a note."""
    import openpyxl

    def rows(name: str) -> Iterator[Line]:
        # The size that a sheet states can be wrong, which would cut it short.
        book[name].reset_dimensions()
        for number, cells in enumerate(book[name].values, 1):
            if any(str(cell).strip() for cell in cells if cell is not None):
                yield number, ["" if cell is None else spell(cell) for cell in cells]

    def merit(name: str) -> tuple[bool, int]:
        top = list(islice(rows(name), TOP_LINES))
        return naming(top, label) is not None, len(top)

    try:
        with zipfile.ZipFile(path) as archive:
            _require_bytes(path, sum(part.file_size for part in archive.infolist()))
        # Not `pandas.read_excel`, which pads a whole sheet out to its furthest cell before a limit
        # can apply.
        with (
            warnings.catch_warnings(action="ignore", category=UserWarning),
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            names = [sheet.title for sheet in book.worksheets]
            chosen = max(names, key=merit)
            lines = _collect(rows(chosen))
    except (InputError, FileNotFoundError):
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged file.
        raise InputError(
            f"cannot read {path} as an xlsx workbook ({error}); save it again"
        ) from error
    width = max((len(fields) for _, fields in lines), default=0)
    require_size(len(lines) - 1, width)
    others = ", ".join(repr(name) for name in names if name != chosen)
    note = f"Read the sheet {chosen!r}" + (f", and not {others}." if others else ".")
    return [(number, fields + [""] * (width - len(fields))) for number, fields in lines], note


def _require_bytes(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise TooLargeError(
            f"{path} is past the limit of {MAX_BYTES // 2**20} MiB of text; give a sample"
        )


def _decode(path: Path, encoding: str) -> str:
    _require_bytes(path, path.stat().st_size)
    try:
        return path.read_text(encoding)
    except LookupError as error:
        raise InputError(f"unknown encoding {encoding!r}") from error
    except UnicodeError as error:
        raise InputError(
            f"{path} is not {encoding.removesuffix('-sig')} text; save it as CSV in UTF-8, "
            "or give its --encoding, such as cp1252 or utf-16"
        ) from error


def _split(text: str, separator: str, strict: bool = True) -> Iterator[Line]:
    """The rows that hold anything, each with the line on which it starts."""
    reader = csv.reader(
        io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict
    )
    start = 1
    try:
        for fields in reader:
            if "".join(fields).strip():
                yield start, fields
            start = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise InputError(
                f"line {start} has a quotation mark out of place ({error}); mend it"
            ) from error


def _evenly_split(text: str, separator: str) -> int:
    """How many of the first lines this separator splits into one and the same number of fields."""
    top = islice(_split(text, separator, strict=False), TOP_LINES)
    return max(Counter(len(fields) for _, fields in top if len(fields) > 1).values(), default=0)


def _collect(lines: Iterable[Line]) -> list[Line]:
    """Stops at the first line that is past the limit."""
    kept: list[Line] = []
    for line in lines:
        require_size(len(kept), len(line[1]))
        kept.append(line)
    return kept
