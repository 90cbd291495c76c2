"""Tables that each end in one sentence, which the overview repeats."""

import math
from collections.abc import Iterator, Sequence

import pandas as pd

from suite.analysis.slopes import combined
from suite.analysis.verdicts import Outcome
from suite.loading.catalog import display_name
from suite.report.style import Block, TableBlock, number
from suite.wording import listed, literal, series_name

_EPSILONS = (0.2, 0.15, 0.125, 0.1)


def multiples(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    """The worst multiple of the bound in each series, and its growth where nu is swept."""
    rows = []
    parts: list[str] = []
    for outcome in (one for one in outcomes if one.readings):
        worst = max(outcome.readings, key=lambda one: one.estimate.value)
        pairs = sorted((cell["d"], cell["nu"]) for cell in outcome.cells)[::-1]
        ends = dict.fromkeys([pairs[0], max(pairs, key=lambda pair: pair[1])])
        where = "{marginal}, {noise}, d = {d}, ν = {nu}, n = {n:,}".format(**worst.cell.parameters)
        rows.append([outcome.series, len(outcome.cells), f"{worst.estimate:.2f}", where])
        reach = "" if parts else listed([f"to d = {d} at ν = {nu}" for d, nu in ends])
        if len(outcome.readings) > 2 and outcome.exponent:
            reach = f"at ν = {worst.value}, rising as 1/(1 − 2ν) to the power "
            reach += f"{outcome.exponent:.2f}"
        parts.append(f"{worst.estimate.value:.1f} {literal(outcome.series)} {reach}".strip())
    yield TableBlock(
        pd.DataFrame(rows, columns=["Setting", "Cases", "Worst multiple", "Its case"]),
        "A multiple is a mean over trials, with its 95% interval.",
        finding=r"As a multiple of the bound $d/((1-2\nu)\,n)$, the worst mean excess error of "
        f"{literal(display_name(outcomes[0].cells[0].learner))} is {'; '.join(parts)}.",
        heading="The multiple of the bound",
    )


def price_of_confidence(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    """The cost at each delta, and its rise for each unit of ln(1/delta), from end to end."""
    rows, parts = [], []
    for outcome in (one for one in outcomes if len(one.readings) > 1):
        first, *_, last = outcome.readings
        units = math.log(first.cell.delta / last.cell.delta)
        rise = (last.estimate.samples - first.estimate.samples) / units
        price = combined(rise, [first.estimate, last.estimate])
        costs = {f"δ = {one.value}": number(one.estimate.value) for one in outcome.readings}
        rows.append({"Learner": outcome.series, **costs, "For each unit": f"{price:.2f}"})
        parts.append(f"{price.value:.2f} for {series_name(outcome.series)}")
    yield TableBlock(
        pd.DataFrame(rows),
        r"Entries are $n\,\epsilon$. The last column is their rise for each unit of "
        r"$\ln(1/\delta)$, with its 95% interval.",
        finding=f"Down to δ = {min(cell.delta for cell in outcomes[0].cells)}, each unit of "
        rf"$\ln(1/\delta)$ costs $c/\epsilon$ more examples, where $c$ is {listed(parts)}.",
        heading="The price of confidence",
    )


def _least_degree(outcome: Outcome, epsilon: float) -> str:
    """The first degree from which on the mean excess error is at most epsilon."""
    ladder = sorted((int(one.value), one.estimate.value) for one in outcome.readings)
    beaten = max((degree for degree, excess in ladder if not excess <= epsilon), default=-1)
    return next((str(degree) for degree, _ in ladder if degree > beaten), f"over {beaten}")


def least_degrees(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    """For each epsilon, the least degree of each series."""
    least = {one.series: [_least_degree(one, e) for e in _EPSILONS] for one in outcomes}
    parts = [f"{listed(degrees)} by {literal(name)}" for name, degrees in least.items()]
    yield TableBlock(
        pd.DataFrame({"ε": _EPSILONS, **least}),
        "A degree counts if its mean excess error, and that of every higher one, is at most ε. "
        "Where a mean lies near ε, another seed can move the answer by one step.",
        finding=f"At ε = {listed(map(str, _EPSILONS))}, the least degree that reaches opt + ε is "
        f"{'; '.join(parts)}.",
        heading="The least degree",
    )
