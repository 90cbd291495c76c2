"""A figure's caption: first what to see in it, and then how it was measured."""

from collections.abc import Sequence
from itertools import compress

from suite.analysis.summary import has_exponent, signed, what_was_found
from suite.analysis.verdicts import Outcome
from suite.report.panels import constant, has_fitted_constant
from suite.report.style import number
from suite.results.cell import describe_value
from suite.results.terms import Kind, Scale, Sense, Statistic, Status
from suite.wording import counted, listed, literal, sentence, series_name

_UNSHOWN = ("learner", "label", "min_n", "max_n", "trials", "delta", "pairing")
_COSTS = ("draws", "labels", "mistakes", "seconds")
_MEANT = {
    Sense.SURE: "The bound is for every single trial.",
    Sense.EXPECTATION: "The bound is for the mean.",
    Sense.PROBABILITY: "The bound is for all but a share δ of the trials.",
}


def what_to_see(outcomes: Sequence[Outcome]) -> str:
    """The check's verdicts in words, or the course of an exhibit; and the claim's own note."""
    check = outcomes[0].check
    if check.kind is Kind.EXHIBIT:
        statuses = [one.estimate.status for outcome in outcomes for one in outcome.readings]
        missed = len(statuses) - statuses.count(Status.REACHED)
        said = _course(outcomes)
        if outcomes[0].cells[0].searches and 0 < missed < len(statuses):
            said += f" At {counted(missed, 'more point')}, drawn hollow, the target is missed."
    else:
        said = what_was_found([outcome.describe() for outcome in outcomes])
    return f"{said} {check.note}".strip()


def conditions(outcomes: Sequence[Outcome], intervals: bool = True) -> str:
    """What the cells of a check have in common, and how many trials each has."""
    cells = [cell for outcome in outcomes for cell in outcome.cells]
    check = outcomes[0].check
    varies_delta = not (cells[0].searches or check.sense is Sense.PROBABILITY)
    unshown = [name for name in _UNSHOWN if name != "delta" or varies_delta]
    common = [
        _setting(name, value)
        for name, value in cells[0].parameters.items()
        if name not in unshown
        and _is_plain(value)
        and (name, value) != ("nu", 0)
        # A learner's parameter and a problem's can share a name.
        and cells[0].settings.get(name, value) == value
        and all(cell.parameters.get(name) == value for cell in cells)
    ]
    trials = sorted({cell.trials for cell in cells})
    count = " to ".join(dict.fromkeys(f"{one:,}" for one in (trials[0], trials[-1])))
    said = [
        _worst_of(outcomes),
        f"Fixed: {literal(', '.join(common))}." if common else "",
        "There is one trial." if trials == [1] else f"Each point has {count} trials",
    ]
    ending = "" if trials == [1] else " and a 95% interval." if intervals else "."
    return " ".join(filter(None, said)) + ending


def method(outcomes: Sequence[Outcome]) -> str:
    """How to read the guide line of a cost panel, and the conditions."""
    check, line = outcomes[0].check, ""
    factors = {outcome.series: factor for outcome in outcomes if (factor := constant(outcome))}
    if has_fitted_constant(check) and factors:
        values = listed(
            number(factor) + (f" for {series_name(series)}" if len(outcomes) > 1 else "")
            for series, factor in factors.items()
        )
        line = (
            f"The dashed line has C = {values}, the least that covers the first half of the points."
        )
    elif check.sense and not outcomes[0].cells[0].searches:
        share = "1 − δ" if check.axis.name == "delta" else f"{1 - outcomes[0].cells[0].delta:.0%}"
        statistic = {Statistic.QUANTILE: f"{share} quantile", Statistic.MAX: "largest value"}
        line = (
            f"{_MEANT[check.sense]} A point is the trials' "
            f"{statistic.get(check.statistic, check.statistic)}."
        )
    sizes = f"The fits have {sizes_timed(outcomes)}." if check.is_timing else ""
    return " ".join(filter(None, [line, sizes, conditions(outcomes)]))


