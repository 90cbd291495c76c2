"""The gate's decisions about benchmarks, time and memory, and its choice of a base, without asv."""

import math

import pytest

from suite.cli import invoke
from suite.cli.tracking import tracking
from suite.errors import InputError
from suite.tracking.asv_results import Result
from suite.tracking.asv_runs import Asv
from suite.tracking.commits import default_base, resolve
from suite.tracking.gate import broken_benchmarks, judge_resources, lost_benchmarks
from suite.tracking.side_by_side import time_side_by_side
from tests.tracking.made_up import FIXED
from tests.tracking.scratch import Scratch

ABSENT = object()
# Stands for a commit's package. Its fit moves a made-up clock, on a machine that gets slower and
# slower.
COUNTED_FIT = """
import itertools, time

clock, calls = [0.0], itertools.count(100)
time.process_time = lambda: clock[0]

def fit_once(cell, n, seed):
    print("a learner's own output")
    return lambda: clock.append(clock.pop() + {cost} * next(calls) / 100)
"""


def results(method, **values):
    return {
        name: Result("made-up", "sweep", method, name, FIXED, 100, None, value, name, None)
        for name, value in values.items()
        if value is not ABSENT
    }


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (1.0, 2.0, []),
        (1.0, None, ["broken"]),
        (1.0, math.nan, ["missing"]),
        (1.0, math.inf, ["missing"]),
        (1.0, ABSENT, ["missing"]),
        (None, 1.0, ["better"]),
        (None, None, ["note"]),
        (math.nan, 1.0, []),
        (math.nan, None, ["note"]),
    ],
)
def test_only_a_benchmark_that_worked_can_fail_the_gate(before, after, expected):
    found = broken_benchmarks(results("track_draws", a=before), results("track_draws", a=after))
    assert [finding.status for finding in found] == expected


@pytest.mark.parametrize(
    ("method", "base", "heads", "fails"),
    [
        ("time_fit", 0.01, [0.02, 0.02, 0.02], True),
        ("time_fit", 0.01, [0.02, 0.011], False),
        ("time_fit", 0.01, [0.02, 0.02, 0.011], False),
        ("time_fit", 0.01, [0.011], False),
        ("time_fit", 0.01, [0.014, 0.014], False),
        ("time_fit", 0.01, [0.013, 0.02, 0.02], True),
        ("time_fit", 1e-6, [3e-6, 3e-6], False),
        ("time_fit", 2e-5, [4e-5] * 3, True),
        ("time_fit", 0.01, [0.02, None, None], True),
        ("peakmem_trial", 2e8, [2.3e8] * 3, True),
        ("peakmem_trial", 2e8, [2.3e8, 2e8], False),
        ("peakmem_trial", 2e8, [2.1e8], False),
    ],
)
def test_time_and_memory_fail_only_if_their_growth_is_confirmed(method, base, heads, fails):
    first, *later = heads

    def again(suspects):
        assert [result.name for result in suspects] == ["a"]
        return results(method, a=base), results(method, a=later.pop(0))

    _, findings = judge_resources(
        results(method, a=base, b=base), results(method, a=first, b=base), again
    )
    assert any(finding.fails for finding in findings) == fails
    assert not later


def test_what_head_no_longer_tracks_is_missing_and_a_changed_grid_is_not():
    def sweep(learners="ab", tracked=("draws",), d=4):
        cells = [{"learner": learner, "problem": {"d": d}} for learner in learners]
        return [{"name": "x__d", "tracked": tracked, "timed_n": [1], "cells": cells}]

    def lost(new):
        return [
            (one.status, one.claim, one.learner, one.metric)
            for one in lost_benchmarks({"x": sweep()}, new)
        ]

    assert lost({"x": sweep("abc", ("draws", "labels"), d=8), "y": sweep()}) == []
    assert lost({"y": sweep()}) == [("missing", "x", "", "")]
    assert lost({"x": sweep("a")}) == [("missing", "x", "b", "")]
    assert lost({"x": sweep(tracked=["labels"])}) == [("missing", "x", "", "x__d.track_draws")]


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


def test_a_mistyped_claim_is_refused_before_asv_starts(repository, monkeypatch, capsys):
    (cells := repository.folder / "benchmarks" / "cells").mkdir(parents=True)
    (cells / "realizable.json").write_text('{"quick": []}')
    repository.commit("first")
    monkeypatch.chdir(repository.folder)
    assert invoke(tracking, ["regressions", "HEAD", "--claim", "realizable", "realisable"]) == 2
    assert "Did you mean 'realizable'?" in capsys.readouterr().err

    (cells / "realizable.json").unlink()
    repository.commit("second")
    assert invoke(tracking, ["regressions"]) == 1
    assert "the base has this claim, and HEAD does not" in capsys.readouterr().out


def test_a_second_timing_runs_each_commits_own_code(repository, tmp_path_factory):
    (package := repository.folder / "suite" / "tracking").mkdir(parents=True)
    for folder in (package, package.parent):
        (folder / "__init__.py").touch()
    commits = []
    for cost in ("0.1", "0.2", "1 / 0"):
        (package / "benchmark.py").write_text(COUNTED_FIT.format(cost=cost))
        commits.append(repository.commit(cost))
    folder = tmp_path_factory.mktemp("checkouts")
    asv, suspects = (
        Asv(repository.folder, "quick", 0, folder / "log"),
        list(results("time_fit", a=1.0).values()),
    )
    old, new = time_side_by_side(asv, commits[:2], folder, suspects)
    assert (old["a"].value, new["a"].value) == pytest.approx((0.101, 0.202))
    with pytest.raises(InputError, match="failed when it was timed again"):
        time_side_by_side(asv, commits[1:], folder, suspects)
    assert "ZeroDivisionError" in asv.log.read_text()
