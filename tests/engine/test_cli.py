import subprocess
import sys

import pytest

AVERAGING = "--learner averaging"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (f"trial -d 3 -n 9 {AVERAGING} --noise rcn --nu 0.5", "nu must be"),
        (f"trial -d 3 -n 9 {AVERAGING} --noise rcn --nu nan", "nu must be"),
        (f"trial -d 3 -n 9 {AVERAGING} --noise rcn --nu -0.1", "nu must be"),
        (f"trial -d 3 -n 9 {AVERAGING} --nu 0.1", "needs a noise model"),
        (f"trial -d 3 -n 9 {AVERAGING} --noise rcn", "needs its rate"),
        (f"trial -d 0 -n 9 {AVERAGING}", "d must be at least 1"),
        (f"trial -d 1 -n 9 {AVERAGING} --noise massart-quadrant --nu 0.1", "d of at least 2"),
        (f"trial -d 3 -n 0 {AVERAGING}", "n must be"),
        (f"trial -d 3 -n 9 {AVERAGING} --trials 0", "trials must be"),
        (f"trial -d 3 -n 9 {AVERAGING} --jobs 0", "--jobs"),
        (f"trial -d 3 -n 9 {AVERAGING} --set colour=red", "no parameter 'colour'"),
        (f"trial -d 3 -n 9 {AVERAGING} --set colour", "key=value"),
        ("trial -d 3 -n 9 --learner max-margin --set solver=other", "solver must be"),
        ("trial -d 3 -n 9 --learner averagin", "Did you mean 'averaging'"),
        ("trial -d 3 -n 9 --learner nowhere.py:Mine", "nowhere.py"),
        (f"trial -d 3 -n 9 {AVERAGING} --marginal torus", "unknown marginal"),
        (f"trial -d 3 -n 9 {AVERAGING} --noise pink --nu 0.1", "unknown noise"),
        (f"trial -d 1000 -n 1000000000 {AVERAGING}", "the limit for one array is 1 GiB"),
        (f"trial -d 1000000000000 -n 1 {AVERAGING}", "the limit for one array is 1 GiB"),
        (
            f"measure -d 100 {AVERAGING} --epsilon 0.1 --max-n 1000000000",
            "the limit for one array is 1 GiB",
        ),
        (f"measure -d 3 {AVERAGING} --epsilon 0", "epsilon must be"),
        (f"measure -d 3 {AVERAGING} --epsilon 1", "epsilon must be"),
        (f"measure -d 3 {AVERAGING} --epsilon nan", "epsilon must be"),
        (f"measure -d 3 {AVERAGING} --epsilon 0.1 --delta 1", "delta must be"),
        (f"measure -d 3 {AVERAGING} --epsilon 0.1 --delta 0.001", "use at least 1,000"),
        (f"measure -d 3 {AVERAGING} --epsilon 1e-7 --marginal cube", "Monte Carlo"),
        (f"measure -d three {AVERAGING} --epsilon 0.1", "not a valid integer"),
        (f"measure -d 3 {AVERAGING} --learner robust --epsilon 0.1", "--learner is given 2 times"),
        (f"trial -d 3 -d 4 -n 9 {AVERAGING}", "-d is given 2 times"),
        (f"trial -d 3 -n 9 {AVERAGING} --set a=1 --set a=2", "a is given twice"),
        (f"trial -d 3 -n 9 {AVERAGING} --with d=4", "d is given twice"),
        (f"trial -d 3 -n 9 {AVERAGING} --with kappa=1", "takes kappa"),
        (f"trial -d 3 -n 9 {AVERAGING} --noise tsybakov --with kappa=big", "needs a kappa above 0"),
        (f"trial -d 3 -n 9 {AVERAGING} --noise tsybakov --nu 0.1", "takes no nu"),
        (f"trial -n 9 {AVERAGING}", "give the dimension"),
        (f"trial -d 3 {AVERAGING}", "give the sample size"),
        (f"trial -n 9 {AVERAGING} --problem conjuntion", "Did you mean 'conjunction'"),
        (f"trial -n 9 {AVERAGING} --problem parity --with m=3", "no option 'm'"),
        (f"trial -n 9 {AVERAGING} --problem cnf -d 5000", "the limit for one array"),
        (f"trial {AVERAGING} --problem experts", "cannot learn from a stream"),
        ("run realisable", "Did you mean 'realizable'"),
        ("run --profile medium", "--profile"),
        ("report nowhere", "holds no run"),
        ("list things", "things"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(pacbench, tmp_path, monkeypatch, words, message):
    monkeypatch.chdir(tmp_path)
    finished = pacbench(words)
    assert (finished.status, finished.out, finished.err.count("\n")) == (2, "", 1)
    assert message in finished.err
    assert not list(tmp_path.iterdir())


def test_a_folder_that_holds_something_else_is_left_alone(pacbench, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert pacbench("run averaging-massart --out", tmp_path).status == 2
    assert pacbench("run averaging-massart --out", tmp_path / "index.html").status == 2
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("index.html", "mine")
    ]


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("learners", {"averaging", "consistent-lp", "max-margin", "localization"}),
        ("marginals", {"gaussian", "ball", "sphere", "cube", "laplace"}),
        ("problems", {"halfspace", "conjunction", "experts", "crowd"}),
        ("noises", {"none", "rcn", "massart-quadrant"}),
        ("claims", {"realizable", "averaging-rcn", "averaging-massart", "localization-massart"}),
    ],
)
def test_list(pacbench, kind, expected):
    listed = pacbench(f"list {kind} --json").json
    assert expected <= {entry["name"] for entry in listed}
    assert all(entry["summary"] and "$" not in entry["summary"] for entry in listed)


def test_a_failed_trial_has_error_1_and_says_why(pacbench):
    finished = pacbench(
        "trial -d 3 -n 200 --noise rcn --nu 0.3 --learner max-margin --trials 2 --json"
    )
    assert finished.status == 1
    assert [
        (row["error"], row["draws"], "not separable" in row["failure"]) for row in finished.json
    ] == [(1, 200, True)] * 2
    assert "all 2 trials failed" in finished.err


def test_plain_output_shows_the_figures(pacbench):
    assert "mean" in pacbench(f"trial -d 3 -n 50 {AVERAGING}").out
    assert (
        "reached epsilon = 0.1 in 90% of trials"
        in pacbench(f"measure -d 3 {AVERAGING} --epsilon 0.1").out
    )


def test_help_imports_no_numerical_library():
    code = (
        "import sys; from suite.cli import main; main(['--help']); sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
