"""A run's verdicts on the terminal: a summary within 100 columns, and the table of them all."""

import textwrap
from collections.abc import Sequence

import click

from suite.analysis.summary import Row, Takeaway, findings, has_exponent, subject, summary
from suite.cli import options
from suite.results.terms import Verdict
from suite.wording import plain_text

WIDTH = 100
# Up to this many verdicts, the table fits a screen and is printed unasked.
_FEW = 24
_HEADER = ["learner", "check", "exponent", "stated", "verdict"]


def print_findings(rows: Sequence[Row], table: bool) -> None:
    """The table comes first, so that the summary is what stays on the screen."""
    judged = [row for row in rows if row["verdict"] != Verdict.EXHIBIT]
    whole = table or len(judged) <= _FEW
    for claim in dict.fromkeys(row["claim"] for row in judged) if whole else ():
        click.echo(claim)
        lines = [_HEADER, *(_line(row) for row in judged if row["claim"] == claim)]
        options.print_table([["", *line] for line in lines])
        click.echo()
    for finding in findings(rows):
        click.echo("\n".join([*_paragraph(finding), ""]))
    hint = "" if whole else f" Add --table to see all {len(judged):,} verdicts."
    click.echo(textwrap.fill(summary(rows) + hint, WIDTH))


def _paragraph(finding: Takeaway) -> list[str]:
    if not finding.status:
        return _wrapped(finding.text) + _wrapped(", ".join(finding.claims), "  ")
    return _wrapped(finding.text) + [
        line for name, text in finding.claims.items() for line in _wrapped(f"{name}: {text}", "  ")
    ]


def _wrapped(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(
        plain_text(text),
        WIDTH,
        initial_indent=indent,
        subsequent_indent=2 * indent,
        break_on_hyphens=False,
    )


def _line(row: Row) -> list[str]:
    exponent = stated = ""
    if has_exponent(row):
        exponent = f"{row['exponent']:z.2f} [{row['low']:z.2f}, {row['high']:z.2f}]"
        stated = "" if row["stated_exponent"] is None else f"{row['stated_exponent']:z.2f}"
    verdict = row["verdict"]
    if row["against_expectation"]:
        verdict += " (a timing)" if row["timing"] else " (AGAINST EXPECTATION)"
    elif row["foil"]:
        role = "counterexample" if row["counterexample"] else "foil"
        verdict = f"{role} fails, as it should" if verdict == "violated" else f"{verdict} ({role})"
    kind = {"bound": "bound on ", "level": "known ", "pin": "pinned "}.get(row["kind"], "")
    return [row["series"], kind + plain_text(subject(row)), exponent, stated, verdict]
