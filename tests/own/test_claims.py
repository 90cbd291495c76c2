from dataclasses import replace

import pytest

from suite import api
from suite.claims import Axis, Bound, Cell, Claim, D, Exhibit, Formula, Limit, Profile, problem
from suite.claims.registry import claim_files, find_claims, opened_claims
from suite.claims.substitution import Substitute
from suite.errors import InputError
from suite.loading.snapshot import Snapshot
from suite.measure.traits import Traits
from suite.problems.halfspace import Halfspace

CLAIM = """
from suite.claims import *
from suite.claims.realizable import realizable as IMPORTED
print("loading")

def noise(along, nu):
    import strength
    return nu * strength.SHARE * (along > 0)

def checks(profile):
    cells = Cell("averaging", problem(d=2, noise=noise, nu=0.2), trials=3, n=50).sweep(d=[2, 3])
    return [Bound(cells, D, Formula("1", lambda: 1), quantity="error")]

CLAIMS = [Claim(name=name, title="<script>", checks=checks) for name in ("one", "two")]
"""


def test_rows_are_reused_until_any_of_the_code_changes(pacbench, here):
    for folder in (here, here / "copy"):
        folder.mkdir(exist_ok=True)
        (folder / "claim.py").write_text(CLAIM)
        (folder / "strength.py").write_text("SHARE = 1.0")
    finished = pacbench("run claim.py --jobs 1 --json --out out")
    assert [(row["claim"], row["verdict"]) for row in finished.json] == [
        ("one", "holds"),
        ("two", "holds"),
    ]
    pages = [path.read_text() for path in (here / "out").rglob("*.html")]
    assert len(pages) == 4 and not any("<script>" in page for page in pages)

    stamps = {path: path.stat().st_mtime_ns for path in here.glob("out/rows/*")}
    first = api.run("claim.py", out="out", jobs=1)
    assert stamps == {path: path.stat().st_mtime_ns for path in stamps}
    assert first.points["measured"].equals(
        api.run(here / "copy" / "claim.py", jobs=1).points["measured"]
    )

    (here / "strength.py").write_text("SHARE = 0.5")
    with pytest.raises(InputError, match="the code of strength"):
        api.run("claim.py", out="out", jobs=1)


def test_an_installed_package_is_identified_too():
    assert set(Snapshot.take(["cleanlab.classification:CleanLearning"]).hashes()) == {"cleanlab"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("CLAIMS =", "#", "defines no claim"),
        ('"two"', '"one"', "two claims are named 'one'"),
        ("sweep(d=", "sweep(dim=", "one: the cell has no parameter 'dim'"),
        ("lambda: 1", "lambda: 1 / 0", "ZeroDivisionError: division by zero (claim.py, line 12)"),
        ('Formula("1"', 'Formula(r"$\\nosuch$"', "cannot typeset"),
        ('"error"', '"eror"', "reads 'eror'"),
        (
            "n=50)",
            "n=50, trial=lambda trial: 1 / 0)",
            "<lambda>: ZeroDivisionError: division by zero",
        ),
        ("n=50)", "n=50, trial=lambda trial: 1)", "must return a dictionary"),
    ],
)
def test_a_mistake_in_a_claim_gets_one_line(pacbench, here, old, new, message):
    text = (
        CLAIM.replace(old, new)
        .replace("noise=noise", "noise='rcn'")
        .replace('print("loading")', "")
    )
    (here / "claim.py").write_text(text)
    finished = pacbench("run claim.py --jobs 1")
    assert (finished.status, finished.out, finished.err.count("\n")) == (2, "", 1)
    assert message in finished.err


MINE = Substitute("my.py:Mine", {"mine": 1}, Traits(parameters=("degree", "mine")))


def substituted(*checks, **more):
    claim = Claim(name="c", title="", checks=lambda _: checks, **more)
    (record,), _ = MINE.records([claim], Profile.QUICK, named=True)
    return sorted((cell.learner, *cell.settings) for cell in record.cells.values())


def test_only_the_learner_under_test_is_replaced():
    tested = Cell("l1-polynomial", problem(d=2), 10, epsilon=0.1, settings={"degree": 3})
    baseline, control = (Cell(name, problem(d=2), 10, epsilon=0.1) for name in ("hinge", "erm"))
    by_degree = tested.sweep(degree=[1]), Axis("degree", "")
    assert substituted(
        Exhibit([baseline], D), Limit([tested], D, control=lambda _: control), Exhibit(*by_degree)
    ) == [
        ("erm",),
        ("hinge",),
        ("my.py:Mine", "mine"),
    ]
    assert substituted(Limit([tested, baseline], D), under_test=["hinge"]) == [
        ("l1-polynomial", "degree"),
        ("my.py:Mine", "mine"),
    ]
    assert substituted(Limit(*by_degree)) == [("my.py:Mine", "degree", "mine")]


