"""A small real run, its files, and its page in a browser."""

import shutil

import pandas as pd
import pytest

from suite.report.points import to_csv
from suite.report.typeset import Typesetter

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
    assert [path.read_bytes()[:4] for path in (folder / "figures").glob("*.pdf")] == [b"%PDF"] * 7

    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    assert pacbench("run averaging-massart --out", folder).status == 2
    assert pacbench("report --json", folder).json == result.json
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


def test_the_page_works_offline_in_a_browser(finished):
    browser_path = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if browser_path is None:
        pytest.skip("no Chromium or Chrome on PATH")
    from playwright.sync_api import sync_playwright

    folder, _ = finished
    address = (folder / "index.html").as_uri()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser_path).new_page(offline=True)
        requests, errors = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.goto(address)
        assert ([url for url in requests if not url.startswith("data:")], errors) == ([address], [])
        assert page.locator("#summary").bounding_box()["y"] < 300
        assert all(
            name in page.inner_text("#summary")
            for name in [*CLAIMS, "violated, as a foil should be"]
        )
        assert "$" not in page.inner_text("body")
        assert (
            page.locator(".statement svg.math").first.evaluate("formula => formula.getBBox().width")
            > 0
        )
        assert (
            page.evaluate("[...document.images].map(image => image.naturalWidth > 200)")
            == [True] * 7
        )
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        for link in page.evaluate("[...document.links].map(link => link.getAttribute('href'))"):
            assert (
                page.locator(link).count() == 1
                if link.startswith("#")
                else (folder / link).is_file()
            )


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
        to_csv(pd.DataFrame({"=name": ["@sum(1)", "plain"], "x": [-1.5, 2]}))
        == "'=name,x\n'@sum(1),-1.5\nplain,2.0\n"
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
    from suite.cli.options import plain_text

    checks = find_claims(["winnow"])[0].record(Profile.QUICK).checks
    first_rate = next(check for check in checks if check.kind == "rate")
    assert [plain_text(axis.label) for axis in (first_rate.axis, LOG_EPSILON)] == [
        "ln n",
        "ln(1/ε)",
    ]
