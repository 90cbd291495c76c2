import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from suite import api
from suite.api.cross_validation import table_problem
from suite.api.problems import chosen_problem
from suite.arrays import signs
from suite.compare.plan import BASELINES, default_learners, whole_table
from suite.compare.scores import holm, interval, paired_p
from suite.errors import InputError
from suite.measure.cells import measure_cell
from suite.measure.trial import Trial
from suite.problems.table import Data, prepare, split
from suite.results.cell import Cell

FILE = Path(__file__).with_name("learners.py")
TREE = "sklearn.tree:DecisionTreeClassifier"
QUICK = {"nus": [], "folds": 5, "jobs": 1}
COMPARE = "compare table.csv --label y --jobs 1"


def gaussian(rows=200, d=3):
    X = np.random.default_rng(0).standard_normal((rows, d))
    return pd.DataFrame(X).add_prefix("x").assign(y=X[:, 0] + X[:, 1] > 0.3)


def arrays(X, y, groups=None):
    groups = np.arange(len(y)) if groups is None else groups
    return Data(X, np.empty((len(y), 0)), signs(y), groups)


def problem_of(frame, **options):
    return chosen_problem(frame, {"label": "y", **options})


@pytest.fixture
def table(here):
    frame = gaussian().set_axis(["<script>alert(1)</script>", "=cmd()", "$a_$", "y"], axis=1)
    frame.assign(y=np.where(frame["y"], "<b>", "$\\x$")).to_csv("table.csv", index=False)
    return here


def assert_agrees(compared, X, y, encoder):
    model = make_pipeline(encoder, LogisticRegression(max_iter=1000))
    theirs = 1 - cross_val_score(model, X, y, cv=KFold(10, shuffle=True, random_state=1)).mean()
    ours = compared.errors.iloc[0]
    assert ours["low"] <= theirs <= ours["high"] and abs(ours["error"] - theirs) < 0.01


def test_logistic_on_breast_cancer_sorted_by_label(here):
    data = load_breast_cancer(as_frame=True)
    compared = api.compare(data.frame.sort_values("target"), "target", "logistic", nus=[], jobs=1)
    assert_agrees(compared, data.data, data.target, StandardScaler())
    curve = compared.curves.sort_values("n")
    assert list(curve["n"]) == [20, 45, 101, 228, 513]
    assert curve["error"].iloc[0] > curve["error"].iloc[-1]
    assert not list(here.iterdir())
    compared.report("kept")
    stored = pd.read_csv(here / "kept" / "tables" / "folds.csv")
    assert list(stored["error"]) == pytest.approx(list(compared.folds["error"]))
    assert len(api.Results.open("kept").points) == 5


def test_logistic_on_mushroom(public_data):
    path = public_data("agaricus-lepiota.data")
    compared = api.compare(path, 1, "logistic", nus=[], jobs=1)
    raw = pd.read_csv(path, header=None)
    assert len(compared.table.y) == 8124
    assert_agrees(compared, raw.drop(columns=0), raw[0], OneHotEncoder(handle_unknown="ignore"))


def test_nothing_of_the_test_rows_reaches_the_training_rows():
    X = gaussian().to_numpy(float)[:, :3] @ np.triu(np.ones((3, 3))) * [1, 1e9, 1]
    X[::7, 1] = np.nan
    data = Data(X, np.arange(200.0)[:, None] % 3, signs(X[:, 0]), np.arange(200))
    train, test = split(data, 5, 200, seed=0)[0]
    before = prepare(data, train, test, whiten=True)
    data.numbers[test], data.categories[test], data.y[test] = 1e6, 9, 1
    assert np.array_equal(prepare(data, train, test, whiten=True).X, before.X)
    assert np.isfinite(before.test_X).all()


