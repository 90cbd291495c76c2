"""The how-to pages' examples run, and give what the pages say.

The cluster's is in test_cluster.py.
"""

import json

from matplotlib.figure import Figure

from suite import api


def test_own_learner(follow):
    (run, trial, adaptive), _ = follow("own-learner.md")
    judged = [
        (row["learner"], row["axis"], row["verdict"])
        for row in run
        if (row["quantity"], row["kind"], row["foil"]) == ("draws", "rate", False)
    ]
    assert judged == [
        ("my.py:Mine", *one) for one in [("d", "tight"), ("epsilon", "tight"), ("nu", "holds")]
    ]
    assert {(row["error_method"], row["failure"]) for row in trial} == {("closed form", None)}
    assert adaptive["status"] == "reached" and adaptive["draws"] > 2 * adaptive["labels"]


def test_own_claim(follow, here):
    (fading, largest), _ = follow("own-claim.md")
    assert fading[0]["verdict"] in ("tight", "holds") and largest[0]["verdict"] == "holds"
    manifests = [json.loads(path.read_text()) for path in here.glob("reports/*/manifest.json")]
    assert sorted(name for one in manifests for name in one["user_code"]) == [
        "fading.py",
        "longest.py",
    ]


def test_own_data(follow, here):
    (rows,), _ = follow("own-data.md", "--folds", 2, "--nu", 0.4)
    given = {
        row["learner"]: row["error"] for row in rows if (row["noise"], row["nu"]) == ("none", 0)
    }
    assert set(given) == {"robust", "averaging", "adaboost", "logistic", "boosted-trees"}
    assert max(given.values()) < 0.1
    assert all(row["error"] > given[row["learner"]] for row in rows if row["noise"] == "rcn")
    assert all(row["low"] <= row["error"] <= row["high"] for row in rows)
    assert "569 rows" in next(here.glob("reports/*/index.html")).read_text()


def test_python(follow, monkeypatch):
    monkeypatch.setattr("suite.measure.workers.cpu_count", lambda: 1)
    _, names = follow("python.md")
    assert (
        list(names["rows"]["error_method"]) == ["monte carlo"] * 5
        and names["rows"]["excess_error"].max() < 0.1
    )
    assert names["cost"]["status"] == "reached"
    assert list(names["verdicts"]["series"]) == ["Median"] * 2
    assert 0.8 < names["verdicts"]["exponent"][0] < 1.4
    assert isinstance(names["figures"][0], Figure) and isinstance(names["figure"], Figure)
    assert list(names["errors"]["learner"].unique()) == ["robust", "logistic", "Pipeline"]

    again = api.Results.open("median")
    assert again.verdicts.equals(names["verdicts"])
    assert set(again.rows(again.points["cell"][0])["trial"]) == set(range(60))
    assert again.report().is_file()
