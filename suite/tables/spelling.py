"""How people write gaps, numbers, dates and categories.

No library reads these numbers: DuckDB and pandas leave `(1.5)` and `$3` as text and take `1.200`
for 1.2 without asking, and skrub's `ToFloat` also rounds to single precision.
"""

import re
import unicodedata
from collections.abc import Sequence

import pandas as pd

MISSING = frozenset({"", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", r"\n"})
# Among numbers these are gaps too. Among words they can be categories.
MISSING_NUMBER = MISSING | {"-", "--", "–", "—", ".", "none", "missing", "unknown"}

_DIGITS = r"[+-]?(?:(?:\d+|[1-9]\d?\d?(?:[G '’]\d{3})+)(?:[D]\d*)?|[D]\d+)(?:e[+-]?\d+)?"
# By decimal mark.
NUMBER = {
    decimal: re.compile(_DIGITS.replace("D", decimal).replace("G", grouping), re.ASCII)
    for decimal, grouping in (".,", ",.")
}
EITHER_WAY = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
# A sign, then digits with anything short before or after them: "-$5", "12 kg", "40%", "<0.1".
QUANTITY = re.compile(
    r"(?P<sign>[+-]?)(?P<before>(?:[^\w\s.,+-]{1,2}|(?:usd|eur|gbp|chf)) ?)?"
    r"(?P<digits>[+-]?[.,]?[0-9](?:[0-9.,'’]| (?=[0-9]))*(?:e[+-]?[0-9]+)?)"
    r"(?!(?:st|nd|rd|th)$)(?P<after> ?[^0-9\s.,][^0-9]{0,9})?"
)
# As accountants write it: "(3.50)" or "3.50-".
_NEGATIVE = re.compile(r"^\((.*[0-9].*)\)$|^([^-]*[0-9])-$")
# pandas alone would also take the range "10-19", "3rd" and "may" for dates.
_DATE_LIKE = re.compile(
    r"\d([-/.]) ?\d\d?\1 ?\d|\d:\d\d|^\d{4}-\d\d$"
    r"|^(?=.*\d).*\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
)
_GENOTYPE = re.compile(r"(?:([a-z])[/|]?\1 ?)+")
_INITIALS = ({"y", "n"}, {"t", "f"}, {"m", "f"}, {"si", "no"})
_INVISIBLE = str.maketrans({"\u2212": "-", "\u200b": None, "\ufeff": None, "\0": None})


def tidy(text: str) -> str:
    """Without the differences that never mean anything: spacing, and the form of a character."""
    return " ".join(unicodedata.normalize("NFKC", text).translate(_INVISIBLE).split())


def plain(text: str) -> str:
    """Tidy, and in lower case.

    >>> plain(" Not  Spam"), plain("−１")
    ('not spam', '-1')
    """
    return tidy(text).casefold()


def spell(cell: object) -> str:
    """A cell as text. A number that was stored as one is written so that it reads only one way."""
    return str(cell) + "0" * (isinstance(cell, float) and bool(EITHER_WAY.fullmatch(str(cell))))


def is_date(word: str) -> bool:
    """Whether plain text is a date or a time."""
    if len(word) > 60 or not _DATE_LIKE.search(word):
        return False
    # Zones are cut off, as pandas refuses their names.
    text = re.sub(r"(\d:\d\d).*", r"\1", word).upper()
    return pd.notna(pd.to_datetime(text, format="mixed", errors="coerce"))


def quantity(word: str) -> tuple[str, str] | None:
    """The signed digits and the unit of plain text that looks like a number.

    >>> quantity("($1,200)"), quantity("12 kg"), quantity("kg")
    (('-1,200', '$…'), ('12', '…kg'), None)
    """
    if len(word) > 200 or not (match := QUANTITY.fullmatch(_NEGATIVE.sub(r"-\1\2", word))):
        return None
    unit = f"{match['before'] or ''}…{match['after'] or ''}"
    return match["sign"] + match["digits"], unit.replace(" ", "")


def to_float(digits: str, decimal: str) -> float | None:
    """The number that these digits are with this decimal mark, if any.

    >>> to_float("1.234,5", ","), to_float("1,234", "."), to_float("1,23", ".")
    (1234.5, 1234.0, None)
    """
    if not NUMBER[decimal].fullmatch(digits):
        return None
    return float(re.sub(rf"[^0-9e+{decimal}-]", "", digits).replace(",", "."))


def categories(spellings: Sequence[str], counts: Sequence[int]) -> list[str | None]:
    """The category that each spelling stands for, or None for a gap. Case counts only in codes.

    >>> categories(["Yes", "YES.", "no", "n/a"], [5, 5, 5, 5])
    ['yes', 'yes', 'no', None]
    >>> categories(["AA", "Aa ", "aa"], [90, 9, 1])
    ['AA', 'Aa', 'aa']
    """
    texts = [
        None
        if text.casefold() in MISSING
        else text.removesuffix(".") or "."  # A lone period stays.
        for text in map(tidy, spellings)
    ]
    cases: dict[str, dict[str, int]] = {}
    for text, count in zip(texts, counts, strict=True):
        if text:
            seen = cases.setdefault(text.casefold(), {})
            seen[text] = seen.get(text, 0) + count
    varied = {word: seen for word, seen in cases.items() if len(seen) > 1}
    is_short = not any(re.search(r"[^\W\d]{3}", word) for word in cases.keys() - MISSING_NUMBER)
    # Among short codes, a case that few rows have is a slip.
    is_regular = any(max(seen.values()) < 0.9 * sum(seen.values()) for seen in varied.values())
    if any(map(_GENOTYPE.fullmatch, varied)) or (
        is_short and is_regular and cases.keys() - MISSING_NUMBER not in _INITIALS
    ):
        return texts
    return [text and text.casefold() for text in texts]