def test_whitening_makes_the_training_rows_isotropic():
    X = np.random.default_rng(0).standard_normal((20_000, 3))
    data = arrays(X @ np.triu(np.ones((3, 3))) * [1, 1e9, 1e-9] + [5, 0, 0], X[:, 0])
    X = prepare(data, *split(data, 5, 20_000, seed=0)[0], whiten=True).X
    assert X.T @ X / len(X) == pytest.approx(np.eye(3), abs=0.01)


@pytest.mark.parametrize("name", ["averaging", "perceptron", "perspectron"])
def test_a_learner_takes_whitened_columns_as_they_are(name):
    table = api.read_table(load_breast_cancer(as_frame=True).frame, "target")

    def errors(whiten, **settings):
        cell = Cell(name, table_problem(table, 5, whiten), 5, n=400, settings=settings)
        return measure_cell(cell, 0)["error"].tolist()

    assert errors(True) == errors(True, standardise=False) != errors(True, standardise=True)
    assert errors(False) == errors(False, standardise=True)


def test_folds_are_stratified_and_small_samples_hold_a_rare_class():
    data = arrays(np.zeros((1000, 1)), np.arange(1000) >= 990)
    small, large = split(data, 5, 20, seed=0), split(data, 5, 1000, seed=0)
    for (few, _), (train, test) in zip(small, large, strict=True):
        assert (data.y[test] > 0).sum() == 2 and not set(train) & set(test)
        assert list(few) == list(train[:20]) and set(data.y[few]) == {-1, 1}


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 3)), min_size=4), st.integers(0, 9))
def test_no_group_is_split_and_no_fold_lacks_a_class(counts, seed):
    counts = np.array([pair for pair in counts if any(pair)]).reshape(-1, 2)
    assume((folds := (counts > 0).sum(axis=0).min()) >= 2)
    groups = np.repeat(np.arange(len(counts)), counts.sum(axis=1))
    y = np.repeat(np.tile([-1, 1], len(counts)), counts.ravel())
    parts = split(arrays(np.zeros((len(y), 1)), y, groups), folds, len(y), seed)
    assert sorted(np.concatenate([test for _, test in parts])) == list(range(len(y)))
    for train, test in parts:
        assert not set(groups[train]) & set(groups[test]) and set(y[test]) == {-1, 1}


def test_noise_has_its_rate_and_spares_the_test_labels():
    def rows(noise):
        problem = problem_of(gaussian(5000), noise=noise, nu=0.3)
        return measure_cell(Cell(f"{FILE}:Adaptive", problem, 5, n=4000), 0)[["flipped", "error"]]

    rcn, massart = rows("rcn").mean(), rows("massart-quadrant").mean()
    assert (rcn["flipped"], massart["flipped"]) == pytest.approx((0.3, 0.15), abs=0.01)
    assert rcn["error"] + 0.01 < massart["error"] < 0.2


def test_trials_are_folds_and_then_fresh_shuffles():
    def drawn(index, seed=0, **options):
        cell = Cell("", problem_of(gaussian(), folds=2, **options), 4, n=100)
        instance = Trial(cell, 100, seed, index).instance()
        return instance.oracle().examples(100)[1], instance.fold

    first, second, third = (drawn(index)[1] for index in range(3))
    assert first.y.sum() == second.test_y.sum() and first.test_y.sum() == second.y.sum()
    assert not np.array_equal(first.test_X, third.test_X)
    assert not np.array_equal(first.test_X, drawn(0, seed=1)[1].test_X)
    few = drawn(0, noise="rcn", nu=0.1)[0] != first.y
    many = drawn(0, noise="rcn", nu=0.3, whiten=True)[0] != first.y
    assert 0 < few.sum() < many.sum() and many[few].all()


def test_the_interval_is_the_wider_of_two_known_ones():
    wilson = stats.binomtest(100, 1000).proportion_ci(method="wilson")
    assert interval(np.full(10, 0.1), 1000) == pytest.approx(tuple(wilson))
    reach = 2.7764 * np.sqrt((1 / 5 + 1 / 4) * 0.00625)
    errors = np.array([0.2, 0.25, 0.3, 0.35, 0.4])
    assert interval(errors, 1000) == pytest.approx((0.3 - reach, 0.3 + reach), abs=1e-4)


