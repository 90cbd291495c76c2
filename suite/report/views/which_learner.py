"""The leaderboard's conclusion: for each situation, the learner that spends least of each thing."""

from collections.abc import Iterator, Sequence

import pandas as pd

from suite.analysis.standings import Choice, Standing, cheapest, standings
from suite.analysis.verdicts import Outcome
from suite.catalog import NOISES
from suite.report.style import Block, TableBlock

_COLUMNS = {
    "draws": "If draws are scarce",
    "labels": "If labels are scarce",
    "seconds": "If time is scarce",
}


def render(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    entries = standings(outcomes)
    situations: dict[str, list[Standing]] = {}
    for entry in entries:
        situations.setdefault(_family(entry.noise), []).append(entry)
    situations["Nothing is known"] = entries
    yield TableBlock(
        pd.DataFrame(_advice(name, some) for name, some in situations.items()),
        "Which learner to use when. Of the learners that reach ε on the most of a situation's "
        "problems, each column names the one with the least geometric mean of that cost, and "
        "after “or” those that the trials cannot tell from it at 95%. In brackets is a learner "
        "that is surely cheaper, but reaches only some of the problems, at least half. This is "
        "computed from the tables above, and holds for their d and ε.",
    )


def _family(noise: str) -> str:
    return NOISES.load(noise).family if noise in NOISES.entries else noise


def _advice(situation: str, entries: Sequence[Standing]) -> dict[str, str]:
    choices = {heading: cheapest(entries, cost) for cost, heading in _COLUMNS.items()}
    reached = max((choice.reached for choice in choices.values() if choice), default=0)
    return {
        "Situation": situation,
        "Problems reached": f"{reached} of {len({entry.problem for entry in entries})}",
        **{heading: _named(choice) for heading, choice in choices.items()},
    }


def _named(choice: Choice | None) -> str:
    if choice is None:
        return "no learner"
    names, rival = " or ".join([choice.learner, *choice.tied]), choice.specialist
    if rival is None:
        return names
    return (
        f"{names} ({rival.learner} needs {rival.ratio.value:.2g} times as much, on the "
        f"{rival.reached} it reaches)"
    )
