"""A table with trusted labels: how they are read, what they may decide, and the noise they show."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from suite import api
from suite.api.cross_validation import table_problem
from suite.arrays import signs
from suite.compare.flips import flip_rows, noise_model, warnings_about
from suite.compare.scores import Flips
from suite.errors import InputError
from suite.measure.trial import Trial
from suite.problems.table import Data
from suite.results.cell import Cell
from tests.report.browser import faults_of

# The probability of a flip, by the signed distance from the true boundary.
NOISES = {
    "none": lambda along: 0,
    "random": lambda along: 0.15,
    "class-conditional": lambda along: np.where(along > 0, 0.3, 0.05),
    "boundary": lambda along: 0.5 * np.maximum(1 - abs(along) / 0.8, 0),
    "both": lambda along: np.where(along > 0, 0.5, 0.1) * np.maximum(1 - abs(along) / 1.5, 0),
    "far from the boundary": lambda along: 0.3 * (abs(along) > 1),
}


def noisy_data(noise, seed, rows=1500, gold_rows=1000, offset=0.5, group_size=1):
    """The rows of a group are near copies, and are flipped together."""
    rng, groups = np.random.default_rng(seed), np.arange(rows) // group_size
    X = rng.standard_normal((rows, 3))[groups] + 0.01 * rng.standard_normal((rows, 3))
    along = X[:, 0] - offset
    y = signs(along) * signs(rng.random(rows)[groups] >= NOISES[noise](along))
    gold = signs(along) * (rng.permutation(rows) < gold_rows)
    return Data(X, np.empty((rows, 0)), y, groups, gold)


def flips_of(data):
    return Flips(pd.DataFrame(flip_rows(data)))


def frame_of(data, label=("no", "yes"), gold=("no", "yes", None)):
    columns = {
        "y": np.array(label, object)[(data.y > 0).astype(int)],
        "gold": np.array(gold, object)[np.select([data.gold < 0, data.gold > 0], [0, 1], 2)],
    }
    return pd.DataFrame(data.numbers, columns=["a", "b", "c"]).assign(**columns)


SMALL = noisy_data("class-conditional", 0, rows=300, gold_rows=200)


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("label", "gold"),
    [
        (("no", "yes"), (" No", "YES.", "")),
        ((0, 1), (0.0, 1.0, np.nan)),
        ((0, 1), ("0,0", "1,0", "?")),
        ((False, True), (0.0, 1.0, np.nan)),
        (("N", "Y"), (False, True, "-")),
    ],
)
def test_gold_is_matched_to_the_label_however_it_is_spelt(label, gold, suffix, here):
    frame = frame_of(SMALL, label, gold)[["gold", "a", "b", "c", "y"]].head(60)
    (frame.to_csv if suffix == "csv" else frame.to_excel)(f"table.{suffix}", index=False)
    table = api.read_table(f"table.{suffix}", "y", gold="gold")
    assert list(table.gold) == list(SMALL.gold[:60]) and list(table.y) == list(SMALL.y[:60])
    assert [column.name for column in table.columns] == ["a", "b", "c"]


def test_gold_is_matched_by_class_and_not_by_order():
    frame = pd.DataFrame(
        {"a": [1.5, 2.5, 0.5, 4.5, 3.5, 7.5], "y": ["cat", "dog", "emu", "dog", "cat", None]}
    ).assign(gold=["Dog", "fox", "emu", "unknown", "cat", "dog"])
    table = api.read_table(frame, "y", gold="gold", positive="dog")
    assert list(table.gold) == [1, -1, -1, 0, -1]
    assert "count as not 'dog': 'fox'" in table.assumptions[0]
    assert "want of a label: row 6" in table.notes[0] and "4 of the 5 rows" in table.notes[1]


@pytest.mark.parametrize(
    ("gold", "options", "message"),
    [
        (("no", "yse", None), {}, r"row \d+ has 'yse', which is none of the label's classes"),
        (("p", "q", None), {"positive": "yes"}, "none of the label's classes"),
        ((None, None, None), {}, "no row of the class"),
        ((None, "yes", None), {}, "no row of the class 'no'"),
        (("no", "yes", None), {"gold": "y"}, "cannot also be the --gold"),
        (("no", "yes", None), {"group": "gold"}, "must not reach training"),
        (("no", "yes", None), {"categorical": "gold"}, "must not reach training"),
    ],
)
def test_gold_that_cannot_serve_is_refused(gold, options, message):
    with pytest.raises(InputError, match=message):
        api.read_table(frame_of(SMALL, gold=gold), "y", **({"gold": "gold"} | options))


def test_a_second_copy_of_the_gold_labels_is_named_as_a_leak():
    frame = frame_of(SMALL).assign(audit=lambda frame: frame["gold"])
    assert "audit" in api.read_table(frame, "y", gold="gold").giveaways


def test_gold_decides_nothing_in_training():
    def samples(frame, **gold):
        problem = table_problem(api.read_table(frame, "y", **gold), folds=3, whiten=True)
        cell = Cell("", problem.but(noise="massart-quadrant", nu=0.2), 3, n=100)
        oracles = [Trial(cell, 100, 0, index).instance().oracle() for index in range(3)]
        return [np.column_stack(oracle.examples(100)) for oracle in oracles]

    frame = frame_of(SMALL)
    assert np.array_equal(samples(frame, gold="gold"), samples(frame.drop(columns="gold")))


class FirstColumn:
    """Ignores its labels, so that its error is known without any folds."""

    def fit(self, X, y):
        return self

    def predict(self, X):
        return np.where(X[:, 0] > 0, 1, -1)


def test_each_gold_row_counts_once_however_they_fall_into_folds():
    gold_rows = 12
    data = noisy_data("random", 0, rows=25, gold_rows=gold_rows, offset=0)
    guess = signs(data.numbers[:, 0] + data.numbers[:, 1])
    frame = frame_of(data).assign(a=guess)
    compared = api.compare(frame, "y", FirstColumn, gold="gold", nus=[], folds=10, jobs=1)
    assert compared.folds["error"].isna().any(), "some fold should have no gold row"
    (found,) = compared.errors.itertuples()
    wrong = guess != data.gold
    assert found.error == pytest.approx(wrong[data.gold != 0].mean())
    assert found.error_positive == pytest.approx(wrong[data.gold > 0].mean())
    wilson = stats.binomtest(wrong[data.gold != 0].sum(), gold_rows).proportion_ci(method="wilson")
    assert found.low <= wilson.low + 1e-9 and wilson.high - 1e-9 <= found.high
    assert compared.noise_model == "too few to tell"


def test_the_terminal_and_the_page_describe_the_noise(pacbench, here):
    names = ("<b>no</b>", "$\\yes$")
    frame_of(SMALL, names, (*names, None)).to_csv("table.csv", index=False)
    command = "compare table.csv --label y --gold gold --learner averaging --nu 0 --folds 2"
    finished = pacbench(command, "--jobs", 1, "--out", "run")
    flips = np.sum(SMALL.y * SMALL.gold < 0)
    assert f"differs from gold in {flips} of 200 rows" in finished.out
    assert "resembles class-conditional noise" in finished.out
    page = (here / "run" / "index.html").read_text()
    assert "nearest fifth" in page and "--gold gold" in page and "<b>no" not in page
    rates = pd.read_csv("run/tables/flips.csv", index_col="place")
    assert rates["flips"].filter(like="fifth").sum() == rates["flips"]["all"] == flips
    (here / "table.csv").unlink()
    assert pacbench("report run").out == finished.out
    assert faults_of(here / "run") == []
    assert len(api.Results.open("run").points) == 5 + len(rates)


@pytest.mark.parametrize("noise", NOISES)
def test_each_noise_is_recognised(noise):
    found = Counter(noise_model(flips_of(noisy_data(noise, seed))) for seed in range(10))
    assert found[noise] >= 8


def test_groups_that_are_flipped_together_are_no_evidence_of_a_pattern():
    tables = (noisy_data("random", seed, group_size=15) for seed in range(10))
    found = Counter(noise_model(flips_of(data)) for data in tables)
    assert found["random"] + found["too few to tell"] >= 8


@pytest.mark.parametrize("noise", ["none", "random", "both"])
def test_a_few_gold_rows_tell_nothing(noise):
    assert noise_model(flips_of(noisy_data(noise, 0, gold_rows=25))) == "too few to tell"


def test_gold_that_is_reversed_or_no_random_sample_is_pointed_out():
    data = noisy_data("random", 0)
    assert warnings_about(flips_of(data)) == []
    plain = (data.numbers, data.categories, data.y, data.groups)
    (reversal,) = warnings_about(flips_of(Data(*plain, -data.gold)))
    (sample,) = warnings_about(flips_of(Data(*plain, data.gold * (data.y > 0))))
    assert "code the classes alike" in reversal and "no random sample" in sample


@pytest.mark.filterwarnings("ignore:Errors are counted against", "ignore:The column .a. alone")
def test_the_rows_that_a_target_needs_are_measured_against_gold(here):
    frame = frame_of(noisy_data("random", 0, rows=600, gold_rows=400, offset=0))
    asked = {"trials": 2, "delta": 0.5, "max_n": 10**6, "jobs": 1}
    options = {"label": "y", "gold": "gold", "folds": 2}
    # Against the table's own labels, no learner could get below their noise rate of 0.15.
    swept = api.sweep("averaging", problem=frame, options=options, epsilon=[0.12, 1e-3], **asked)
    assert list(swept.table["status"]) == ["reached", "not reached"]
    assert swept.table["measured"][0] < swept.table["measured"][1] == 300
    assert "against the gold labels" in (swept.folder / "index.html").read_text()
    with pytest.raises(InputError, match="give --with folds=40"):
        api.measure("averaging", epsilon=0.1, problem=frame, options=options | {"folds": 50})


def test_a_target_beyond_a_table_is_not_reached_and_never_stalled(here):
    rng = np.random.default_rng(0)
    x = rng.standard_normal(3000)
    table = pd.DataFrame({"x": x, "label": (x > 0) ^ (rng.random(3000) < 0.3)})
    given = {"problem": table, "options": {"label": "label"}, "trials": 20, "jobs": 1}
    swept = api.sweep("averaging", epsilon=[0.45, 0.01], **given)
    assert list(swept.table["status"]) == ["reached", "not reached"]
