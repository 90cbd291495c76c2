"""A small real run, its files, and its page in a browser."""

import shutil

import pandas as pd
import pytest

from suite.api import Results
from suite.report.assets import to_csv
from suite.report.html import Typesetter
from tests.report.browser import faults_of, offline_page
from tests.report.drawn import assert_drawn_is_saved

CLAIMS = ["averaging-rcn", "averaging-massart"]


@pytest.fixture(scope="module")
def finished(pacbench, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return folder, pacbench(f"run {' '.join(CLAIMS)} --jobs 1 --json --out", folder)


def test_run_from_verdicts_to_files(finished, pacbench):
    folder, result = finished
    assert result.status == 0
    rates = [row for row in result.json if (row["kind"], row["quantity"]) == ("rate", "draws")]
    for row, exponent in zip(rates[:3], [0.9, 2, 0], strict=True):
        assert row["verdict"] in ("tight", "holds") and (row["expected"], row["foil"]) == (
            "holds",
            False,
        )
        assert row["low"] < row["exponent"] == pytest.approx(exponent, abs=0.15)
    foils = [(row["claim"], row["verdict"]) for row in result.json if row["foil"]]
    assert foils == [(claim, "violated") for claim in CLAIMS]
    assert [row["axis"] for row in result.json if row["title"] == "Runtime"] == [
        "d",
        "epsilon",
        "nu",
    ]

    points = pd.read_csv(folder / "tables" / "averaging-rcn.csv").query("kind == 'level'")
    assert (points["measured"] / points["stated"]).between(0.8, 1.25).all()
    assert (points["multiple_of_best"] > 1).all()
    assert [path.read_bytes()[:4] for path in (folder / "figures").glob("*.pdf")] == [b"%PDF"] * 15

    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    assert pacbench("run averaging-massart --out", folder).status == 2
    assert pacbench("report --json", folder).json == result.json
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


def test_the_pages_can_be_read_on_a_phone_a_desktop_and_paper(finished):
    assert faults_of(finished[0]) == []


def test_a_reader_goes_from_the_findings_to_a_claim_and_its_foil(finished):
    with offline_page() as page:
        page.goto((finished[0] / "index.html").as_uri())
        assert page.locator("#findings-of-the-run").bounding_box()["y"] < 300
        assert "defeats Averaging" in page.inner_text("#findings-of-the-run")
        assert "Section 5.2" in page.inner_text("#claim-averaging-rcn")
        page.click("#claim-averaging-rcn a")
        assert "the stated rate is matched" in page.inner_text("#found")
        assert "fails, as it should" in page.inner_text("#foil")
        assert "$" not in page.inner_text("body")
        formula = page.locator(".statement svg.math").first
        assert formula.evaluate("formula => formula.getBBox().width") > 0
        check, foil = (page.locator(f"#figure-{number}").bounding_box() for number in (1, 2))
        assert check["y"] == foil["y"] and "as it should" in page.inner_text("#figure-2")


def test_the_browser_finds_a_verdict_that_is_cut_off(tmp_path):
    (tmp_path / "index.html").write_text(
        '<p style="margin-left: 380px"><span class="verdict">violated</span> <a href="no.csv">a</a>'
    )
    assert sorted(fault.split(": ")[-1][-13:] for fault in faults_of(tmp_path)) == [
        "leads nowhere",
        "olls sideways",
        "violated",
    ]


def test_a_figure_that_differs_from_its_csv_is_noticed(finished, tmp_path):
    figure = Results.open(finished[0]).figures()[0]
    path = finished[0] / "figures" / "averaging-rcn-1.csv"
    assert_drawn_is_saved(figure, path)
    table = pd.read_csv(path)
    moved = table.assign(y=table["y"].where(table["mark"] != "stated", table["y"] * 1.001))
    for wrong in (moved, table[1:], table.drop(columns="low")):
        wrong.to_csv(tmp_path / "wrong.csv")
        with pytest.raises(AssertionError):
            assert_drawn_is_saved(figure, tmp_path / "wrong.csv")


def test_a_figure_from_python_is_saved_without_a_warning(finished, tmp_path, caplog):
    Results.open(finished[0]).figures()[0].savefig(tmp_path / "mine.pdf")
    assert not caplog.records and (tmp_path / "mine.pdf").stat().st_size > 5000


def test_a_new_report_removes_its_old_figures_and_keeps_a_users(finished, pacbench, tmp_path):
    copy = shutil.copytree(finished[0], tmp_path / "copy")
    for name in ("averaging-rcn-99.svg", "mine.pdf"):
        (copy / "figures" / name).write_text("")
    with (copy / ".report-files").open("a") as listing:
        listing.write("figures/averaging-rcn-99.svg\n")
    assert pacbench("report --no-pdf", copy).status == 0
    assert [path.name for path in copy.glob("figures/*.pdf")] == ["mine.pdf"]
    assert not (copy / "figures" / "averaging-rcn-99.svg").exists()
    assert ".pdf" not in (copy / "pages" / "averaging-rcn.html").read_text()


def test_a_learner_that_always_fails_is_named_at_the_top(pacbench, tmp_path):
    (tmp_path / "claim.py").write_text(
        "from suite.claims import *\n"
        "cell = Cell('max-margin', problem(2, noise='rcn', nu=0.4), 10, 0.1, min_n=64, max_n=128)\n"
        "CLAIM = Claim(name='noisy', title='Noisy', checks=lambda profile: [Limit([cell], D)])\n"
    )
    (row,) = pacbench("run --json --out", tmp_path / "run", tmp_path / "claim.py").json
    assert (row["verdict"], row["every_trial_failed"]) == ("inconclusive", True)
    opening = (tmp_path / "run" / "index.html").read_text().partition('id="summary"')[0]
    assert "max-margin failed in every trial" in opening


def test_text_stays_text_beside_mathematics():
    html = Typesetter()("<script>a</script> $x < y$ $\\nonsense<b>$")
    assert html.count("<svg") == 1
    assert "<script" not in html and "<b>" not in html and "x < y" not in html


def test_text_stays_text_in_a_spreadsheet():
    assert (
        to_csv(pd.DataFrame({"=name": ["@sum(1)", "plain"], "x": [-1.5, 2]}), 6)
        == "'=name,x\n'@sum(1),-1.5\nplain,2\n"
    )


def test_a_run_that_has_lost_its_rows_keeps_its_page(finished, pacbench, tmp_path):
    copy = shutil.copytree(finished[0], tmp_path / "copy")
    page = (copy / "index.html").read_bytes()
    for lose in (lambda: next(copy.glob("rows/*")).unlink(), lambda: shutil.rmtree(copy / "rows")):
        lose()
        again = pacbench("report", copy)
        assert again.status == 2 and "nothing was written" in again.err
        assert (copy / "index.html").read_bytes() == page


def test_the_terminal_names_an_axis_as_it_is_judged():
    from suite.claims import LOG_EPSILON, Profile
    from suite.claims.registry import find_claims
    from suite.wording import plain_text

    checks = find_claims(["winnow"])[0].record(Profile.QUICK).checks
    first_rate = next(check for check in checks if check.kind == "rate")
    assert [plain_text(axis.label) for axis in (first_rate.axis, LOG_EPSILON)] == [
        "ln n",
        "ln(1/ε)",
    ]


def test_a_strip_of_ratios_lies_under_its_points(finished):
    figure = Results.open(finished[0]).figures()[0]
    figure.draw_without_rendering()
    above, below = (ax.transData.transform(ax.lines[0].get_xydata()) for ax in figure.axes)
    assert below[:, 0] == pytest.approx(above[:, 0]) and figure.axes[0].get_xscale() == "log"


def test_a_notebook_shows_a_table_and_a_figure(finished):
    html = Results.open(finished[0])._repr_html_()
    assert "<td>violated</td>" in html and html.count("<img") == 1