def test_a_claim_with_nothing_to_replace_says_so():
    with pytest.raises(InputError, match="c: it measures no learner"):
        substituted(Bound([Cell("", {"d": 2}, 1, n=1)], D, Formula("", lambda: 1)))
    with pytest.raises(InputError, match="only shows the workings of averaging"):
        substituted(
            Exhibit([Cell("averaging", problem(d=2), 1, n=1, trial=print)], D, view="picture")
        )


@pytest.mark.parametrize("name", claim_files())
def test_each_claim_takes_a_learner_or_says_why_not(name):
    try:
        (record,), _ = MINE.records(find_claims([name]), Profile.QUICK, named=True)
    except InputError as error:
        assert (
            "no learner" in str(error)
            or "no other learner" in str(error)
            or "cannot judge" in str(error)
        )
    else:
        assert {cell.learner for cell in record.cells.values() if "mine" in cell.settings} == {
            "my.py:Mine"
        }


def test_a_learner_meets_every_claim_about_a_classifier_of_halfspaces():
    records, skipped = replace(MINE, traits=Traits()).records(
        find_claims(), Profile.QUICK, named=False
    )
    judging = {
        record.name
        for record in records
        for check in record.checks
        if check.kind != "exhibit"
        and any(record.cells[point.cell].learner == "my.py:Mine" for point in check.points)
    }
    about_halfspaces = {
        claim.name
        for claim in find_claims()
        for check in claim.checks(Profile.QUICK)
        if check.kind != "exhibit"
        and check.quantity != "seconds"
        and not check.own_learner
        and any(cell.learner and isinstance(cell.problem, Halfspace) for cell in check.cells)
    } - {"sparse-halfspaces", "least-degree"}
    assert judging == about_halfspaces
    assert judging > {"localization-adversarial", "localization-malicious", "ptas"}
    (reason,) = skipped
    assert reason.startswith("least-degree") and reason.endswith("has the parameter degree")


def test_a_learner_that_survives_a_counterexample_is_no_surprise(pacbench, here):
    (here / "claim.py").write_text(
        "from suite.claims import *\ncell = Cell('averaging', problem(2, "
        "noise='massart-quadrant', nu=0.2), 40, 0.02, max_n=2**14)\nCLAIM = Claim(name='c', "
        "title='', checks=lambda _: [Limit([cell], D, expected='violated')])"
    )
    finished = pacbench("run claim.py --learner localization --jobs 1 --json")
    assert finished.status == 0
    assert [(row["learner"], row["verdict"]) for row in finished.json] == [
        ("averaging", "violated"),
        ("localization", "survives"),
    ]


def test_a_check_that_cannot_judge_a_learner_says_so():
    (record,), _ = MINE.records(find_claims(["kearns-li"]), Profile.QUICK, named=True)
    assert record.left_out and all("consistent_fit" in reason for reason in record.left_out)
    assert "calls" not in {check.quantity for check in record.checks if not check.foil}


def test_a_finished_run_of_users_code_is_measured_again_and_an_unfinished_one_resumes(here):
    (here / "mine.py").write_text(
        "import numpy as np\nclass Mine:\n"
        "  def fit(self, X, y): self.coef_ = np.loadtxt('sign.txt') * (y @ X)\n"
        "  def predict(self, X): return np.where(X @ self.coef_ > 0, 1, -1)"
    )
    cells = Cell("mine.py:Mine", problem(2), 2, n=100).sweep(d=[2, 3])
    claim = Claim(name="c", title="", checks=lambda _: [Exhibit(cells, D, quantity="error")])
    runs = []
    for sign in ("1", "-1"):
        (here / "sign.txt").write_text(sign)
        runs.append(api.run(claim, jobs=1))
    assert runs[0].points["measured"].max() < 0.5 < runs[1].points["measured"].min()
    next(runs[1].folder.glob("rows/*")).unlink()
    assert api.run(claim, jobs=1).folder == runs[1].folder


def test_a_share_stays_between_0_and_1_on_a_linear_axis(tmp_path):
    cells = Cell("averaging", problem(d=2), 30, n=8).sweep(n=[8, 32, 128])
    check = Exhibit(cells, Axis("n", "n"), quantity=Formula("share", "error < 0.1", "good"))
    results = api.run(
        Claim(name="share", title="", checks=lambda _: [check]), tmp_path / "out", jobs=1
    )
    assert 0 <= results.points["low"].min() < 0.9 < results.points["high"].max() == 1
    assert results.figures()[0].axes[0].get_yscale() == "linear"


def test_claims_with_a_lower_order_come_first():
    claims = [Claim(name=f"c{n}", title="", checks=list, order=n % 2) for n in (1, 2, 3, 4)]
    with opened_claims(claims) as (opened, _):
        assert [claim.name for claim in opened] == ["c2", "c4", "c1", "c3"]