def test_the_paired_test_is_students_corrected_and_no_bolder_than_mcnemars():
    gaps = np.array([0.03, 0.01, 0.05, 0.02, 0.04])
    t = stats.ttest_1samp(gaps, 0).statistic / np.sqrt(1 + 5 / 4)
    assert paired_p(gaps, 1e6) == pytest.approx(2 * stats.t.sf(t, 4))
    # One row of difference in each of two folds.
    assert paired_p(np.full(2, 0.01), 200) == pytest.approx(stats.chi2.sf(2, 1))
    assert paired_p(np.zeros(5), 200) == 1
    assert holm(np.array([0.02, 0.6, 0.03, 0.7])) == pytest.approx([0.08, 1, 0.09, 1])


def test_default_learners_suit_the_size():
    def defaults(rows, d):
        return set(default_learners(problem_of(gaussian(rows, d))))

    assert defaults(1000, 3) - defaults(100, 50) == {"localization", "l1-polynomial"}
    assert defaults(100, 50) == {"robust", "averaging", "adaboost", "logistic", "boosted-trees"}


def test_only_built_in_learners_get_whitened_columns():
    problem = table_problem(api.read_table(gaussian(), "y"), whiten=True)
    names = ["averaging", "robust", "adaboost", *BASELINES, TREE, "my.py:Mine", "#1:Pipeline"]
    whitened = [name for name in names if whole_table(problem, name, "", {})["whiten"]]
    assert whitened == ["averaging"]


def test_a_users_trees_equal_the_baseline_and_lead():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((400, 6)) + 3 * rng.standard_normal((400, 1))
    frame = pd.DataFrame(X).add_prefix("x").assign(y=(X[:, 0] > 1) ^ (X[:, 1] > -1))
    trees = [BASELINES["boosted-trees"], DecisionTreeClassifier, DecisionTreeClassifier()]
    learners, settings = ["boosted-trees", *trees, "averaging"], {"max_iter": 20}
    compared = api.compare(frame, "y", learners, settings=settings, **QUICK)
    built_in, by_reference, by_class, by_object, averaging = compared.errors["error"]
    assert built_in == by_reference and max(built_in, by_class, by_object) < 0.1 < averaging
    assert compared.answer.startswith("Use ") and "averaging is real." in compared.answer
    assert compared.errors["p"].iloc[-1] < 0.05


@pytest.mark.parametrize(("units", "each", "named"), [(40, 10, True), (100, 4, False)])
def test_relatives_share_a_fold_and_count_once(units, each, named):
    rng = np.random.default_rng(0)
    unit = np.repeat(np.arange(units), each)
    X = rng.standard_normal((units, 5))[unit] + named * rng.normal(0, 0.01, (len(unit), 5))
    frame = pd.DataFrame(X).add_prefix("x").assign(y=rng.integers(2, size=units)[unit])
    compared = api.compare(frame.assign(patient_id=unit) if named else frame, "y", TREE, **QUICK)
    row = compared.errors.iloc[0]
    assert 0.3 < row["error"] < 0.7 and "no better than the constant" in compared.answer
    wilson = stats.binomtest(round(row["error"] * units), units).proportion_ci(method="wilson")
    assert row["high"] - row["low"] > wilson.high - wilson.low - 0.01
    assert compared.about.units == units


def test_a_giveaway_opens_the_answer(pacbench, here):
    frame = gaussian()
    frame.assign(refund=frame["y"] * np.arange(5, 205) * 1.37).to_csv("table.csv", index=False)
    out = pacbench(f"{COMPARE} --learner stump --nu 0 --folds 2 --out out").out
    assert out.startswith("The column 'refund' alone gives the label away")
    page = (here / "out" / "index.html").read_text()
    assert page.index("refund") < page.index("Use stump")


