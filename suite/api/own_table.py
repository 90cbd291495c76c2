"""From a table that a user gives to the problem that the engine measures."""

import inspect
import warnings
from typing import Any

from suite.errors import InputError
from suite.problems.table import Data, TableProblem, usual_folds
from suite.tables.columns import CATEGORIES, NUMBERS
from suite.tables.table import Table, read_table
from suite.usercode import register

_FEWEST_OF_A_CLASS = 5
# Notes that nearly every file gets, and that deserve no warning.
_ROUTINE = ("Fields are separated by", "The header is line 1.", "The header is row 1.")


def table_problem(table: Table, folds: int | None = None, whiten: bool = False) -> TableProblem:
    """The problem of a table that has been read. Its arrays become a live object."""
    data = Data(table.values(NUMBERS), table.values(CATEGORIES), table.y, table.groups)
    if (fewest := min(data.class_groups)) < _FEWEST_OF_A_CLASS:
        name, count = table.classes[data.class_groups.index(fewest)], table.groups.max() + 1
        units = "rows" if count == len(table.y) else "groups of rows that must share a fold"
        raise InputError(
            f"the class {name!r} has only {fewest} of the {count:,} {units}; "
            f"cross-validation needs {_FEWEST_OF_A_CLASS} of each class"
        )
    folds = usual_folds(data) if folds is None else folds
    return TableProblem(register(data, "table"), folds, whiten=whiten)


def table_parameters(source: Any, options: dict[str, Any]) -> dict[str, Any]:
    """These options, with the problem's own parameters in place of those that read the table."""
    if "label" not in options:
        raise InputError("a table needs its column of classes: --with label=COLUMN")
    keywords = list(inspect.signature(read_table).parameters)[1:]
    table = read_table(source, **{name: options[name] for name in keywords if name in options})
    for note in table.notes:
        if not note.startswith(_ROUTINE):
            warnings.warn(note, stacklevel=2)
    made = table_problem(table)
    rest = {name: value for name, value in options.items() if name not in keywords}
    return {"table": made.table, "folds": made.folds} | rest
