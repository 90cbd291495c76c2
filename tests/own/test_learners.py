import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tqdm import tqdm

from suite import api
from suite.claims import EPSILON, Cell, Claim, Formula, Rate, make_problem, problem
from suite.errors import InputError
from suite.learners import Winnow
from suite.measure.cells import check_cell, measure_cell
from suite.measure.trial import Trial
from suite.measure.workers import Workers
from suite.testing import check_learner

FILE = Path(__file__).with_name("learners.py")
NOISY = problem(d=4, noise="rcn", nu=0.1)


def cell(name, trials=6, **settings):
    learner = (
        f"{FILE}:{name}"
        if isinstance(name, str) and name.isidentifier() and name[0].isupper()
        else name
    )
    return Cell(learner, NOISY, trials, n=200, settings=settings)


def errors(one):
    return list(measure_cell(one, 0)["error"])


@pytest.fixture(scope="module")
def workers():
    with Workers(jobs=1) as shared:
        yield shared


def supervised(workers, one):
    return workers.measure_one_cell(one, 0, tqdm(disable=True))


@pytest.mark.parametrize("name", ["Mine", "Untidy", "ZeroOne", "Adaptive"])
def test_a_copy_of_averaging_gives_its_rows(name):
    assert errors(cell(name)) == pytest.approx(errors(cell("averaging")), abs=1e-12)


def test_error_is_computed_only_if_predictions_follow_the_weights():
    exact = measure_cell(cell("Mine"), 0)
    hidden, misleading, far = (
        measure_cell(cell(name), 0) for name in ("Hidden", "Misleading", "WrongFarOut")
    )
    assert set(exact["error_method"]) == {"closed form"}
    assert {*hidden["error_method"], *misleading["error_method"], *far["error_method"]} == {
        "monte carlo"
    }
    assert list(hidden["disagreement"]) == pytest.approx(list(exact["disagreement"]), rel=0.05)
    assert list(misleading["disagreement"]) == pytest.approx(
        list(1 - exact["disagreement"]), abs=0.02
    )


def test_a_learner_can_set_nothing_that_is_measured():
    honest, boastful = (measure_cell(cell(name), 0) for name in ("Mine", "Boastful"))
    assert boastful.drop(columns=["mine", "seconds"]).equals(honest.drop(columns="seconds"))
    assert set(boastful["mine"]) == {4} and boastful["seconds"].max() != 4
    assert measure_cell(cell("Meddling"), 0)["failure"].str.contains("AttributeError").all()
    stream = make_problem("disjunction-stream", stream="unit vectors", d=16, r=2)
    assert list(measure_cell(Cell(f"{FILE}:Contrary", stream, 1), 0)["mistakes"]) == [10]


def test_a_users_online_learner_is_counted_as_a_built_in_one_counts_itself():
    class Copy(Winnow):
        pass

    for stream in ("random", "adversarial"):
        ours = Cell(
            "winnow", make_problem("disjunction-stream", stream=stream, d=16, r=2), 2, n=200
        )
        assert list(measure_cell(ours.but(learner=Copy), 0)["mistakes"]) == list(
            measure_cell(ours, 0)["mistakes"]
        )


def test_predictions_are_probed_on_the_problems_own_points():
    corners = problem(4, lambda n, d, rng: rng.choice([-1.0, 1.0], (n, d)))
    assert measure_cell(cell("WrongOnCorners").but(problem=corners), 0)["error"].min() > 0.7


def test_random_states_are_seeded_at_any_depth():
    pipeline = make_pipeline(
        StandardScaler(), BaggingClassifier(SGDClassifier(random_state=1), n_estimators=2)
    )
    built = [Trial(cell(pipeline), 200, 0, index).learner().get_params() for index in (0, 0, 1)]
    for key in ("baggingclassifier__random_state", "baggingclassifier__estimator__random_state"):
        assert built[0][key] == built[1][key] != built[2][key]
        assert Trial(cell(pipeline, **{key: 5}), 200, 0, 0).learner().get_params()[key] == 5
    assert pipeline[-1].random_state is None
    for learner in ("Shaky", "sklearn.linear_model:SGDClassifier", lambda: SGDClassifier()):
        assert errors(cell(learner, 2)) == errors(cell(learner, 2))


