"""A user's table: as a problem that the engine measures, and in a comparison of learners."""

import inspect
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from suite.api.entrants import entrants, labels_of
from suite.api.execution import default_folder, engine
from suite.compare.answer import answer, leak_warnings
from suite.compare.flips import noise_model
from suite.compare.plan import BASELINES, default_learners, plan, whole_table
from suite.compare.scores import CrossValidation, effective_units
from suite.errors import InputError
from suite.loading.catalog import reference
from suite.loading.references import OBJECTS, register
from suite.problems.table import Data, TableProblem
from suite.results.records import TableRecord
from suite.results.store import Run
from suite.results.study import ARGUMENTS, Study, StudyKind
from suite.tables.columns import CATEGORIES, LEFT_OUT, NUMBERS
from suite.tables.table import Table, read_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FEWEST_OF_A_CLASS = 5
_FEW_ROWS = 2000
_FEWEST_GOLD_IN_A_FOLD = 10
# Notes that nearly every file gets, and that deserve no warning.
_ROUTINE = ("Fields are separated by", "The header is line 1.", "The header is row 1.")


class Compared(CrossValidation):
    """What `compare` found.

    Attributes:
        table: The table as it was read.
        folds: A data frame with a row for each fit: its learner, noise, fold and error.
        flips: With gold labels, `flips.rates` says how often the given labels differ from them.
    """

    def __init__(self, run: Run, table: Table, folder: Path | None) -> None:
        super().__init__(run)
        self.table, self.folder = table, folder

    @property
    def answer(self) -> str:
        """Which learner to use, and whether its lead is real."""
        return "\n".join(answer(self))

    @property
    def noise_model(self) -> str | None:
        """What the flips resemble. None without gold labels."""
        return None if self.flips is None else noise_model(self.flips)

    def figure(self) -> "Figure":
        """Draw the learners' errors by noise rate, and by the number of training rows."""
        from suite.report.cross_validation import errors_figure
        from suite.report.style import theme

        with theme():
            return errors_figure(self).figure

    def _repr_html_(self) -> str:
        from suite.report.assets import in_a_notebook

        return in_a_notebook(self.errors, [self.figure()])

    def report(self, out: str | Path | None = None) -> Path:
        """Store the run and write its page, in `out`, its own folder or one under reports/."""
        from suite.report.cross_validation import write_page

        folder = Path(out or self.folder or default_folder(self.manifest, self.study))
        with Run.writing(folder, self.manifest, self.study) as stored:
            for key, rows in self.rows.items():
                if folder != self.folder or not stored.has(key):
                    stored.write_rows(key, rows)
            return write_page(self, folder)


def compare(
    table: Any,
    label: Any = None,
    learners: Any = (),
    *,
    gold: Any = None,
    nus: Sequence[float] = (0.1, 0.2, 0.3, 0.4),
    folds: int | None = None,
    whiten: bool = True,
    raw: bool | None = None,
    settings: dict[str, Any] | None = None,
    out: str | Path | None = None,
    store: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    time_limit: float | None = None,
    scheduler: str | None = None,
    update: bool = False,
    fresh: bool = False,
    **reading: Any,
) -> Compared:
    """Cross-validate learners on a table of two classes, as it is and with noisy training labels.

    The other parameters are those of `sweep`, and any further keywords go to `read_table`.

    Args:
        table: A file's path, a data frame, an array, a sparse matrix, or what `read_table` gave.
        label: The column of classes: its name, its number from 1, or an array with each row's
            class. A LIBSVM or ARFF file needs none.
        learners: One or a list. By default the baselines meet the built-in learners that suit.
        gold: A column of trusted labels, for some or all rows. Learners still train on `label`,
            but their errors are counted against this column.
        nus: The comparison is repeated with the training labels flipped at each of these rates.
        folds: By default 10, or 5 above 2,000 rows.
        whiten: Decorrelate and scale the columns for the built-in learners that assume it.
        raw: If True, your own learners get the columns as they are, and if False prepared. By
            default a pipeline gets them as they are, and so does a learner that fails otherwise.
        store: Without `out`, store the run under reports/. With neither, no trial is kept on disk.
    """
    if isinstance(table, Table) and gold is not None:
        raise InputError("the table has been read already, so give gold= to read_table")
    read = table if isinstance(table, Table) else read_table(table, label, gold=gold, **reading)
    problem = replace(table_problem(read, folds=folds, whiten=whiten), raw=raw)
    given = list(map(reference, learners if isinstance(learners, list | tuple) else [learners]))
    usual = {} if given else default_learners(problem)
    names, kept = given or list(usual), bool(out or store)
    if not problem.data.width and not all(":" in name for name in names):
        raise _no_features(read)

    source = str(table) if isinstance(table, str | Path) else read.name
    request: dict[str, Any] = {ARGUMENTS: [source]}
    for key, value in ({"label": label, "gold": gold} | reading).items():
        # The run keeps no rows. Each of several columns is named by an option of its own.
        is_array = np.shape(value)[:1] >= (len(read.y),)
        request[key] = key if is_array else tuple(value) if np.ndim(value) else value
    request |= {"learner": tuple(given), "nu": tuple(map(float, nus)) or 0, "folds": folds}
    request |= {
        "whiten": whiten,
        "raw": raw,
        "seed": seed,
        "time-limit": time_limit,
        "set": settings,
    }
    try:
        with (
            engine(jobs, time_limit, scheduler, fresh) as measuring,
            TemporaryDirectory() as scratch,
        ):
            measuring.workers.cache.stores = kept
            references = [BASELINES.get(name, name) for name in names]
            entered = entrants(references, settings or {}, measuring.workers, labels_of(names))
            cells = [
                whole_table(problem, name, one.label, usual.get(name, {}) | one.settings)
                for name, one in zip(names, entered, strict=True)
            ]
            study = Study(StudyKind.TABLE, request, grids=[plan(cells, nus, _record(read))])
            folder = measuring.measure(
                study,
                measuring.check(study),
                seed=seed,
                out=out if kept else scratch,
                update=update,
            )
            result = Compared(Run(folder), read, folder if kept else None)
    finally:
        OBJECTS.pop(problem.table, None)
    if kept:
        result.report()
    return result


