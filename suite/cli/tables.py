"""`pacbench compare`."""

from pathlib import Path
from typing import Any

import click

from suite.cli import options

_READING = ("positive", "group", "drop", "numeric", "categorical", "header", "separator", "decimal", "encoding")


@click.command(cls=options.Command)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--label", required=True, metavar="COLUMN", help="The column of two classes: a name, or a number from 1.")
@click.option("--positive", metavar="CLASS", help="Set this class against the rest.")
@click.option("--group", multiple=True, metavar="COLUMN", help="Keep rows with the same value here in one fold.")
@click.option("--learner", "learners", multiple=True, help=f"In place of the defaults. {options.LEARNER_HELP}")
@click.option("--nu", "nus", type=float, multiple=True, default=(0.1, 0.2, 0.3, 0.4), help="A noise rate to add.")
@click.option("--folds", type=int, help="Folds of cross-validation.  [default: 10, or 5 above 2,000 rows]")
@click.option("--whiten/--no-whiten", default=True, help="Whiten the columns, or only standardise them.")
@click.option("--drop", multiple=True, metavar="COLUMN", help="Leave this column out.")
@click.option("--numeric", multiple=True, metavar="COLUMN", help="Read it as numbers, and other cells as gaps.")
@click.option("--categorical", multiple=True, metavar="COLUMN", help="Read it as categories.")
@click.option("--header/--no-header", default=None, help="Whether the first line names the columns.")
@click.option("--separator", help="The character between fields, or 'tab'.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark of numbers such as 1,234.")
@click.option("--encoding", default="utf-8-sig", show_default="UTF-8", help="The file's encoding.")
@click.option("--out", type=click.Path(path_type=Path), help="The report's folder.  [default: a new one in reports/]")
@options.computing()
def compare(file: Path, label: str, as_json: bool, **request: Any) -> None:
    """Cross-validate learners on a CSV, TSV, xlsx or Parquet table, as it is and with noisy training labels.

    Options that name a learner, a noise rate or a column may be repeated.
    """
    from suite.tables.table import read_table

    table = read_table(file, label, **{name: request.pop(name) for name in _READING})

    from suite import api
    from suite.compare.comparison import CAVEAT
    from suite.compare.page import error_grid, noises_in

    account = "\n".join([*table.account(), CAVEAT])
    result = api.compare(table, on_start=lambda: click.echo(account, err=as_json), **request)
    page = request["out"] / "index.html" if request["out"] else result.report()
    if as_json:
        options.print_json(result.errors.to_dict("records"))
    else:
        for noise in ["none", *noises_in(result)]:
            click.echo(f"\nError in %, with 95% intervals; noise {noise}")
            options.print_table(error_grid(result, noise))
        click.echo(f"\nAlways predicting the larger class gives {result.majority_error:.1%}.")
    for learner, folds in result.folds.groupby("learner", sort=False):
        if len(messages := folds["failure"].dropna()):
            options.warn_of_failures(str(learner), len(messages), len(folds), messages.iloc[-1])
    click.echo(f"Report: {page}", err=as_json)
