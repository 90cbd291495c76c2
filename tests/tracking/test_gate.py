"""The gate's decisions about time and memory, its choice of a base, and pacbench's own gate."""

import re

import pytest

from suite.analysis.regressions.alarms import confirm_growth
from suite.analysis.regressions.findings import Pair
from suite.errors import InputError
from suite.results.store import MEMORY, TIME
from suite.tracking.git import default_base, resolve
from tests.tracking.scratch import Scratch

CLAIM = "suite/claims/massart/small.py"
SMALL_CLAIM = """
from suite.claims import Cell, Claim, D, Limit, problem

NOISY = problem(d=8, noise="rcn", nu=0.2)
CELL = Cell("averaging", NOISY, trials=300, epsilon=0.1, min_n=64, max_n=1024)

@Claim.of(title="Small")
def small(profile):
    return [Limit(CELL.sweep({grid}), D)]
"""


@pytest.mark.parametrize(
    ("what", "base", "heads", "fails"),
    [
        (TIME, 0.01, [0.02, 0.02, 0.02], True),
        (TIME, 0.01, [0.02, 0.011], False),
        (TIME, 0.01, [0.02, 0.02, 0.011], False),
        (TIME, 0.01, [0.011], False),
        (TIME, 0.01, [0.014, 0.014], False),
        (TIME, 0.01, [0.013, 0.02, 0.02], True),
        (TIME, 1e-6, [3e-6, 3e-6], False),
        (TIME, 2e-5, [4e-5] * 3, True),
        (MEMORY, 200, [230] * 3, True),
        (MEMORY, 200, [230, 200], False),
        (MEMORY, 200, [210], False),
    ],
)
def test_time_and_memory_fail_only_if_their_growth_is_confirmed(what, base, heads, fails):
    def pair(head):
        return Pair("claim", "learner", what, "cell", base, head)

    first, *later = heads

    def again(suspects):
        assert suspects == ["a"]
        return {"a": pair(later.pop(0))}

    _, findings = confirm_growth({"a": pair(first), "b": pair(base)}, again)
    assert any(finding.fails for finding in findings) == fails
    assert not later


@pytest.fixture
def repository(tmp_path):
    scratch = Scratch(tmp_path)
    scratch.git("init", "--initial-branch", "main")
    return scratch


def test_the_default_base_is_the_fork_from_main_or_else_the_parent(repository):
    first, second = repository.commit("first"), repository.commit("second")
    assert default_base(repository.folder) == first
    repository.commit("main moves on")
    repository.git("checkout", "-b", "topic", second)
    repository.commit("one")
    repository.commit("two")
    assert default_base(repository.folder) == second


@pytest.mark.parametrize("name", ["origin/gone", "--all", "HEAD~1"])
def test_a_missing_base_says_how_to_fetch_it(repository, name):
    repository.commit("first")
    with pytest.raises(InputError, match=r"name another base$"):
        resolve(repository.folder, name)
    repository.git("remote", "add", "origin", "../elsewhere")
    with pytest.raises(InputError, match="git fetch origin"):
        resolve(repository.folder, name)


def test_without_a_main_branch_the_parent_does_not_stand_in(repository):
    repository.git("checkout", "-b", "develop")
    for message in ("first", "a regression", "harmless"):
        repository.commit(message)
    with pytest.raises(InputError, match="--base"):
        default_base(repository.folder)


@pytest.fixture
def package(tmp_path):
    scratch = Scratch.create(tmp_path)
    scratch.write({CLAIM: SMALL_CLAIM.format(grid="d=[12, 16]")})
    scratch.commit("base")
    return scratch


def own_gate(package, *words):
    return package.tracking("regressions", "main", *words, "--claim", "small")


@pytest.mark.parametrize(
    ("case", "only", "line"),
    [
        ("more-samples", "trials", r"worse +small +averaging +draws +×1\.[23]"),
        ("raises", "trials", r"broken +small(?s:.*)ArithmeticError: planted"),
        ("nan", "trials", r"broken +small +averaging +failed trials"),
        ("memory", "resources", r"worse +small +averaging +peak memory"),
    ],
)
def test_each_side_of_our_own_gate_runs_its_own_package(package, case, only, line):
    package.plant("main", case)
    done = own_gate(package, "--only", only)
    assert done.returncode == 1 and re.search(line, done.stdout), done.stdout + done.stderr


def test_our_own_gate_passes_harmless_changes_and_fails_a_lost_claim(package):
    package.plant("main", "random-numbers")
    package.write({CLAIM: SMALL_CLAIM.format(grid="d=[8, 12, 16]")})
    done = own_gate(package, "--only", "trials")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "2 cells were compared; 0 have identical rows" in done.stdout

    (package.folder / CLAIM).unlink()
    done = own_gate(package, "--only", "trials")
    assert done.returncode == 1 and "the base has this claim, and the head does not" in done.stdout
    done = package.tracking("regressions", "main", "--claim", "realisable")
    assert done.returncode == 2 and "Did you mean 'realizable'?" in done.stderr


def test_our_own_gate_measures_and_times_nothing_that_runs_the_same_code(package):
    with (package.folder / "suite/measure/batch.py").open("a") as file:
        file.write("# A comment.\n")
    done = own_gate(package)
    assert done.returncode == 0 and "Timing" not in done.stderr and "Cells:" not in done.stderr
    assert "The code is the same on both sides in 2 cells." in done.stdout