def table_problem(table: Table, folds: int | None = None, whiten: bool = False) -> TableProblem:
    """The problem of a table that has been read. Its arrays become a live object."""
    visible = [column for column in table.columns if not column.hidden]
    if not any(len(column.levels) > 1 for column in visible):
        raise _no_features(table)
    as_they_are = {
        column.cells.name: column.values
        if column.is_numeric and not pd.api.types.is_integer_dtype(column.cells.series)
        else column.cells.series.mask(np.isnan(column.values)).array
        for column in visible
    }
    data = Data(
        table.values(NUMBERS),
        table.values(CATEGORIES),
        table.y,
        table.groups,
        table.gold,
        table.class_values,
        pd.DataFrame(as_they_are),
        [i for i, column in enumerate(visible) if column.kind != LEFT_OUT],
        [*leak_warnings(table.giveaways), *table.assumptions],
    )
    if (fewest := min(data.class_groups)) < _FEWEST_OF_A_CLASS:
        name, count = table.classes[data.class_groups.index(fewest)], table.groups.max() + 1
        units = "rows" if count == len(table.y) else "groups of rows that must share a fold"
        refusal = (
            f"the class {name!r} has only {fewest} of the {count:,} {units}; "
            f"cross-validation needs {_FEWEST_OF_A_CLASS} of each class."
        )
        raise InputError(" ".join([refusal, *table.assumptions]))
    if folds is None:
        folds = min(10 if len(table.y) <= _FEW_ROWS else 5, fewest)
    return TableProblem(register(data, "table"), folds, whiten=whiten)


def _no_features(table: Table) -> InputError:
    """The refusal of a table that has neither numbers nor categories."""
    reasons = [f"{column.name!r} is left out ({column.detail})" for column in table.columns[:3]]
    return InputError(
        f"no column is left to learn from: {'; '.join(reasons) or 'there is only the label'}. "
        "Text needs a --learner of your own that takes it"
    )


def table_parameters(source: Any, options: dict[str, Any]) -> dict[str, Any]:
    """These options, with the problem's own parameters in place of those that read the table."""
    keywords = list(inspect.signature(read_table).parameters)[1:]
    table = read_table(source, **{name: options[name] for name in keywords if name in options})
    made = table_problem(table)
    # `compare` pools the folds, but here each is a trial whose own error must mean something. A
    # count that is no number is left for the problem to refuse, and one that is swept as well.
    if table.gold is not None and isinstance(folds := options.get("folds", made.folds), int):
        rows = np.count_nonzero(table.gold)
        if (most := rows // _FEWEST_GOLD_IN_A_FOLD) < folds:
            advice = f"give --with folds={most}, or " if most >= 2 else ""
            raise InputError(
                f"each trial is scored on one of {folds} folds, and {rows:,} gold rows leave fewer "
                f"than {_FEWEST_GOLD_IN_A_FOLD} to a fold; {advice}use pacbench compare, which "
                "pools the folds"
            )
    for said in (*made.data.assumptions, *table.notes):
        if not said.startswith(_ROUTINE):
            warnings.warn(said, stacklevel=2)
    rest = {name: value for name, value in options.items() if name not in keywords}
    return {"table": made.table, "folds": made.folds} | rest


def _record(table: Table) -> TableRecord:
    scored = table.groups if table.gold is None else table.groups[table.gold != 0]
    return TableRecord(
        table.name,
        table.classes,
        effective_units(scored),
        list(table.giveaways),
        table.account(),
        table.notes,
        list(table.describe_columns().itertuples(index=False, name=None)),
        table.assumptions,
    )