def test_a_rare_class_gets_its_own_error(pacbench, here):
    frame = gaussian(1000)
    frame.assign(y=np.arange(1000) < 24).to_csv("table.csv", index=False)
    words = f"{COMPARE} --learner logistic --learner stump --nu 0 --folds 3"
    out = pacbench(words).out
    assert out.startswith("No learner can be recommended") and "in class 'True'" in out
    assert "logistic and stump are no better than the constant" in out
    logistic = pacbench(words, "--json").json[0]
    by_class = [logistic[name] for name in ("error", "error_negative", "error_positive")]
    assert by_class == pytest.approx([0.024, 0, 1], abs=1e-4)
    # The second command found the first one's run.
    assert len(list(here.glob("reports/*"))) == 1


def test_names_stay_text_and_a_failing_learner_is_counted(pacbench, table):
    (table / "$\\x$.py").write_text(FILE.read_text())
    words = f"{COMPARE} --nu 0.2 --folds 2 --out out --learner averaging --learner $\\x$.py:Faulty"
    finished = pacbench(words)
    assert finished.status == 1 and "FAILED" in finished.err
    assert "200 rows" in finished.out and "may not hold on real data" in finished.out
    page = (table / "out" / "index.html").read_text()
    assert "<script>" not in page and "<b>" not in page
    assert "&lt;script&gt;" in page and "no luck" in page
    assert "'=cmd()" in (table / "out" / "tables" / "columns.csv").read_text()
    errors = pd.read_csv(table / "out" / "tables" / "errors.csv").set_index("learner")
    assert set(errors.loc["$\\x$.py:Faulty", "failed_folds"]) == {2}
    assert errors.loc["averaging", "error"].max() < 0.3

    other = pacbench(words, "--seed", 1)
    assert other.status == 2 and "choose another folder" in other.err
    assert (table / "out" / "index.html").read_text() == page


def test_a_run_resumes_and_is_drawn_again_without_its_table(pacbench, table):
    first = pacbench(f"{COMPARE} --learner averaging --nu 0.2 --folds 2 --drop 3 --out out")
    page = table / "out" / "index.html"
    text, (lost, *kept) = page.read_text(), sorted(table.glob("out/rows/*"))
    stamps = [path.stat().st_mtime_ns for path in kept]
    lost.unlink()
    refused = pacbench("report out")
    assert refused.status == 2 and page.read_text() == text
    advised = shlex.split(refused.err.partition("Run: pacbench")[2])
    assert pacbench("", *advised, "--jobs", 1).out == first.out
    assert [path.stat().st_mtime_ns for path in kept] == stamps
    (table / "table.csv").unlink()
    page.unlink()
    assert pacbench("report out").out == first.out and page.read_text() == text


def test_a_setting_reaches_one_default_learner(monkeypatch):
    class Planned(Exception):
        pass

    def stop(engine, study):
        raise Planned({cell.label: cell.settings for cell in study.cells().values()})

    monkeypatch.setattr("suite.api.execution.Engine.check", stop)
    settings = {"logistic.C": 0.1, "boosted-trees.max_iter": 5, "l1-polynomial.degree": 3}
    with pytest.raises(Planned) as stopped:
        api.compare(gaussian(), "y", settings=settings, **QUICK)
    assert {name: own for name, own in stopped.value.args[0].items() if own} == {
        "logistic": {"C": 0.1, "max_iter": 1000},
        "boosted-trees": {"max_iter": 5},
        "l1-polynomial": {"degree": 3},
    }


