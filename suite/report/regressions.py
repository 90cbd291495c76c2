"""A comparison of two runs as a page, as Markdown for a pull request, and as a table."""

import math
import re
from collections.abc import Sequence
from dataclasses import asdict, astuple
from pathlib import Path

import pandas as pd

from suite.analysis.regressions.findings import Pair, RunComparison
from suite.report.assets import Asset, save_block
from suite.report.html import render
from suite.report.style import (
    GUIDE,
    FigureBlock,
    TableBlock,
    add_legend,
    label_log_axis,
    literal,
    new_figure,
    series_style,
    theme,
)
from suite.results.store import write_atomically

HEADER = ("status", "claim", "learner", "figure", "what changed")
# GitHub refuses a comment of more than 65,536 characters.
_MOST_MARKDOWN_ROWS = 60


def write_comparison(comparison: RunComparison, folder: Path) -> Path:
    """Write comparison.html and comparison.md, and return the page."""
    claims: dict[str, list[Pair]] = {}
    for pair in comparison.pairs:
        claims.setdefault(pair.claim, []).append(pair)
    with theme():
        sections = {
            name: _assets(comparison, name, pairs, folder) for name, pairs in claims.items()
        }
    write_atomically(folder / "comparison.md", markdown(comparison))
    write_atomically(
        folder / "comparison.html",
        render("comparison.html", comparison=comparison, sections=sections),
    )
    return folder / "comparison.html"


def markdown(comparison: RunComparison) -> str:
    findings = comparison.ranked
    lines = [
        f"### pacbench: {'passed' if comparison.passed else 'failed'}",
        "",
        _plain(comparison.summary),
        "",
    ]
    if findings:
        lines += ["| " + " | ".join(HEADER) + " |", "|---" * len(HEADER) + "|"]
    for finding in findings[:_MOST_MARKDOWN_ROWS]:
        status, *rest = astuple(finding)
        lines.append(
            "| "
            + " | ".join([f"**{status}**" if finding.fails else status, *map(_code, rest)])
            + " |"
        )
    if len(findings) > _MOST_MARKDOWN_ROWS:
        lines += ["", f"comparison.html has {len(findings) - _MOST_MARKDOWN_ROWS} more."]
    return "\n".join(lines).rstrip() + "\n"


def _plain(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|@#$&~!])", r"\\\1", " ".join(text.split()))


def _code(text: str) -> str:
    """A learner's message can hold anything. In a code span it makes no link, mention or markup."""
    return (
        "`" + " ".join(text.split()).replace("`", "'").replace("\\|", "|").replace("|", r"\|") + "`"
        if text
        else ""
    )


def _assets(
    comparison: RunComparison, claim: str, pairs: Sequence[Pair], folder: Path
) -> dict[str, Asset | None]:
    table = (
        pd.DataFrame(map(asdict, pairs)).drop(columns="claim").rename(columns={"metric": "figure"})
    )
    table["ratio"] = (table["head"] / table["base"]).where(
        (table["base"] > 0) & (table["head"] > 0)
    )
    name = f"comparison.{claim}"
    figure = (
        save_block(_ratios(comparison, claim, table), folder, name)
        if table["ratio"].notna().any()
        else None
    )
    caption = (
        "The cost of reaching the target, where a cell searches for it; otherwise the mean of "
        "its trials."
    )
    return {"figure": figure, "table": save_block(TableBlock(table, caption), folder, name)}


def _ratios(comparison: RunComparison, claim: str, table: pd.DataFrame) -> FigureBlock:
    groups = table.dropna(subset="ratio").groupby(["learner", "figure"], sort=False)["ratio"]
    figure = new_figure(7.2, 0.8 + 0.28 * groups.ngroups)
    ax = figure.add_subplot()
    failing = {
        (one.learner, one.metric) for one in comparison.findings if one.fails and one.claim == claim
    }
    legend, labels = {}, []
    for row, ((learner, name), ratios) in enumerate(groups):
        subject = str(learner), str(name)
        style = series_style(3 if subject in failing else 0)
        (dots,) = ax.plot(
            ratios, [row] * len(ratios), linestyle="", alpha=0.55, markersize=5, **style
        )
        legend["a cell, in a regression" if subject in failing else "a cell"] = dots
        if growth := comparison.growths.get((claim, *subject)):
            centre, margin = ratios.map(math.log).mean(), min(growth.margin, 10)
            ends = [math.exp(centre - margin), math.exp(centre), math.exp(centre + margin)]
            (bar,) = ax.plot(
                ends, [row + 0.27] * 3, color="black", marker="|", markersize=5, linewidth=1.2
            )
            legend["all cells, with a 95% interval"] = bar
        labels.append(literal(": ".join(filter(None, subject))))
    ax.axvline(1, color=GUIDE, linestyle="--", linewidth=1)
    ax.set_xscale("log")
    low, high = ax.get_xlim()
    ax.set(xlim=(min(low, 0.7), max(high, 1.45)), ylim=(len(labels) - 0.4, -0.6))
    ax.set_xlabel("head ÷ base (right of 1 is worse)")
    ax.set_yticks(range(len(labels)), labels)
    label_log_axis(ax.xaxis)
    add_legend(figure, dict(legend))
    return FigureBlock(figure, "Cells with identical rows show only their time and memory.")
