"""Named columns of cells, before anything is made of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from suite.errors import InputError, TooLargeError
from suite.tables.spelling import plain

MAX_ROWS, MAX_CELLS = 200_000, 5_000_000
NO_HEADER = "There is no header."


@dataclass
class Grid:
    """Columns of `cells` count from 0. Its index holds each row's line, or its number."""

    names: list[str]
    cells: pd.DataFrame
    unit: str = "row"
    separator: str = ""
    notes: list[str] = field(default_factory=list)

    def position(self, column: str | int) -> int:
        """Of the column with this name, or else with this number, counted from 1."""
        asked, count = str(column).strip(), len(self.names)
        matches = [i for i, name in enumerate(self.names) if plain(name) == plain(asked)]
        if len(matches) == 1:
            return matches[0]
        if asked.isdecimal() and 1 <= int(asked) <= count and not matches:
            return int(asked) - 1
        if matches:
            numbers = " and ".join(str(i + 1) for i in matches)
            raise InputError(
                f"columns {numbers} are each named {column!r}; give the number of the one you mean"
            )
        shown = ", ".join(self.names[:12]) + (f", …, {self.names[-1]}" if count > 12 else "")
        other = (
            "--header, as the file seems to have none"
            if NO_HEADER in self.notes
            else f"one of: {shown}"
        )
        raise InputError(
            f"there is no column {column!r}; give a number from 1 to {count}, or {other}"
        )


def require_size(rows: int, columns: int) -> None:
    """Refuses a table that is past the limits."""
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise TooLargeError(
            f"the table is past the limit of {MAX_ROWS:,} rows or {MAX_CELLS:,} cells; give a "
            "sample"
        )


def from_frame(frame: pd.DataFrame) -> Grid:
    """The cells of a data frame, without its index."""
    require_size(*frame.shape)
    cells = frame.set_axis(range(frame.shape[1]), axis="columns").set_axis(range(1, len(frame) + 1))
    return Grid([str(name).strip() for name in frame.columns], cells)


def describe_lines(numbers: Sequence[int], unit: str) -> str:
    """The first few of these lines or rows, in words."""
    more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
    return f"{unit}{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:5]))}{more}"
