"""Which edits to the package change which cells' keys."""

import shutil

import pytest

from suite.cache.database import Database
from suite.cache.fingerprints import Code
from suite.claims import Cell, problem
from suite.loading.catalog import LEARNERS, NOISES, PACKAGE_ROOT
from suite.measure.reuse import trial_key

CELLS = {
    name: Cell(learner, problem(d=4, noise=noise, nu=0.1), 10, n=50)
    for name, learner, noise in [
        ("averaging", "averaging", "rcn"),
        ("sparse", "sparse-averaging", "rcn"),
        ("logistic", "logistic", "rcn"),
        ("wedge", "logistic", "adversarial-wedge"),
    ]
}


def keys(root):
    code = Code(Database(), root)
    return {name: trial_key(cell, code) for name, cell in CELLS.items()}


def in_class(catalog, name):
    path = catalog.entries[name].reference.partition(":")[0].split(".")[1:]
    return "/".join(path) + ".py", f'name = "{name}"', f'name = "{name}"; edited = 1'


@pytest.mark.parametrize(
    ("edit", "changed"),
    [
        (("measure/batch.py", "Fit and score.", "Other words."), ""),
        (("arrays.py", "\ndef ", "\n# A comment.\ndef unused(): ...\ndef "), ""),
        (("report/style.py", "\ndef ", "\nprint()\ndef "), ""),
        (("measure/search.py", "_PILOT_TRIALS = ", "_PILOT_TRIALS = 1 + "), ""),
        (in_class(LEARNERS, "sparse-averaging"), "sparse"),
        (in_class(LEARNERS, "averaging"), "averaging sparse"),
        (in_class(NOISES, "adversarial-wedge"), "wedge"),
        (in_class(NOISES, "massart-quadrant"), ""),
        (("problems/table.py", "MAX_CATEGORIES = ", "MAX_CATEGORIES = 1 + "), ""),
        (("solvers/logistic.py", "\ndef ", "\nprint()\ndef "), "logistic wedge"),
        (("measure/batch.py", "(y > 0)", "(y < 0)"), " ".join(CELLS)),
        (("learners/weights.txt", "", "1"), " ".join(CELLS)),
    ],
)
def test_an_edit_changes_the_keys_of_the_cells_that_can_run_it(tmp_path, edit, changed):
    root = shutil.copytree(PACKAGE_ROOT, tmp_path / "suite", ignore=shutil.ignore_patterns("*.pyc"))
    before, (name, old, new) = keys(root), edit
    (root / name).touch()
    text = (root / name).read_text()
    assert old in text
    (root / name).write_text(text.replace(old, new, 1))
    assert [name for name, key in keys(root).items() if key != before[name]] == changed.split()


def test_files_that_changed_after_the_import_are_not_trusted(tmp_path):
    (tmp_path / "edited.py").touch()
    assert not Code(Database(), tmp_path).is_as_imported()
