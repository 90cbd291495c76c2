"""How people write words, gaps and numbers in cells.

No library reads numbers as people write them: DuckDB and pandas leave `(1.5)` and `$3` as text,
and take `1.200` for 1.2 without asking.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import multimode
from typing import Any, TypeAlias
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from suite.arrays import Array, Floats
from suite.errors import InputError

# A file's text stays in Arrow: one call to pandas can take longer than parsing a small file.
Stored: TypeAlias = pa.Array | pd.Series
GAPS = {"", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", r"\n"}
# Among numbers these are gaps too. Among words they can be categories.
NUMBER_GAPS = {*GAPS, "-", "--", "–", "—", ".", "none", "missing", "unknown"}


def as_text(stored: Stored) -> pa.Array:
    """The cells as text, in which an empty one is null."""
    if isinstance(stored, pa.Array):
        return stored
    return pa.chunked_array(stored.astype("str"), pa.large_string()).combine_chunks()


@dataclass
class Cells:
    """A column's cells. `lines` has their numbers, and is named "line" or "row"."""

    name: Any
    stored: Stored
    lines: pd.Index

    @cached_property
    def series(self) -> pd.Series:
        """The cells as pandas holds them."""
        return self.stored.to_pandas() if isinstance(self.stored, pa.Array) else self.stored

    @cached_property
    def spelt(self) -> tuple[Array, list[str]]:
        """Each cell's number among the spellings, and those, in the order in which they come."""
        coded = as_text(self.stored).dictionary_encode(null_encoding="encode")
        return coded.indices.to_numpy(), [text or "" for text in coded.dictionary.to_pylist()]

    def each(self, function: Callable[[str], Any]) -> Array:
        """What it gives for each cell. It is called once for each spelling."""
        return np.array(list(map(function, self.spelt[1]))).take(self.spelt[0])

    def equal_to(self, text: str) -> Array:
        """Which cells mean the same as this text."""
        meant = meaning(word(text))
        return self.each(lambda spelling: meaning(word(spelling)) == meant)

    def without(self, rows: Array) -> "Cells":
        """The column with these cells emptied."""
        return replace(self, stored=self.series.mask(rows))

    def quote(self, rows: Array) -> str:
        """The first of these cells, with its place."""
        cell = str(self.series.iloc[rows.argmax()]).strip()
        return f"{self.lines.name} {self.lines[rows.argmax()]} has {cell[:40]!r}"


def word(text: str, keep_case: bool = False) -> str:
    """The text without what means nothing: spacing, case, single quotes, a final period.

    >>> word(" Not  Spam."), word("'−１'")
    ('not spam', '-1')
    """
    if not (text.isascii() and text.isprintable()) or "  " in text or text.strip(" '.") != text:
        text = normalize("NFKC", text).replace("\u2212", "-").replace("\u200b", " ")
        text = " ".join(text.replace("\ufeff", " ").replace("\0", " ").split())
        if text.endswith(("'", ".")):
            text = re.sub(r"^'(.*)'$|^([^.]+)\.$", r"\1\2", text)
    return text if keep_case else _lower(text)


def _lower(text: str) -> str:
    """Letter by letter. `str.lower` would part İzmir from izmir."""
    return text.replace("İ", "i").replace("Σ", "σ").lower()


def categories(spellings: list[str], short_codes_keep_case: bool) -> tuple[list[str], list[str]]:
    """Each one's category, or "". A long word's case means nothing, but Aa and aa may differ."""
    cased = [word(text, keep_case=True) for text in spellings]
    texts = _lower("\n".join(cased)).split("\n") if cased else []
    ways = Counter(map(_lower, set(cased))) if len(set(texts)) < len(texts) else {}
    several = {text for text, count in ways.items() if count > 1} - {"no", *GAPS}
    genotypes = {text for text in several if re.fullmatch(r"(([a-z])[/|]?\2 ?)+", text)}
    short = genotypes | {text for text in several if len(text) <= 2}
    kept = cased if short and (short_codes_keep_case or genotypes or len(ways) == 1) else texts
    found = ["" if text in GAPS else one for text, one in zip(texts, kept, strict=True)]
    if not short or short_codes_keep_case:
        return found, []
    doubtful = sorted({text for text in cased if _lower(text) in short})
    reading = "are told apart" if kept is cased else "count as one; --categorical tells them apart"
    return found, [f"spellings that differ only in case ({some(doubtful)}) {reading}"]


def meaning(text: str) -> float | str:
    """A number as such, so that it is equal however it is written, and a word as it is."""
    is_number = re.fullmatch(r"(?ai)[+-]?((\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|inf(inity)?)", text)
    return float(text.replace(",", ".")) if is_number else text


def some(things: Iterable[Any]) -> str:
    """The first few of these names or numbers."""
    shown = [repr(thing[:40]) if isinstance(thing, str) else str(thing) for thing in things]
    return ", ".join(shown[:12]) + (f" and {len(shown) - 12:,} more" if len(shown) > 12 else "")