def test_cleanlab_gets_the_labels_it_wants(workers):
    one = cell("cleanlab.classification:CleanLearning", 2, find_label_issues_kwargs={"n_jobs": 1})
    rows = supervised(workers, one)
    assert rows["failure"].isna().all() and rows["excess_error"].max() < 0.1


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("raise", "RuntimeError: no luck (learners.py, line"),
        ("exit", "SystemExit: 3"),
        ("die", "crashed (exit status 7)"),
        ("kill", "crashed (Killed"),
        ("hang", "time limit of 1 s"),
        ("labels", "the labels -1 and +1, got 0"),
        ("shape", "one label for each"),
    ],
)
def test_a_fault_costs_only_its_own_trial(workers, monkeypatch, fault, message):
    monkeypatch.setattr(workers.guard, "time_limit", 1 if fault == "hang" else 60)
    rows = supervised(workers, cell("Faulty", fault=fault, share=0.4))
    failed = measure_cell(cell("Faulty", share=0.4), 0)["failure"].notna()
    assert 0 < failed.sum() < len(rows)
    assert all(message in text for text in rows["failure"][failed]) and set(
        rows["error"][failed]
    ) == {1}
    assert list(rows["error"][~failed]) == list(pd.Series(errors(cell("Mine")))[~failed])


@pytest.mark.parametrize(("fault", "run"), [("raise", 10), ("die", 10), ("hang", 5)])
def test_a_learner_that_always_fails_is_given_up_on(workers, monkeypatch, fault, run):
    monkeypatch.setattr(workers.guard, "time_limit", 0.1 if fault == "hang" else 60)
    rows = supervised(workers, cell("Faulty", 50, fault=fault))
    assert list(rows["trial"]) == list(range(50)) and set(rows["error"]) == {1}
    assert list(rows["failure"].str.startswith("not run")) == [False] * run + [True] * (50 - run)


def test_a_run_says_plainly_that_its_learner_failed(pacbench, here, monkeypatch):
    monkeypatch.setenv("HANGING", "hanging")
    (here / "hanging").touch()
    finished = pacbench(
        "run averaging-rcn --jobs 1 --time-limit 0.1 --set fault=hang --json --learner",
        f"{FILE}:Faulty",
    )
    assert {row["verdict"] for row in finished.json if not row["foil"]} == {
        "inconclusive",
        "exhibit",
    }
    assert (
        finished.status == 1
        and "FAILED: all" in finished.err
        and "time limit of 0.1 s" in finished.err
    )
    # Five trials, and the one fit that asks whether it learns a halfspace.
    assert (here / "hanging").stat().st_size <= 6


def test_a_learner_that_wastes_samples_is_violated_in_epsilon(here):
    cells = Cell("averaging", problem(d=4), trials=100, epsilon=0.1).sweep(
        epsilon=[0.16, 0.08, 0.04, 0.02]
    )
    checks = [Rate(cells, EPSILON, Formula("", lambda epsilon: epsilon**-2))]
    results = api.run(
        Claim(name="rate", title="", checks=lambda _: checks), learner=f"{FILE}:Wasteful", jobs=1
    )
    row = results.verdicts.iloc[0]
    assert (row["verdict"], row["exponent"]) == ("violated", pytest.approx(2 / 0.8, abs=0.2))


def test_two_jobs_give_the_rows_of_one_and_keep_json_clean(here):
    command = [
        sys.executable,
        "-m",
        "suite",
        "trial",
        "-d",
        "4",
        "-n",
        "200",
        "--noise",
        "rcn",
        "--nu",
        "0.1",
    ]
    command += ["--trials", "40", "--jobs", "2", "--json", "--learner", f"{FILE}:Untidy"]
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    assert [row["error"] for row in json.loads(finished.stdout)] == errors(cell("Mine", 40))
    assert finished.stderr.count("still fitting") == 40


def test_built_in_cells_give_the_same_rows_in_workers():
    cells = [cell("averaging"), cell("localization").but(n=None, epsilon=0.01, trials=10)]
    with Workers(jobs=2) as two:
        for one, rows in two.measure_cells(cells, 0):
            assert rows.drop(columns="seconds").equals(measure_cell(one, 0).drop(columns="seconds"))


