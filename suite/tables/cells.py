"""One column's cells, with each spelling looked at once, and the numbers that they spell."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from suite.arrays import Floats
from suite.errors import InputError
from suite.tables.spelling import (
    EITHER_WAY,
    MISSING_NUMBER,
    NUMBER,
    categories,
    is_date,
    plain,
    quantity,
    spell,
    to_float,
)

_LARGEST = 1e100
_CLEAN = r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][+-]?[0-9]+)?"


def clean_numbers(cells: pd.Series) -> Floats | None:
    """A column's values, if none can be misread. This spares the slow look at each spelling."""
    if not pd.api.types.is_any_real_numeric_dtype(cells):
        texts = cells.astype("str").replace("", None)
        filled = texts.dropna()
        if not filled.str.fullmatch(_CLEAN).all():
            return None
        pointed = filled[filled.str.contains(".", regex=False)]
        if len(pointed) and pointed.str.fullmatch(EITHER_WAY.pattern).all():
            return None
        cells = texts.astype(float)
    values = cells.to_numpy(dtype=float, na_value=np.nan)
    return None if (np.abs(values) > _LARGEST).any() else values


class Cells:
    """`codes` gives each row's place in `spellings`, their plain `words` and their `counts`."""

    def __init__(self, name: str, cells: pd.Series, unit: str) -> None:
        self.name, self.rows, self.unit = name, cells.index, unit
        self.codes, spellings = pd.factorize(
            cells.astype(object).where(cells.notna(), "").map(spell)
        )
        self.spellings: list[str] = spellings.tolist()
        self.words = [plain(spelling) for spelling in self.spellings]
        self.counts = np.bincount(self.codes)

    def quote(self, spelling: int) -> str:
        """Where a spelling first stands, for a message."""
        row = self.rows[np.argmax(self.codes == spelling)]
        return f"{self.unit} {row} has {self.spellings[spelling].strip()[:40]!r}"

    @cached_property
    def categories(self) -> list[str | None]:
        """The category of each spelling, or None for a gap."""
        return categories(self.spellings, self.counts.tolist())

    @cached_property
    def quantities(self) -> dict[int, tuple[str, str]]:
        """For each spelling that looks like a number, its signed digits and its unit."""
        return {i: found for i, word in enumerate(self.words) if (found := quantity(word))}

    @cached_property
    def decimal_marks(self) -> dict[str, int]:
        """Each decimal mark that some number needs, and a spelling that shows it."""
        marks: dict[str, int] = {}
        for i, (digits, _) in self.quantities.items():
            if len(possible := [mark for mark in NUMBER if NUMBER[mark].fullmatch(digits)]) == 1:
                marks.setdefault(possible[0], i)
        return marks

    @cached_property
    def _filled(self) -> list[int]:
        return [i for i, word in enumerate(self.words) if word not in MISSING_NUMBER]

    def _mostly(self, chosen: list[int], among: Sequence[int]) -> bool:
        by_rows = 2 * self.counts[chosen].sum() >= self.counts[among].sum()
        return bool(chosen) and (by_rows or 2 * len(chosen) > len(among))

    @cached_property
    def holds_dates(self) -> bool:
        """Whether most cells, or most spellings, are dates.

        The first few tell, as parsing is slow.
        """
        first = self._filled[:30]
        return self._mostly([i for i in first if is_date(self.words[i])], first)

    @cached_property
    def holds_numbers(self) -> bool:
        """Whether most cells, or most spellings, are numbers."""
        return not self.holds_dates and self._mostly(list(self.quantities), self._filled)

    def decimal_mark(self, asked: str | None, elsewhere: set[str], separator: str) -> str:
        """The mark that the numbers show, else the one asked for, else other columns'."""
        marks = self.decimal_marks
        if len(marks) == 2:
            raise InputError(
                f"column {self.name!r} has two decimal marks: {self.quote(marks['.'])} and "
                f"{self.quote(marks[','])}; use one of them throughout"
            )
        doubtful = {
            i: digits for i, (digits, _) in self.quantities.items() if EITHER_WAY.fullmatch(digits)
        }
        if marks or asked or not doubtful:
            return next(iter(marks), asked or ".")
        written = {digits[-4] for digits in doubtful.values()}
        bare = any(
            digits.strip("+-0") for i, (digits, _) in self.quantities.items() if i not in doubtful
        )
        # No program writes both 950 and 1.200 with a decimal mark, whatever the other columns do.
        grouped = bare and any(digits.endswith("0") for digits in doubtful.values())
        if len(elsewhere) == 1 and not (grouped and written == elsewhere):
            return min(elsewhere)
        # Where every number has the point, the two readings differ only by a factor.
        if written == {"."} and not (bare or elsewhere or separator == ";"):
            return "."
        raise InputError(
            f"in column {self.name!r}, {self.quote(min(doubtful))}, which is ambiguous: its mark "
            "may be a decimal one or may group thousands; give --decimal . or --decimal ,"
        )

    def numbers(self, decimal: str, strays_are_gaps: bool) -> tuple[Floats, str]:
        """Each row's number, and remarks on how they were written."""
        units: Counter[str] = Counter()
        for i, (_, unit) in self.quantities.items():
            units[unit] += self.counts[i]
        usual = max(units, key=units.__getitem__, default="…")
        values, strays = np.full(len(self.words), np.nan), 0
        for i in self._filled:
            digits, unit = self.quantities.get(i, ("", usual))
            value = to_float(digits, decimal) if unit == usual else None
            if value is not None and abs(value) <= _LARGEST:
                values[i] = value
            elif strays_are_gaps:
                strays += self.counts[i]
            else:
                raise InputError(
                    f"column {self.name!r} holds numbers, but {self.quote(i)}; mend it, or give "
                    "that column to --numeric (such cells become gaps), --categorical or --drop"
                )
        remarks = [
            f"written as {usual}" if usual != "…" else "",
            "decimal commas" if decimal == "," and any("," in word for word in self.words) else "",
            f"{strays:,} unreadable" if strays else "",
        ]
        return values[self.codes], ", ".join(filter(None, remarks))
