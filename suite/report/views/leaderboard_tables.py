"""For each family of noise, every learner's draws, labels and time, or its final error."""

from collections.abc import Iterator, Sequence

import pandas as pd

from suite.analysis.intervals import Estimate
from suite.analysis.standings import Place, Standing, place, standings
from suite.analysis.verdicts import Outcome
from suite.report.style import Block, TableBlock, number
from suite.results.cell import describe_value


def render(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    entries = standings(outcomes)
    target = describe_value("epsilon", outcomes[0].readings[0].cell.epsilon)
    for family in dict.fromkeys(entry.family for entry in entries):
        table = _table([entry for entry in entries if entry.family == family])
        known = (
            " The best possible draws are an estimate. For labels it is Fano's lower bound, which "
            "no learner need attain."
        )
        yield TableBlock(
            table,
            f"Brackets are 95% intervals.{known if 'draws ÷ best possible' in table else ''}",
            finding=f"{family}: the cost of reaching {target}, fewest draws first.",
            folded=True,
        )


def _table(entries: Sequence[Standing]) -> pd.DataFrame:
    problems = list(dict.fromkeys(entry.problem for entry in entries))

    def order(entry: Standing) -> tuple[float, ...]:
        measure = entry.costs["draws"] if entry.reached else entry.last_loss
        return problems.index(entry.problem), not entry.reached, measure.value

    def columns(entry: Standing, cost: str) -> dict[str, str]:
        best, rank = entry.best_possible[cost], place(entry, entries, cost)
        return {
            cost: _cost(entry, cost) + (f", {rank}" if rank in (Place.WINS, Place.TIES) else ""),
            f"{cost} ÷ best possible": (
                number(float(f"{entry.costs[cost].value / best:.2g}"))
                if best and entry.reached
                else ""
            ),
        }

    table = pd.DataFrame(
        {
            "problem": entry.problem,
            "learner": entry.learner,
            **columns(entry, "draws"),
            **columns(entry, "labels"),
            "time (ms)": _interval(entry.costs["seconds"].scaled(1000), 2) if entry.reached else "",
            "error at the cap": ""
            if entry.reached
            else f"{_interval(entry.last_loss, 2)}, {entry.status}",
        }
        for entry in sorted(entries, key=order)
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
