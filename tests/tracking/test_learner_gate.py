"""`pacbench gate`, on a learner in a scratch repository. No real time is judged here."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from suite.claims import Cell, problem
from suite.measure.trial import Trial
from suite.measure.workers import PRELOAD
from suite.processes.worker import Worker
from suite.results.store import TIME
from suite.tracking import gate, learner_gate
from tests.tracking.scratch import Scratch
from tests.tracking.test_checkouts import contents

LEARNER = """
import time
import numpy as np

# The processor's clock moves only when a fit says so.
clock = vars(time).setdefault("made_up", [0.0])
time.process_time = lambda: clock[0]

class Mine:
    def __init__(self, share={share}):
        self.share = share

    def fit(self, X, y):
        clock[0] += {seconds}
        used = round(len(y) * self.share)
        self.coef_ = y[:used] @ X[:used]

    def predict(self, X):
        return np.where(X @ self.coef_ > 0, 1, -1)
"""
GOOD = LEARNER.format(share=1, seconds=0.1)
RAISES = GOOD + "\n    def fit(self, X, y):\n        raise ArithmeticError('planted')\n"
CLAIM = """
from suite.claims import Cell, Claim, D, Limit, problem

NOISY = problem(d=12, noise="rcn", nu=0.2)
CELL = Cell("averaging", NOISY, trials=150, epsilon=0.1, min_n=64, max_n=1024)
CLAIM = Claim(name="small", title="Small", checks=lambda profile: [Limit([CELL], D)])
"""
GATE = "gate small.py --jobs 1 --learner my.py:Mine"


@pytest.fixture(scope="module")
def started_worker():
    worker = Worker(PRELOAD)
    yield worker
    worker.close()


@pytest.fixture
def repository(tmp_path, monkeypatch, started_worker):
    for name in ("repository", "temporary"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "repository")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    # Starting a process takes most of a small gate's time, so these tests share one.
    monkeypatch.setattr(
        learner_gate.CheckoutWorkers,
        "submit",
        lambda self, drive, *words, **options: _done(drive, started_worker, *words, **options),
    )
    scratch = Scratch(tmp_path / "repository")
    scratch.git("init", "--initial-branch", "main")
    yield scratch
    assert not list((tmp_path / "temporary").glob("pacbench-gate-*"))


def _done(function, *words, **options):
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(function, *words, **options)


def change(repository, before, after):
    repository.write({"other.py" if before is None else "my.py": before or ""})
    repository.commit("base")
    repository.write({"small.py": CLAIM, "my.py": after or ""})
    if after is None:
        (repository.folder / "my.py").unlink()


def test_more_samples_and_more_time_fail_and_only_the_asked_folder_is_written(
    repository, pacbench, tmp_path
):
    change(repository, GOOD, LEARNER.format(share=0.6, seconds=0.2))
    before = contents(repository.folder)
    done = pacbench(f"{GATE} --json --out", tmp_path / "out")
    assert done.status == 1, done.err
    found = {(one["status"], one["figure"]): float(one["detail"][1:5]) for one in done.json}
    assert found == {
        ("worse", "draws"): pytest.approx(1 / 0.6, rel=0.15),
        ("worse", TIME): pytest.approx(2, rel=0.02),
    }
    assert "**worse**" in (tmp_path / "out" / "comparison.md").read_text()
    assert contents(repository.folder) == before


def test_a_setting_reaches_both_sides(repository, pacbench, monkeypatch):
    monkeypatch.setattr(gate, "timed", lambda *_, **__: ([], []))
    change(repository, GOOD, LEARNER.format(share=0.6, seconds=0.1))
    done = pacbench(f"{GATE} --set share=0.9")
    assert done.status == 0 and "1 have identical rows" in done.out
    assert not (repository.folder / "reports").exists()


@pytest.mark.parametrize(
    ("before", "after", "status", "said"),
    [
        (GOOD, RAISES, 1, "every trial fails: ArithmeticError: planted (my.py, line"),
        (GOOD, "def (", 1, "broken"),
        (GOOD, None, 1, "the working tree has no my.py"),
        (RAISES, RAISES, 1, "broken"),
        (RAISES, GOOD, 2, "nothing was compared"),
        ("import uninstalled", GOOD, 2, "cannot be run: cannot import my.py: ModuleNotFound"),
        ("def (", "def (", 2, "cannot be run either"),
        (None, GOOD, 2, "has no my.py. There is nothing to compare with"),
        ("", GOOD, 2, "my.py has no Mine. There is nothing to compare with"),
        (None, None, 2, "is neither at commit"),
    ],
    ids=lambda value: str(value)[-12:],
)
def test_a_learner_that_is_broken_or_absent(repository, pacbench, before, after, status, said):
    change(repository, before, after)
    done = pacbench(f"{GATE} --base HEAD")
    assert done.status == status and said in done.out + done.err


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("gate --learner averaging", "a learner of your repository"),
        ("gate --learner my.py", "as in my.py:Mine"),
        ("gate --learner ../my.py:Mine", "outside the repository"),
        ("gate --learner sklearn.svm:LinearSVC --base HEAD", "is neither at commit"),
        ("gate realisable --learner my.py:Mine --base HEAD", "Did you mean 'realizable'?"),
        (GATE, "no commit 'HEAD~1'"),
        (f"{GATE} --base HEAD --set steps=2", "no parameter 'steps'"),
        (f"{GATE} --base HEAD --out my.py/out", "cannot write to my.py/out"),
    ],
)
def test_a_bad_request_is_refused(repository, pacbench, words, said):
    change(repository, GOOD, GOOD)
    done = pacbench(words)
    assert (done.status, done.out) == (2, "") and said in done.err


@pytest.mark.parametrize(
    "name", ["comparison.md", "comparison.html", "tables/comparison.small.csv"]
)
def test_a_users_file_in_the_folder_is_left_alone(repository, pacbench, name):
    change(repository, GOOD, GOOD)
    repository.write({f"out/{name}": "mine"})
    done = pacbench(f"{GATE} --base HEAD --out out")
    assert done.status == 2 and "not from a comparison" in done.err
    assert (repository.folder / "out" / name).read_text() == "mine"


def test_a_folder_that_is_no_repository_is_refused(pacbench, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    done = pacbench(GATE)
    assert done.status == 2 and "must run inside a git repository" in done.err


def test_an_interrupt_leaves_nothing(repository, pacbench, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    change(repository, GOOD, GOOD)
    before = contents(repository.folder)
    monkeypatch.setattr(learner_gate.LearnerSide, "measure", interrupt)
    assert pacbench(f"{GATE} --base HEAD --out out").status == 130
    assert contents(repository.folder) == before


@pytest.mark.parametrize("in_children", [0, 0.02])
def test_a_timed_fit_is_a_new_learners_and_counts_only_its_work(monkeypatch, in_children):
    clock = {"own": 0.0, "children": 0.0}

    def read(children=False):
        return clock["own"] + children * clock["children"]

    class WarmStart:
        def fit(self, X, y):
            clock["own"] += 0 if hasattr(self, "coef_") else 0.01
            clock["children"] += in_children
            self.coef_ = y @ X

        def predict(self, X):
            raise AssertionError("a timing scores nothing")

    monkeypatch.setattr("suite.measure.trial.processor_seconds", read)
    cell = Cell(WarmStart, problem(3), trials=1, n=10)
    times = [Trial(cell, 10, 0, 0).fit_seconds() for _ in range(2)]
    assert times == pytest.approx([0.01 + in_children] * 2)


def test_the_same_code_is_not_timed(repository, pacbench, monkeypatch):
    change(repository, GOOD, f"# A comment.\n{GOOD}")
    monkeypatch.delattr(gate, "timed")
    done = pacbench(GATE, "--base", "HEAD")
    assert done.status == 0 and "The code is the same on both sides in 1 cell." in done.out
    assert "Cells: 1 reused, 1 measured." in done.err


@pytest.mark.parametrize(
    "fault", ["assert X.shape[1] <= 10", "X, y = X[:2048], y[:2048]"], ids=["large d", "large n"]
)
def test_the_default_problems_are_not_all_small(repository, pacbench, monkeypatch, fault):
    def large_ones(profile, checks=learner_gate.DEFAULT_SET.checks):
        return checks(profile)[1:]

    monkeypatch.setattr(
        learner_gate, "DEFAULT_SET", replace(learner_gate.DEFAULT_SET, checks=large_ones)
    )
    monkeypatch.setattr(gate, "timed", lambda *sides, leaving: ([], []))
    change(repository, GOOD, GOOD.replace("used = round", f"{fault}; used = round"))
    assert pacbench("gate --jobs 1 --learner my.py:Mine --base HEAD").status == 1


def test_a_history_names_the_commits_at_which_the_learner_changed(repository, pacbench, tmp_path):
    wasteful, quick = (
        LEARNER.format(share=0.5, seconds=0.1),
        LEARNER.format(share=0.5, seconds=0.02),
    )
    repository.write({"small.py": CLAIM})
    commits = [repository.commit("<b>none yet</b>")]
    for text in (GOOD, f"# A comment.\n{GOOD}", RAISES, wasteful, quick):
        repository.write({"my.py": text})
        commits.append(repository.commit("a change"))
    before = contents(repository.folder)
    done = pacbench(
        "history HEAD small.py --jobs 1 --learner my.py:Mine --json --out", tmp_path / "page"
    )
    assert done.status == 0 and contents(repository.folder) == before
    statuses = ["missing", "ok", "ok", "broken", "worse", "better"]
    assert [(one["commit"], one["status"]) for one in done.json] == [
        *zip(commits, statuses, strict=True)
    ]
    times = [
        value["value"] for one in done.json for value in one["values"] if value["figure"] == TIME
    ]
    assert times == pytest.approx([0.1, 0.1, 0.1, 0.02])
    page = (tmp_path / "page" / "index.html").read_text()
    assert f"At {commits[4][:8]} (a change). Worse: draws ×2" in page and "<b>" not in page
    assert pacbench("history HEAD --learner my.py:Mine --out", tmp_path).status == 2
    last = pacbench("history HEAD~1..HEAD small.py --jobs 1 --learner my.py:Mine --json")
    assert [(one["commit"], one["status"]) for one in last.json] == [(commits[-1], "better")]
    assert pacbench("history nothing..HEAD --learner my.py:Mine").status == 2
