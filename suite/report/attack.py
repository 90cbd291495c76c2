"""The page of an attack, and the file of the problem that it found."""

from pathlib import Path

from suite.analysis.attacks import PROBLEM_FILE, Findings
from suite.analysis.verdicts import judge_stored
from suite.problems.files import problem_text
from suite.report.assets import Shelf
from suite.report.figures import blocks
from suite.report.html import render
from suite.report.style import theme
from suite.results.store import Run, write_atomically


def write_attack(run: Run) -> Path:
    """Write index.html, with the problem, the figures and the tables beside it."""
    (claim,) = run.claims
    outcomes = judge_stored(run, claim)
    findings = Findings(outcomes)
    figures = findings.describe()
    text = problem_text(
        findings.cell.problem.parameters,
        command=run.manifest["command"],
        measured={name: float(f"{figures[name]:.3g}") for name in ("found", "built_in")},
    )
    write_atomically(run.folder / PROBLEM_FILE, text)
    with theme():
        assets = list(map(Shelf(run.folder, "attack").save, blocks(outcomes)))
    page = render(
        "attack.html",
        claim=claim,
        findings=findings,
        assets=assets,
        problem=text,
        problem_file=PROBLEM_FILE,
        manifest=run.manifest,
    )
    write_atomically(run.folder / "index.html", page)
    return run.folder / "index.html"