_DIGITS = r"[+-]?(?:(?:\d+|[1-9]\d?\d?(?:[G '’]\d{3})+)(?:[D]\d*)?|[D]\d+)(?:e[+-]?\d+)?"
_BY_MARK = {
    mark: re.compile(_DIGITS.replace("D", mark).replace("G", G)) for mark, G in (".,", ",.")
}
# A sign, then digits with anything short before or after them: "-$5", "12 kg", "40%", "<0.1".
_QUANTITY = re.compile(
    r"(?a)(\(|[+-]?)((?:(?u:[^\w\s.,+-]|_){1,2}|usd|eur|gbp|chf) ?)?"
    r"([+-]?[.,]?\d(?:[\d.,'’]| \d)*(?:e[+-]?\d+)?)(?!(?<=\d)(?:st|nd|rd|th)$)"
    r"( ?[^\d\s.,][^\d]{0,9})?"
)
_GAPS = pa.array([case(gap) for gap in NUMBER_GAPS for case in (str.lower, str.upper, str.title)])


def quantity(text: str) -> tuple[str, str] | None:
    """The signed digits and the unit of a plain word that looks like a number.

    Accountants write -3.5 as (3.5) or 3.5-.
    """
    if (parts := _QUANTITY.fullmatch(text)) and text[-1] in ")-":
        text = re.sub(r"^\((.*)\)$|^([^-]*\d)-$", r"-\1\2", text)
        if not (parts := _QUANTITY.fullmatch(text)):
            return text, text
    return parts and (parts[1] + parts[3], f"{parts[2] or ''}…{parts[4] or ''}".replace(" ", ""))


def decimal_mark(columns: Sequence[Cells]) -> str:
    """The mark that most of a sample of the text needs, or "" if either would do."""
    step = sum(len(cells.lines) for cells in columns) // 5000 + 1
    parts = [cells.stored[::step] if step > 1 else cells.stored for cells in columns]
    for i, part in enumerate(parts):
        if isinstance(part, pd.Series):
            parts[i] = [cell for cell in part.to_numpy(object) if isinstance(cell, str)]
    sample = pa.chunked_array(parts, pa.large_string()).combine_chunks()
    marked = sample.filter(pc.match_substring_regex(sample, "[.,]|[^ -~]"))
    for mark in ".,":
        plain = pc.match_substring_regex(marked, rf"^-?(0[{mark}]\d+|\d+[{mark}](\d\d?|\d{{4,}}))$")
        if 2 * plain.true_count > len(marked):
            return mark
    digits = [found[0] for text in marked.to_pylist() if (found := quantity(word(text)))]
    points, commas = (len(list(filter(_BY_MARK[mark].fullmatch, digits))) for mark in ".,")
    return "" if points == commas else "." if points > commas else ","


def bare_numbers(stored: Stored, mark: str) -> Floats | None:
    """A column's values, if they are stored as numbers or Arrow can convert them all."""
    if isinstance(stored, pd.Series) and stored.dtype != "str":
        is_numeric = pd.api.types.is_any_real_numeric_dtype(stored)
        return stored.to_numpy(dtype=float, na_value=np.nan) if is_numeric else None

    def converted(texts: pa.Array) -> Floats:
        if mark != "." and pc.match_substring(texts, ".").true_count:
            raise ValueError("a point may group thousands")
        pointed = pc.replace_substring(texts, ",", ".") if mark == "," else texts
        return pointed.cast(pa.float64()).to_numpy(zero_copy_only=False)

    texts = as_text(stored)
    with suppress(ValueError):
        # Arrow takes long to fail on many words.
        for text in texts[:8].to_pylist():
            if text and text.lower() not in NUMBER_GAPS:
                float(text.replace(",", "."))
        with suppress(ValueError):
            return converted(texts)
        return converted(pc.if_else(pc.is_in(texts, _GAPS), None, texts))
    return None


def written_numbers(cells: Cells, mark: str) -> tuple[Floats, str]:
    """The value of each cell that is a number in the column's usual unit, and that unit.

    >>> written_numbers(Cells("x", pd.Series(["($1,200)", "$3.5", "4 kg"]), pd.RangeIndex(3)), ".")
    (array([-1200. ,     3.5,     nan]), '$…')
    """
    stored = np.full(len(cells.lines), np.nan)
    if cells.series.dtype == object:
        is_number = cells.series.map(type).isin([int, float]).to_numpy()
        stored[is_number], cells = cells.series[is_number], cells.without(is_number)
    codes, spellings = cells.spelt
    found = [quantity(word(text)) for text in spellings]
    units = (parts[1] for code in codes.tolist() if (parts := found[code]))
    usual = min(multimode(units), default="…")
    digits = [parts[0] if parts and parts[1] == usual else "" for parts in found]

    def reading(mark: str) -> Floats:
        plain = str.maketrans(mark, ".", " '’.,".replace(mark, ""))
        fits = _BY_MARK[mark].fullmatch
        return np.array([float(x.translate(plain)) if fits(x) else np.nan for x in digits])[codes]

    values, *others = sorted(map(reading, mark or ".,"), key=lambda one: np.isnan(one).sum())
    is_open = bool(others) and np.isnan(others[0]).sum() == np.isnan(values).sum()
    if is_open and (doubtful := (values < others[0]) | (values > others[0])).any():
        raise InputError(
            f"in column {cells.name!r}, {cells.quote(doubtful)}, which is ambiguous: its mark may "
            "be a decimal one or may group thousands; give --decimal . or --decimal ,"
        )
    return np.where(np.isnan(values), stored, values), usual
