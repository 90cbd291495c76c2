import shutil
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2

from suite import api
from tests.report.browser import faults_of

SMALL = "sweep -d 4 --trials 40 --jobs 1 --learner averaging"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_cost_of_averaging_follows_its_exact_law_and_is_stored(pacbench):
    words = f"{SMALL} --noise rcn --nu 0.1 --epsilon 0.08,0.04,0.02 --json --out out"
    rows = pacbench(words).json
    for row in rows:
        law = chi2.ppf(0.9, 3) / (2 * np.pi * row["value"] ** 2)
        assert (row["learner"], row["axis"], row["quantity"]) == ("averaging", "epsilon", "draws")
        assert row["status"] == "reached" and row["measured"] == pytest.approx(law, rel=0.4)
    assert rows[0]["exponent_low"] < 2 < rows[0]["exponent_high"]
    assert list(pd.read_csv("out/tables/sweep.csv")["measured"]) == pytest.approx(
        [r["measured"] for r in rows]
    )
    assert float(
        ET.parse("out/figures/sweep.svg").getroot().get("width").removesuffix("pt")
    ) == pytest.approx(3.3 * 72)

    kept, lost, _ = sorted(Path("out/rows").iterdir())
    stamp = kept.stat().st_mtime_ns
    lost.unlink()
    assert pacbench(words).json == rows and kept.stat().st_mtime_ns == stamp


@pytest.mark.parametrize(
    ("words", "axis", "quantity"),
    [
        ("-d 3 --learner averaging -n 20,200,2000", "n", "excess_error"),
        ("-d 30,3 --learner averaging -n 100", "d", "excess_error"),
        (
            "-d 3 --learner averaging -n 500 --noise adversarial-tail --nu 0.2,0.01",
            "nu",
            "disagreement",
        ),
        (
            "-d 3 --learner averaging -n 500 --noise malicious-spike --nu 0.1 --with radius=9,1",
            "radius",
            "disagreement",
        ),
        ("-d 3 --learner localization -n 200 --set epsilon=0.2,0.001", "epsilon", "excess_error"),
        ("--problem experts --learner weighted-majority --with m=64,2", "m", "mistakes"),
        ("--problem conjunction --learner conjunction -n 5,500", "n", "excess_error"),
    ],
)
def test_any_list_is_swept(pacbench, words, axis, quantity):
    rows = pacbench(f"sweep --trials 10 --jobs 1 --json {words}").json
    assert {(row["axis"], row["quantity"]) for row in rows} == {(axis, quantity)}
    given = [float(value) for value in words.split(",")[0].replace("=", " ").split()[-1:]]
    first = next(row for row in rows if row["value"] == given[0])
    assert (
        first["measured"]
        == max(row["measured"] for row in rows)
        > 2 * min(row["measured"] for row in rows)
    )


def test_a_learner_without_the_swept_parameter_stays_level():
    result = api.sweep(
        ["localization", "averaging"],
        d=3,
        n=100,
        settings={"epsilon": [0.2, 0.01]},
        trials=5,
        jobs=1,
    )
    assert result.table.groupby("learner")["measured"].nunique().to_dict() == {
        "localization": 2,
        "averaging": 1,
    }


def test_labels_stay_text_in_the_figure_the_csv_and_latex():
    labels = [r"=1+1 \input{x} 50% a_b & $", "[ν]"]
    result = api.sweep(
        ["averaging", "averaging"],
        d=np.arange(2, 4),
        n=50,
        trials=5,
        jobs=1,
        labels=labels,
        ylabel="$\\nosuch$",
        settings={"[ν].fit_intercept": True},
        out="out",
    )
    assert result.table.groupby("learner")["measured"].sum().nunique() == 2
    assert [text.get_text() for text in result.figure().legends[0].get_texts()] == [
        labels[0].replace("$", r"\$"),
        "[ν]",
    ]
    assert faults_of(Path("out").resolve()) == []
    assert "'=1+1" in Path("out/tables/sweep.csv").read_text()
    table = Path("out/tables/sweep-table.tex").read_text()
    assert r"=1+1 \textbackslash{}input\{x\} 50\% a\_b \& \$ & [$\nu$]" in table and table.isascii()
    if shutil.which("pdflatex"):
        Path("paper.tex").write_text(
            r"\documentclass{article}\begin{document}\input{out/tables/sweep-table}\end{document}"
        )
        subprocess.run(["pdflatex", "-halt-on-error", "paper"], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--epsilon 0.1", "nothing is swept"),
        ("--epsilon 0.1,0.05 --noise rcn --nu 0.1,0.2", "only one list"),
        ("--epsilon 0.1,0.1", "twice"),
        ("--epsilon 0.1,", "not a valid float"),
        ("--epsilon 0.1,2", "epsilon must be"),
        ("--epsilon 0.1,nan", "only numbers"),
        ("--epsilon 0.1,0.05 -n 9", "not both"),
        ("--noise rcn --nu 0.1,0.2", "give a target"),
        ("-n 9 --noise rcn,massart-near --nu 0.1", "cannot be swept"),
        ("-n 9 --with colour=1,2", "takes colour"),
        ("-n 9 --with sparsity=2,5", "sparsity must be from 1 to 4"),
        ("-n 9 --set colour=1,2", "no parameter 'colour'"),
        ("-n 9,10 --set other.x=1", "the learners are averaging"),
        ("-n 9,10 --label a --label b", "its own --label"),
        ("-n 9,10 --quantity speed", "speed"),
    ],
)
def test_what_cannot_be_swept_is_refused_before_anything_is_stored(pacbench, words, message):
    finished = pacbench(f"{SMALL} {words}")
    assert (finished.status, finished.out, finished.err.count("\n")) == (2, "", 1)
    assert message in finished.err and not list(Path().iterdir())
