"""When a change is an alarm.

All changes in the trials are judged at once, to bound the whole run's chance of a false alarm. A
machine's noise is not in the trials, so time and memory go by fixed factors.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import pandas as pd

from suite.analysis.regressions.changes import (
    FEWEST_TRIALS,
    Change,
    Growth,
    chance_of_more_failures,
    pooled_growth,
)
from suite.analysis.regressions.findings import BETTER, BROKEN, NOTE, WORSE, Finding, Pair
from suite.results.store import MEMORY, TIME
from suite.wording import grouped

# The chance that a run raises an alarm when only its random numbers have changed.
FALSE_ALARMS = 0.01
# A smaller change is no regression, however certain it is.
LEAST_GROWTH = math.log(1.05)
# A learner's cells are tested together, sweep by sweep and singly, and its failures together and
# singly. Each of these levels has its share of the chance, and its tests divide that share equally
# (Bonferroni).
_SHARES = {"claim": 0.45, "sweep": 0.15, "cell": 0.1}
_FAILURE_SHARES = {"claim": 0.15, "cell": 0.05}
# The rest is for verdicts that turn.
TURN_SHARE = 1 - sum(_SHARES.values()) - sum(_FAILURE_SHARES.values())

Value = TypeVar("Value")
Subject = tuple[str, str, str]


@dataclass(frozen=True)
class CellDifference(Generic[Value]):
    """A change, or a table of failed trials, in a cell whose rows differ."""

    # Its claim, learner and figure.
    subject: Subject
    sweeps: Sequence[str]
    cell: str
    problem: str
    value: Value


@dataclass(frozen=True)
class _Group(Generic[Value]):
    level: str
    subject: Subject
    where: str
    members: list[CellDifference[Value]]

    @property
    def by_problem(self) -> list[tuple[str, Value]]:
        return [(member.problem, member.value) for member in self.members]


def judge_changes(
    suspects: Sequence[CellDifference[Change]],
) -> tuple[list[Finding], dict[Subject, Growth]]:
    """For each subject and direction the widest group that changed, and each subject's growth."""
    findings: dict[tuple[Subject, str], Finding] = {}
    growths: dict[Subject, Growth] = {}
    for group, threshold in _tests(suspects, _SHARES, lambda change: change.trials < FEWEST_TRIALS):
        growth = pooled_growth(group.by_problem)
        if group.level == "claim" and math.isfinite(growth.error):
            growths.setdefault(group.subject, growth)
        if abs(growth.mean) < LEAST_GROWTH:
            continue
        if growth.chance < threshold:
            status, evidence = (
                WORSE if growth.mean > 0 else BETTER,
                f"p = {max(growth.chance, 1e-99):.0e}",
            )
        elif (
            group.level == "claim"
            and growth.mean > 0
            and group.members[0].value.trials < FEWEST_TRIALS
        ):
            status, evidence = NOTE, "too few trials to tell from chance"
        else:
            continue
        detail = f"{_size([member.value for member in group.members])} {group.where}; {evidence}"
        findings.setdefault((group.subject, status), Finding(status, *group.subject, detail))
    return list(findings.values()), growths


def judge_failures(suspects: Sequence[CellDifference[pd.DataFrame]]) -> list[Finding]:
    findings: dict[Subject, Finding] = {}
    for group, threshold in _tests(suspects, _FAILURE_SHARES):
        table = pd.concat([member.value for member in group.members])
        before, after = int(table["base"].sum()), int(table["head"].sum())
        if after <= before:
            continue
        if not before and after == len(table):
            status = BROKEN
        else:
            status = WORSE if chance_of_more_failures(group.by_problem) < threshold else NOTE
        detail = (
            f"{after} of {len(table)} trials raise or give no number {group.where}; {before} did"
        )
        known = findings.get(group.subject)
        if known is None or (known.status == NOTE and status != NOTE):
            findings[group.subject] = Finding(status, *group.subject, detail)
    return list(findings.values())


def _tests(
    suspects: Sequence[CellDifference[Value]],
    shares: dict[str, float],
    apart: Callable[[Value], Any] = lambda value: None,
) -> Iterator[tuple[_Group[Value], float]]:
    """Each group, the widest first, with the p-value that it has to beat.

    `apart` tells what may not be pooled.
    """
    groups: dict[tuple[str, Subject, str, Any], list[CellDifference[Value]]] = {}
    for level in shares:
        for suspect in suspects:
            for name in {"claim": [""], "sweep": suspect.sweeps, "cell": [suspect.cell]}[level]:
                groups.setdefault((level, suspect.subject, name, apart(suspect.value)), []).append(
                    suspect
                )
    counts = Counter(level for level, *_ in groups)
    for (level, subject, name, _), members in groups.items():
        where = (
            f"at {members[0].cell}"
            if len(members) == 1
            else f"over {len(members)} points {name}".strip()
        )
        yield _Group(level, subject, where, members), FALSE_ALARMS * shares[level] / counts[level]


def _size(changes: Sequence[Change]) -> str:
    if all(change.base > 0 and change.head > 0 for change in changes):
        growth = sum(math.log(change.head / change.base) for change in changes) / len(changes)
        return f"×{math.exp(growth):.3g}"
    base, head = (
        sum(values) / len(changes)
        for values in zip(*((one.base, one.head) for one in changes), strict=True)
    )
    return f"{base:.3g} → {head:.3g}"


# The factor, and the least difference that counts.
_LIMITS = {TIME: (1.5, 5e-6), MEMORY: (1.1, 10.0)}
# A machine's own swings can hide much of a slowdown, so a smaller one already earns a second look.
_SUSPICIOUS_TIME = 1.2
# Each in new processes: among hundreds of timings, one can be unlucky in where its arrays lie.
CONFIRMATIONS = 2


def has_grown(pair: Pair) -> bool:
    factor, least = _LIMITS[pair.metric]
    return pair.head >= factor * pair.base > 0 and pair.head - pair.base >= least


def may_have_grown(pair: Pair) -> bool:
    return has_grown(pair) or (pair.metric == TIME and pair.head >= _SUSPICIOUS_TIME * pair.base)


def confirm_growth(
    first: Mapping[str, Pair], measure_again: Callable[[Sequence[str]], Mapping[str, Pair]]
) -> tuple[list[Pair], list[Finding]]:
    """The latest of each pair, and a finding where further measurements all confirm its growth."""
    pairs = dict(first)
    suspects = [name for name, pair in pairs.items() if may_have_grown(pair)]
    for _ in range(CONFIRMATIONS):
        if suspects:
            pairs |= measure_again(suspects)
            suspects = [name for name in suspects if has_grown(pairs[name])]
    remark = f"confirmed by {CONFIRMATIONS} more measurements"
    grown = (pairs[name] for name in suspects)
    return list(pairs.values()), list(growth_findings(grown, WORSE, remark))


def growth_findings(grown: Iterable[Pair], status: str, remark: str) -> Iterator[Finding]:
    """One finding for each claim, learner and resource, which names the cell that grew most."""
    for pairs in grouped(grown, lambda one: (one.claim, one.learner, one.metric)).values():
        worst = max(pairs, key=lambda pair: pair.head / pair.base)
        others = f" and {len(pairs) - 1} more" if len(pairs) > 1 else ""
        detail = f"×{worst.head / worst.base:.2f} at {worst.cell}{others}; {remark}"
        yield Finding(status, worst.claim, worst.learner, worst.metric, detail)