def test_trial_measure_and_sweep_take_a_table(pacbench, table):
    problem = "--problem table.csv --with label=y --learner averaging --jobs 1"
    rows = pacbench(f"trial {problem} -n 180 --trials 12 --json").json
    assert len(rows) == 12 and all(row["loss"] == row["error"] < 0.3 for row in rows)
    assert "nan" not in pacbench(f"trial {problem} -n 20 --trials 2").out
    easy = pacbench(f"measure {problem} --epsilon 0.3 --trials 10 --json").json
    noisy = "--noise rcn --nu 0.4"
    hard = pacbench(f"measure {problem} {noisy} --epsilon 0.01 --trials 10 --json").json
    assert (easy["status"], hard["status"], hard["largest_n"]) == ("reached", "not reached", 180)
    given = {"problem": gaussian(), "options": {"label": "y"}, "trials": 10, "jobs": 1}
    swept = api.sweep("averaging", n=[4, 180], **given).table
    assert set(swept["quantity"]) == {"error"} and swept["measured"][0] > swept["measured"][1]


TRIAL = "trial --learner averaging --jobs 1 --problem"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (f"{COMPARE} --nu 0.5", "nu must be"),
        (f"{COMPARE} --folds 1", "folds must be"),
        (f"{COMPARE} --folds 0", "folds must be"),
        (f"{COMPARE} --set svm.C=1", "is for 'svm'"),
        (f"{COMPARE} --learner averaging --set C=1", "has no parameter 'C'"),
        (f"{COMPARE} --learner robustt", "Did you mean 'robust'"),
        (f"{COMPARE} --drop z", "no column 'z'"),
        (f"{COMPARE} --label 1", "--label is given 2 times"),
        (f"{COMPARE} --learner averaging --out .", "choose another folder"),
        (f"{COMPARE} --learner averaging --out table.csv/out", "cannot write to table.csv/out"),
        (f"{TRIAL} table.csv --with label=y -n 181", "n can be at most 180"),
        (f"{TRIAL} table.csv -n 9", "--with label=COLUMN"),
        (f"{TRIAL} table -n 9", "--problem FILE.csv"),
        (f"{TRIAL} other.csv --with label=y -n 9", "other.csv"),
        (f"{TRIAL} table.csv --with label=y -n 9 --nu 0.1", "needs a --noise"),
        (f"{TRIAL} table.csv --with label=y -n 9 --noise rcn", "needs its rate"),
        (f"{TRIAL} table.csv --with label=y -n 9 --noise tsybakov", "noise must be one of"),
    ],
)
def test_bad_options_get_one_line_before_any_trial(pacbench, table, monkeypatch, words, message):
    monkeypatch.delattr("suite.measure.workers.Workers.measure_cells")
    finished = pacbench(words)
    assert (finished.status, finished.out, finished.err.count("\n")) == (2, "", 1)
    assert message in finished.err and [path.name for path in table.iterdir()] == ["table.csv"]


def test_the_answer_says_where_a_lead_is_real_and_a_tie_goes_to_what_withstands_noise():
    cancer = load_breast_cancer(as_frame=True).frame
    compared = api.compare(cancer, "target", ["adaboost", "robust"], nus=[0.2, 0.3], jobs=1)
    use, given, *noisy = compared.answer.splitlines()
    assert use.startswith("Use robust: it errs on 2.8%")
    assert "adaboost errs least, on 2.1%. Its lead over robust could be chance" in given
    assert "at random, robust has a real lead at 20% and 30% over adaboost." in " ".join(noisy)


def test_a_rare_class_and_a_wide_table_are_refused():
    frame, row = gaussian(60, 1001), np.arange(60)
    with pytest.raises(InputError, match="'True' has only 4 of the 60 rows"):
        api.compare(frame.iloc[:, :2].assign(y=row < 4), "y")
    with pytest.raises(InputError, match="'True' has only 3 of the 12 groups"):
        api.compare(frame.iloc[:, :2].assign(y=row < 15, ward=row // 5), "y", group="ward")
    with pytest.raises(InputError, match="limit of 1,000 columns"):
        api.compare(frame.iloc[:20].assign(y=row[:20] < 10), "y")