def test_workers_end_with_a_killed_command(here):
    command = [
        sys.executable,
        "-m",
        "suite",
        "trial",
        "-d",
        "2",
        "-n",
        "9",
        "--set",
        "fault=hang",
        "--learner",
    ]
    with subprocess.Popen(
        [*command, f"{FILE}:Faulty"], env=os.environ | {"HANGING": "hanging"}
    ) as process:
        while not (here / "hanging").exists():
            assert process.poll() is None
            time.sleep(0.1)
        family = psutil.Process(process.pid).children(recursive=True)
        # Python 3.14 starts a process of its own.
        ours = [one for one in family if "resource_tracker" not in " ".join(one.cmdline())]
        process.kill()
    alive = psutil.wait_procs(family, timeout=30)[1]
    assert len(ours) == 2
    assert [one for one in alive if one.status() != psutil.STATUS_ZOMBIE] == []


def test_a_tiny_epsilon_is_refused_at_once_unless_the_learner_is_a_halfspace(pacbench, here):
    finished = pacbench("run localization-massart --jobs 1 --learner", f"{FILE}:Hidden")
    assert finished.status == 2 and "Monte Carlo" in finished.err
    assert not list(here.iterdir())


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("class Mine:\n  pass", {}, "needs fit"),
        ("Mine = 3", {}, "neither a class"),
        ("Other = 3", {}, "defines no 'Mine'"),
        ("class Mine(:", {}, "SyntaxError"),
        ("import sys\nsys.exit(1)", {}, r"SystemExit: 1 \(my.py, line 2\)"),
        ("import os\nos._exit(1)", {}, "crashed"),
        ("class Mine:\n  def __init__(self, k): ...", {}, "missing 1 required"),
        (FILE.read_text(), {"colour": 1}, "no parameter 'colour'"),
    ],
    ids=range(8),
)
def test_what_is_no_learner_is_refused(workers, tmp_path, text, settings, message):
    (tmp_path / "my.py").write_text(text)
    with pytest.raises(InputError, match=message):
        workers.check([cell(f"{tmp_path}/my.py:Mine", **settings)])


def test_a_file_without_a_name_gets_a_hint():
    with pytest.raises(InputError, match=r"my\.py:Mine"):
        check_cell(cell("my.py"))


def test_each_file_gets_its_own_neighbours_as_they_were_when_the_run_began(workers, tmp_path):
    cells = []
    for name in ("Mine", "Misleading"):
        (tmp_path / name / "parts").mkdir(parents=True)
        shutil.copy(FILE, tmp_path / name / "parts" / "all.py")
        (tmp_path / name / "helper.py").write_text(f"from parts.all import {name} as Chosen")
        (tmp_path / name / "my.py").write_text(
            "def make():\n  import helper\n  return helper.Chosen()"
        )
        cells.append(cell(f"{tmp_path / name}/my.py:make"))
        assert {"helper", "parts.all"} <= workers.snapshot((cells[-1].learner,)).hashes().keys()
        shutil.rmtree(tmp_path / name)
    right, wrong = (supervised(workers, one)["error"] for one in cells)
    assert list(right) == errors(cell("Mine")) and wrong.min() > 0.5


@pytest.mark.parametrize(
    ("learner", "fault"),
    [
        ("Misleading", "It errs on"),
        ("Unseeded", "The same seed"),
        ("Remembering", "A second fit"),
        ("Centring", "depends on the other rows"),
        ("WrongFarOut", "not the signs"),
        ("Faulty", "RuntimeError: no luck"),
    ],
)
def test_the_contract_names_each_fault(learner, fault):
    with pytest.raises(AssertionError, match=fault):
        check_learner(f"{FILE}:{learner}")


def test_the_contract_passes_sound_learners():
    for learner in (
        f"{FILE}:Shaky",
        f"{FILE}:Hidden",
        "localization",
        make_pipeline(SGDClassifier()),
    ):
        check_learner(learner)
    check_learner("averaging", scikit_learn=True)
    with pytest.raises(AssertionError, match="not a scikit-learn estimator"):
        check_learner(f"{FILE}:Mine", scikit_learn=True)