def sizes_timed(outcomes: Sequence[Outcome]) -> str:
    """The n of a figure of times. For a search it is the sample that reaches the target."""
    sizes = [
        round(one.curve.cost("n").value if one.curve else one.rows["n"].mean())
        for outcome in outcomes
        for one in outcome.readings
    ]
    return f"n = {' to '.join(dict.fromkeys(map(number, (min(sizes), max(sizes)))))}"


def _course(outcomes: Sequence[Outcome]) -> str:
    """Where the values start and end, since an exhibit has no verdict to tell."""
    check = outcomes[0].check
    known = [
        (outcome, [one for one in outcome.readings if one.estimate.status == Status.REACHED])
        for outcome in outcomes
    ]
    known = [(outcome, readings) for outcome, readings in known if readings]
    if not known:
        return "No point reached its target."
    if check.axis.scale is Scale.CATEGORY:
        parts = []
        for outcome, readings in known:
            worst = max(readings, key=lambda one: one.estimate.value)
            place = f"{literal(str(worst.value))} for {series_name(outcome.series)}"
            parts.append(f"{number(worst.estimate.value)} at {place}")
        return sentence(f"the highest value of {check.quantity_label} is {listed(parts)}")
    sloped = check.stated is not None or check.quantity in _COSTS
    if len(known) > 2 and check.stated and all(outcome.exponent for outcome, _ in known):
        exponents = (
            f"{signed(outcome.describe()['exponent'])} for {series_name(outcome.series)}"
            for outcome, _ in known
        )
        return f"The exponent is {listed(exponents)}."
    if len(known) > 2:
        end = max(known, key=lambda one: len(one[1]))[1][-1].value
        last = sorted(
            (one.estimate.value, series_name(outcome.series))
            for outcome, readings in known
            for one in readings
            if one.value == end
        )
        ends = dict.fromkeys(f"{number(value)} for {name}" for value, name in (last[0], last[-1]))
        place = describe_value(check.axis.name, end)
        verb = "the values run from" if len(ends) > 1 else "the only value is"
        return f"At {place}, {verb} {' to '.join(ends)}."
    parts = []
    for outcome, readings in known:
        ends = dict.fromkeys(number(one.estimate.value) for one in (readings[0], readings[-1]))
        row = outcome.describe()
        slope = f", with exponent {signed(row['exponent'])}" if sloped and has_exponent(row) else ""
        course = ("goes from {} to {}" if len(ends) > 1 else "starts and ends at {}").format(*ends)
        parts.append(f"the curve for {series_name(outcome.series)} {course}{slope}")
    return f"From left to right, {'; '.join(parts)}."


def _worst_of(outcomes: Sequence[Outcome]) -> str:
    """Where cells share a point, say so, and name what they differ in."""
    outcome = outcomes[0]
    points = [point for point in outcome.check.points if point.series == outcome.series]
    sharing = list(compress(outcome.cells, (one.value == points[0].value for one in points)))
    if len(sharing) < 2:
        return ""
    said = f"Each point is the worst of {len(sharing)} cases"
    for name, value in sharing[0].parameters.items():
        values = [str(cell.parameters.get(name)) for cell in sharing]
        if _is_plain(value) and len(set(values)) == len(sharing):
            return literal(f"{said}, with {name.replace('_', ' ')} {listed(values)}.")
    return f"{said}."


def _is_plain(value: object) -> bool:
    """Lists and references to objects in the run mean nothing in a caption."""
    return not (isinstance(value, list | dict | None) or str(value).startswith("#"))


def _setting(name: str, value: object) -> str:
    if isinstance(value, str):
        return f"{name.replace('_', ' ')} {value.rpartition(':')[2]}"
    return describe_value(name, f"{value:,}" if type(value) is int else value)
