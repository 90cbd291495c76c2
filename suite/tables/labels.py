"""From the label's column to two classes."""

from typing import NamedTuple

import numpy as np

from suite.arrays import Signs
from suite.errors import InputError
from suite.tables.cells import Cells
from suite.tables.grid import describe_lines
from suite.tables.spelling import plain, tidy, to_float


class Labels(NamedTuple):
    """The classes that become -1 and +1, and each row's sign, which is 0 if it has no label."""

    classes: tuple[str, str]
    y: Signs
    notes: list[str]


def read_labels(cells: Cells, positive: str | None) -> Labels:
    """The two classes of a column, or the class `positive` against the rest."""
    by_meaning: dict[tuple[float, str], list[int]] = {}
    for i, category in enumerate(cells.categories):
        # A word for a gap is a class if it is asked for.
        if category is not None or (positive and cells.words[i] == plain(positive) != ""):
            by_meaning.setdefault(_meaning(category or cells.words[i]), []).append(i)
    # Each class as the list of its spellings.
    classes = [by_meaning[key] for key in sorted(by_meaning)]
    names = [cells.spellings[spellings[0]].strip()[:40] for spellings in classes]
    sign = np.zeros(len(cells.words), dtype=np.int8)
    sign[[i for spellings in classes for i in spellings]] = -1

    advice = ""
    if gaps := [i for i in np.flatnonzero(sign == 0) if cells.words[i]]:
        gap = max(gaps, key=cells.counts.__getitem__)
        word = cells.spellings[gap].strip()
        advice = (
            f"{word!r} is read as a gap; if it is a class, give --positive {word} or spell it "
            "otherwise"
        )
    if len(classes) < 2:
        found = f"only one class, {names[0]!r}" if classes else "no values"
        raise InputError(
            f"the label {cells.name!r} has {found}; {advice or 'compare needs two classes'}"
        )
    if positive is None and len(classes) > 2:
        raise _too_many(cells, classes, names)

    chosen = 1 if positive is None else _find(cells, classes, names, positive)
    sign[classes[chosen]] = 1
    name, y, notes = names.pop(chosen), sign[cells.codes], []
    if len(names) > 1:
        notes.append(f"The class {name!r} is set against {len(names):,} others: {_some(names)}.")
    if not y.all():
        lines = describe_lines(cells.rows[y == 0], cells.unit)
        notes.append(f"Left out for want of a label: {lines}." + (advice and f" {advice}."))
    return Labels((names[0] if len(names) == 1 else f"not {name}", name), y, notes)


def _meaning(category: str) -> tuple[float, str]:
    """Numbers are one class however they are written, and are ordered as numbers."""
    number = to_float(category.lower(), "," if "," in category else ".")
    return (np.inf, category) if number is None else (number, "")


def _some(names: list[str]) -> str:
    return ", ".join(map(repr, names[:8])) + ", …" * (len(names) > 8)


def _find(cells: Cells, classes: list[list[int]], names: list[str], positive: str) -> int:
    # The exact spelling comes first, as letter case may tell two classes apart.
    for form in (tidy, plain):
        asked = _meaning(form(positive))
        found = [
            number
            for number, spellings in enumerate(classes)
            if any(_meaning(form(cells.spellings[i])) == asked for i in spellings)
        ]
        if len(found) == 1:
            return found[0]
    raise InputError(
        f"the label {cells.name!r} has no class {positive!r}; give --positive one of {_some(names)}"
    )


def _too_many(cells: Cells, classes: list[list[int]], names: list[str]) -> InputError:
    ranked = sorted(range(len(classes)), key=lambda number: -cells.counts[classes[number]].sum())
    case = " (letter case tells short codes apart)" * (
        len(set(map(plain, names))) < len(set(names))
    )
    return InputError(
        f"the label {cells.name!r} has {len(classes):,} classes{case}, and compare needs two: "
        f"beside {names[ranked[0]]!r} and {names[ranked[1]]!r}, "
        f"{cells.quote(classes[ranked[2]][0])}; give --positive CLASS to set one against the "
        "rest, or another --label"
    )
