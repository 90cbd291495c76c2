"""For each noise model, every learner's draws, labels and time, or the error at which it ends."""

from collections.abc import Iterator, Sequence

import pandas as pd

from suite.analysis.intervals import Estimate
from suite.analysis.standings import Standing, standings
from suite.analysis.verdicts import Outcome
from suite.report.style import Block, TableBlock, number
from suite.results.cell import describe_value


def render(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    entries = standings(outcomes)
    target = describe_value("epsilon", outcomes[0].readings[0].cell.epsilon)
    for noise in dict.fromkeys(entry.noise for entry in entries):
        yield TableBlock(
            _table([entry for entry in entries if entry.noise == noise]),
            f"Noise {noise}: the cost of reaching {target}, fewest draws first. Brackets are 95% "
            "intervals.",
        )


def _table(entries: Sequence[Standing]) -> pd.DataFrame:
    marginals = list(dict.fromkeys(entry.marginal for entry in entries))

    def place(entry: Standing) -> tuple[float, ...]:
        measure = entry.costs["draws"] if entry.reached else entry.last_loss
        return marginals.index(entry.marginal), entry.nu, not entry.reached, measure.value

    table = pd.DataFrame(
        {
            entry.noise: f"{entry.marginal}, {describe_value('nu', entry.nu)}",
            "learner": entry.learner,
            "draws": _cost(entry, "draws"),
            "labels": _cost(entry, "labels"),
            "time (ms)": _interval(entry.costs["seconds"].scaled(1000), 2) if entry.reached else "",
            "error at the cap": ""
            if entry.reached
            else f"{_interval(entry.last_loss, 2)}, {entry.status}",
        }
        for entry in sorted(entries, key=place)
    )
    return table.loc[:, (table != "").any()]


def _cost(entry: Standing, name: str) -> str:
    return (
        _interval(entry.costs[name], 3)
        if entry.reached
        else f"cap {number(entry.costs[name].value)}"
    )


def _interval(estimate: Estimate, digits: int) -> str:
    value, low, high = (
        number(float(f"{one:.{digits}g}")) for one in (estimate.value, estimate.low, estimate.high)
    )
    return f"{value} [{low}–{high}]"
