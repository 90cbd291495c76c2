"""`pacbench list`."""

import click

from suite.catalog import LEARNERS, MARGINALS, NOISES, PROBLEMS
from suite.cli import options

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
