"""The reference report can be read from a clone, and the README says what it says."""

import re
from pathlib import Path

from suite.claims.registry import claim_files
from suite.loading.catalog import LEARNERS
from tests.report.browser import faults_of

ROOT = Path(__file__).parent.parent.parent
REFERENCE = ROOT / "reports" / "reference"
README = (ROOT / "README.md").read_text(encoding="utf-8")


def numbers(text):
    return set(re.findall(r"\d+(?:[.,]\d+)*", text))


def test_it_is_small_and_has_a_page_for_every_claim():
    shown = [*REFERENCE.glob("*.html"), *REFERENCE.glob("[fpt]*/*")]
    assert sum(path.stat().st_size for path in shown) < 12_000_000
    assert (REFERENCE / "index.html").stat().st_size < 500_000
    pages = {path.stem for path in REFERENCE.glob("pages/*.html")}
    assert {page for page in pages if not page.startswith("asv-")} == set(claim_files())
    drawn, saved = (
        {one.stem for one in REFERENCE.glob(f"figures/*.{kind}")} for kind in ("svg", "csv")
    )
    assert drawn == saved


def test_every_page_and_figure_can_be_read_on_a_phone_a_desktop_and_paper():
    assert faults_of(REFERENCE) == []


def test_each_number_in_the_readmes_findings_stands_in_the_findings_of_its_page():
    assert f"{len(LEARNERS.entries)} learners" in README
    findings = re.findall(r"^\d\. (.+?)\[Evidence\]\((.+?)\)", README, re.MULTILINE | re.DOTALL)
    assert len(findings) == 5
    for said, link in findings:
        body = (ROOT / link).read_text(encoding="utf-8").partition("<body>")[2]
        before_any_figure = re.sub(r"<[^>]+>", " ", body.partition("<figure")[0])
        assert numbers(said) <= numbers(before_any_figure), said
