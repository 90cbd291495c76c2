"""`pacbench sweep`."""

from typing import Any

import click

from suite.cli import options
from suite.wording import plain_text


@click.command(cls=options.Command)
@options.problem(lists=True)
@click.option("--learner", "learners", multiple=True, required=True, help=options.LEARNER_HELP)
@click.option(
    "--epsilon", type=options.Several(float), help="Measure the cost of reaching this loss."
)
@click.option("-n", "n", type=options.Several(int), help="Measure the loss at this sample size.")
@click.option("--quantity", help="Another column to show, such as labels, seconds or disagreement.")
@options.searching
@click.option("--label", "labels", multiple=True, help="What to call a learner. One for each.")
@click.option("--xlabel", help="The text under the figure.")
@click.option("--ylabel", help="The text beside it.")
@click.option("--title", default="", help="The text above it.")
@options.storing
@options.computing(lists=True)
def sweep(as_json: bool, **request: Any) -> int:
    """Several learners along one list of values, with a figure and tables for a paper.

    Give one of --epsilon, -n, -d, --nu, a --with or a --set a list, as in --epsilon 0.08,0.04,0.02.
    --learner may be repeated, and --set LEARNER.KEY=VALUE is for that learner alone.
    """
    from suite import api
    from suite.report.views.sweep import caption, interval_table

    result = api.sweep(**request)
    if as_json:
        options.print_json(result.table.to_dict("records"))
    else:
        table = interval_table(result.outcomes["sweep"])
        click.echo(plain_text(caption(result.outcomes["sweep"])))
        options.print_table([list(table), *table.to_numpy().tolist()])
    for remark in result.claims[0].assumptions:
        click.echo(remark, err=as_json)
    folder = result.folder
    click.echo(
        f"Figure: {folder / 'figures' / 'sweep.pdf'} and .svg\n"
        f"Tables: {folder / 'tables' / 'sweep.csv'} and sweep-table.tex\n"
        f"Report: {folder / 'index.html'}",
        err=as_json,
    )
    return options.report_failures(
        result, {cell.learner for cell in result.claims[0].cells.values()}
    )
