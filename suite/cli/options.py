"""Options that several commands share, and the two ways of printing."""

import ast
import json
import math
from collections.abc import Callable, Sequence
from typing import Any

import click

Command = Callable[..., Any]


def _parse_settings(context: click.Context, option: click.Parameter, pairs: Sequence[str]) -> dict[str, Any]:
    settings = {}
    for pair in pairs:
        name, equals, text = (part.strip() for part in pair.partition("="))
        if not (name and equals):
            raise click.BadParameter(f"{pair!r} is not of the form key=value")
        try:
            settings[name] = ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
            json.dumps(settings[name])
        except (ValueError, SyntaxError, TypeError):
            settings[name] = text
    return settings


def _stacked(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


LEARNER_HELP = "A built-in name, package.module:Name or path/file.py:Name."
as_json = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
jobs = click.option("--jobs", type=click.IntRange(min=1), help="Local processes.  [default: all cores]")
computing = _stacked(
    click.option(
        "--set", "settings", multiple=True, metavar="KEY=VALUE", callback=_parse_settings, help="A learner's parameter."
    ),
    click.option("--seed", default=0, help="The same seed gives the same rows."),
    jobs,
    click.option(
        "--time-limit",
        type=float,
        help="Seconds that one trial may take.  [default: 60 for your own learner, else none]",
    ),
    as_json,
)
problem = _stacked(
    click.option("-d", "d", type=int, required=True, help="The dimension."),
    click.option("--marginal", default="gaussian", help="The distribution of x."),
    click.option("--noise", default="none", help="The noise model."),
    click.option("--nu", type=float, help="The noise rate, below 1/2."),
    click.option("--learner", required=True, help=LEARNER_HELP),
)


def warn_of_failures(learner: str, failed: int, total: int, message: str) -> None:
    if failed == total:
        click.echo(
            f"{learner} FAILED: all {total:,} trials failed, and count as error 1. The last: {message}", err=True
        )
    elif failed:
        click.echo(
            f"{learner}: {failed:,} trials failed of {total:,}, and count as error 1. The last: {message}", err=True
        )


def print_json(data: Any) -> None:
    def finite(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: finite(item) for key, item in value.items()}
        if isinstance(value, list):
            return [finite(item) for item in value]
        return None if isinstance(value, float) and not math.isfinite(value) else value

    click.echo(json.dumps(finite(data), indent=1))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(text.ljust(width) for text, width in zip(row, widths, strict=True)).rstrip())
