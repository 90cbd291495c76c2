"""`pacbench list`, `run` and `report`."""

import sys
from contextlib import redirect_stdout
from dataclasses import astuple
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from suite.cli import options
from suite.cli.attacks import show_attack
from suite.cli.cross_validation import show_cross_validation
from suite.cli.sweeps import show_sweep
from suite.loading.catalog import LEARNERS, MARGINALS, NOISES, PROBLEMS
from suite.loading.references import is_outside
from suite.wording import plain_text

if TYPE_CHECKING:
    from suite.analysis.regressions.findings import RunComparison
    from suite.results.store import Run

_CATALOGS = {"learners": LEARNERS, "problems": PROBLEMS, "marginals": MARGINALS, "noises": NOISES}


@click.command("list", cls=options.Command)
@click.argument("kind", type=click.Choice([*_CATALOGS, "claims"]))
@options.as_json
def list_command(kind: str, as_json: bool) -> None:
    """List the built-in learners, problems, marginals, noises or claims."""
    if kind == "claims":
        from suite.claims.registry import find_claims

        rows = [(claim.name, claim.title) for claim in find_claims()]
    else:
        rows = [(entry.name, entry.summary) for entry in _CATALOGS[kind].entries.values()]
    if as_json:
        options.print_json([{"name": name, "summary": summary} for name, summary in rows])
    else:
        options.print_table(rows)


_MOST_LINES = 30


@click.command(cls=options.Command)
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--against",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="A baseline run. Also write comparison.html and comparison.md, and exit with 1 if "
    "something got worse.",
)
@options.table
@click.option("--pdf/--no-pdf", default=True, help="Whether a run's figures are saved as PDF too.")
@options.jobs
@options.as_json
def report(
    folder: Path, against: Path | None, table: bool, pdf: bool, jobs: int | None, as_json: bool
) -> int:
    """Write DIR/index.html from the run stored in DIR, without measuring again."""
    from suite.results.store import Run
    from suite.results.study import StudyKind

    stored = Run.open(folder)
    stored.require_rows()
    if against is None and stored.kind is StudyKind.TABLE:
        from suite.compare.scores import CrossValidation
        from suite.report.cross_validation import write_page

        result = CrossValidation(stored)
        return show_cross_validation(result, write_page(result, folder), as_json)
    if against is None and stored.kind is StudyKind.ATTACK:
        from suite.api import Attack

        found = Attack(folder)
        found.report()
        return show_attack(found, as_json)
    if against is None and stored.kind is StudyKind.SWEEP:
        from suite.api import Sweep

        (swept := Sweep(folder)).report()
        return show_sweep(swept, as_json)
    if against is None:
        return show_report(stored, jobs, as_json, table, pdf)
    baseline = Run.open(against)

    from suite.analysis.regressions.runs import compare_runs
    from suite.report.page import write_report

    comparison = compare_runs(baseline, stored)
    written = write_report(stored, jobs or -1, comparison, pdf)
    status = show_comparison(comparison, folder, as_json)
    click.echo(f"Report: {written.page}", err=as_json)
    return status


def show_comparison(comparison: "RunComparison", folder: Path | None, as_json: bool = False) -> int:
    """Print the findings, write them if there is a folder, and return the exit status."""
    from suite.report.regressions import HEADER, write_comparison

    page, findings = folder and write_comparison(comparison, folder), comparison.ranked
    # Without a page, the terminal is the only place to read them all.
    shown = findings[:_MOST_LINES] if page else findings
    if as_json:
        options.print_json([finding.describe() for finding in findings])
    elif findings:
        options.print_table([HEADER, *map(astuple, shown)])
        if len(findings) > len(shown):
            click.echo(f"... and {len(findings) - len(shown)} more")
    click.echo(comparison.summary + (f"\nComparison: {page}" if page else ""), err=as_json)
    return 0 if comparison.passed else 1


def show_report(
    stored: "Run", jobs: int | None, as_json: bool, table: bool = False, pdf: bool = True
) -> int:
    """Write the report, print what it found, and return the exit status."""
    from suite.cli.verdicts import print_findings
    from suite.report.page import write_report

    written = write_report(stored, jobs or -1, pdf=pdf)
    if as_json:
        options.print_json(written.verdicts)
    elif stored.claims:
        print_findings(written.verdicts, table)
    for remark in stored.manifest.get("remarks", []):
        click.echo(remark, err=True)
    for claim in stored.claims:
        for reason in claim.left_out:
            click.echo(f"{claim.name}: no verdict. {plain_text(reason)}", err=True)
    click.echo(f"Report: {written.page}", err=as_json)
    return 0 if written.as_expected else 1


@click.command(cls=options.Command)
@click.argument("claims", nargs=-1)
@click.option(
    "--learner", help=f"Judge this learner in place of the claims' own. {options.LEARNER_HELP}"
)
@options.profile
@options.table
@options.storing
@options.computing()
def run(as_json: bool, table: bool, **request: Any) -> int:
    """Measure CLAIMS, judge them and write the report.

    Each is a name or a path/file.py; the default is all.
    """
    from suite import api

    # A claim's file is run in this process, and may print.
    with redirect_stdout(sys.stderr):
        results = api.run(**request)
    options.report_reuse(results.manifest)
    status = show_report(results, request["jobs"], as_json, table)
    learners = {cell.learner for claim in results.claims for cell in claim.cells.values()}
    watched = [one for one in learners if is_outside(one) or one == request["learner"]]
    return status | options.report_failures(results, watched)
