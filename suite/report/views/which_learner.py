"""The leaderboard's conclusion: for each situation, the learner that spends least of each thing."""

from collections import Counter
from collections.abc import Iterator, Sequence

import pandas as pd

from suite.analysis.standings import Choice, Place, Standing, cheapest, place, standings
from suite.analysis.verdicts import Outcome
from suite.report.style import Block, TableBlock
from suite.wording import literal

_COLUMNS = {
    "draws": "If draws are scarce",
    "labels": "If labels are scarce",
    "seconds": "If time is scarce",
}


def render(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    entries = standings(outcomes)
    situations: dict[str, list[Standing]] = {}
    for entry in entries:
        situations.setdefault(entry.family, []).append(entry)
    situations["Nothing is known"] = entries
    yield TableBlock(
        pd.DataFrame(_advice(name, some) for name, some in situations.items()),
        "Of the learners that reach ε on the most of a situation's "
        "problems, each column names the one with the least geometric mean of that cost, and "
        "after “or” those that the trials cannot tell from it at 95%. In brackets is a learner "
        "that is surely cheaper, but reaches only some of the problems, at least half. This is "
        "computed from the board, and holds for its problems and its ε.",
        "leaderboard-advice",
        finding=_conclusion(entries, outcomes[0].readings[0].cell.epsilon),
        heading="Our advice",
    )
    yield TableBlock(
        _scores(entries),
        "A win needs a 95% interval that is clear of every other learner's. Intervals that "
        "overlap the cheapest one are ties.",
        "leaderboard-scores",
        "On how many problems each learner wins, ties and loses, and on how many it misses ε.",
    )


def _conclusion(entries: Sequence[Standing], epsilon: float | None) -> str:
    choice, problems = cheapest(entries, "draws"), len({entry.problem for entry in entries})
    if choice is None:
        return f"No learner reaches ε = {epsilon:g} on any problem."
    reached = Counter(entry.learner for entry in entries if entry.reached)
    del reached[choice.learner]
    most = max(reached.values(), default=0)
    others = f"No other learner reaches it on more than {most}."
    if most == choice.reached:
        others = "Of the learners that reach as many, none needs clearly fewer draws."
    return literal(
        f"If you know nothing of the noise, use {' or '.join([choice.learner, *choice.tied])}, "
        f"which reaches ε = {epsilon:g} on {choice.reached} of the {problems} problems. {others} "
        "Where the kind of noise is known, another can be cheaper."
    )


def _scores(entries: Sequence[Standing]) -> pd.DataFrame:
    rows = []
    for learner in dict.fromkeys(entry.learner for entry in entries):
        own = [entry for entry in entries if entry.learner == learner]
        row: dict[str, str | int] = {"Learner": learner, "Problems": len(own)}
        for cost in ("draws", "labels"):
            places = Counter(place(entry, entries, cost) for entry in own)
            ranked = (Place.WINS, Place.TIES, Place.LOSES)
            row |= {f"{cost.capitalize()}: {one}": places[one] for one in ranked}
        rows.append(row | {"Misses": places[Place.MISSES]})
    return pd.DataFrame(sorted(rows, key=lambda row: int(row["Misses"]) - int(row["Problems"])))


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
