"""What is wrong with a stored file of rows, in words."""

from collections.abc import Collection

import pandas as pd

from suite.results.cell import Cell


def rows_fault(rows: pd.DataFrame, cell: Cell, quantities: Collection[str]) -> str | None:
    """The fault, or None. `quantities` are the columns that checks read."""
    always = ["trial", "n", "seconds", *(["loss"] if cell.searches else [])]
    if missing := [name for name in [*always, "failure"] if name not in rows]:
        return f"it has no column {missing[0]!r}"
    for name in [*always, *(name for name in quantities if name in rows)]:
        if pd.api.types.is_numeric_dtype(rows[name]):
            continue
        if (pd.to_numeric(rows[name], errors="coerce").isna() & rows[name].notna()).any():
            return f"its column {name!r} holds something that is not a number"
    if rows["trial"].hasnans or rows["n"].hasnans:
        return "a row names no trial"
    trials, sizes = rows["trial"].tolist(), rows["n"].tolist()
    complete = len(set(trials)) == cell.trials
    if cell.searches:
        places = set(zip(sizes, trials, strict=True))
        complete = complete and len(rows) == len(places) == cell.trials * len(set(sizes))
    return None if complete else f"it does not hold exactly the cell's {cell.trials} trials"
