"""The commands behind the nox sessions.

They work in a checkout: `python -m suite.cli.tracking --help`.
"""

import sys
from functools import partial
from pathlib import Path

import click

from suite.cli import invoke
from suite.cli.reports import show_comparison, show_report
from suite.errors import InputError
from suite.results.store import exclusive_access
from suite.tracking.asv_runs import Asv
from suite.tracking.collect import collect, measurements
from suite.tracking.commits import default_base, git, resolve
from suite.tracking.gate import PARTS, run_gate
from suite.tracking.sweeps import write_cells


@click.group()
def tracking() -> None:
    """Work with the asv tree of the checkout in the current folder."""


@tracking.command()
@click.argument("claims", nargs=-1)
def cells(claims: tuple[str, ...]) -> None:
    """Write benchmarks/cells from the claims."""
    write_cells(Path("benchmarks/cells"), claims)


@tracking.command()
@click.option("--out", type=click.Path(path_type=Path), default="reports/asv")
def report(out: Path) -> int:
    """Report what asv measured at HEAD, or else at the commit that it measured last."""
    found = measurements(Path.cwd())
    if not found:
        raise InputError("asv has measured nothing here yet; run `nox -s bench` or `asv run`")
    head = git(Path.cwd(), "rev-parse", "HEAD")
    chosen = next((one for one in found if one.commit == head), found[0])
    if chosen.commit != head:
        click.echo(
            f"asv has not measured HEAD, so this is the report of {chosen.commit[:8]}.", err=True
        )
    return show_report(collect(chosen, out), jobs=None, as_json=False)


class _ListOfClaims(click.Command):
    """Reads `--claim A B` as `--claim A --claim B`. click would take B for the base."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelt: list[str] = []
        for word in args:
            spelt += (
                ["--claim", word]
                if spelt[-2:-1] == ["--claim"] and not word.startswith("-")
                else [word]
            )
        return super().parse_args(ctx, spelt)


@tracking.command(cls=_ListOfClaims)
@click.argument("base", required=False)
@click.option("--claim", "claims", multiple=True, metavar="NAME ...", help="Only these claims.")
@click.option(
    "--only", type=click.Choice(list(PARTS)), help="Judge only the trials, or only time and memory."
)
@click.option("--reuse-base", is_flag=True, help="Keep what asv has already measured at BASE.")
@click.option("--profile", type=click.Choice(["quick", "full"]), default="quick")
@click.option("--seed", default=0)
@click.option("--out", type=click.Path(path_type=Path), default="reports/regressions")
def regressions(
    base: str | None,
    claims: tuple[str, ...],
    only: str | None,
    reuse_base: bool,
    profile: str,
    seed: int,
    out: Path,
) -> int:
    """Measure BASE and HEAD through asv, and exit with 1 if HEAD is worse.

    BASE defaults to the commit where HEAD left the main branch; on the main branch, to HEAD's
    parent.
    """
    root = Path.cwd()
    commit = resolve(root, base) if base else default_base(root)
    if edits := git(root, "status", "--porcelain", "--", "suite", "pyproject.toml"):
        click.echo(
            "warning: the gate measures commits, so these uncommitted edits are left "
            f"out:\n{edits}",
            err=True,
        )
    # asv installs every commit into one environment, so a second gate would swap it under the
    # first.
    with exclusive_access(root / ".asv"):
        out.mkdir(parents=True, exist_ok=True)
        for stale in ("asv.log", "comparison.html", "comparison.md"):
            (out / stale).unlink(missing_ok=True)
        asv = Asv(root, profile, seed, out / "asv.log")
        comparison = run_gate(
            asv,
            commit,
            claims,
            [only] if only else PARTS,
            reuse_base,
            partial(click.echo, err=True),
        )
        return show_comparison(comparison, out)


if __name__ == "__main__":
    sys.exit(invoke(tracking))
