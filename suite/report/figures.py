"""A claim's figures and tables, in the order of its page. A foil stands beside its check."""

import importlib.util
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from suite.analysis.sentences import has_exponent, signed, subject
from suite.analysis.verdicts import Outcome
from suite.errors import InputError
from suite.report.captions import conditions, method, what_to_see
from suite.report.layout import figure_of
from suite.report.panels import cost_panel, curves_panel, has_fitted_constant
from suite.report.style import Block, FigureBlock
from suite.results.records import CheckRecord
from suite.results.terms import Kind, Status
from suite.wording import listed


@dataclass(frozen=True)
class Group:
    """Checks whose figures stand side by side. Each check is the list of its outcomes."""

    checks: list[list[Outcome]] = field(default_factory=list)
    # For the fit times, which share one figure: the title of the check that each belongs to.
    titles: list[str] = field(default_factory=list)

    @property
    def has_foil(self) -> bool:
        return any(judged[0].check.foil for judged in self.checks)

    @property
    def is_timing(self) -> bool:
        check = self.checks[0][0].check
        return check.is_timing and not check.view

    def blocks(self) -> Iterator[tuple[Block, list[Outcome]]]:
        """Each figure or table, with the outcomes that it shows."""
        if self.titles:
            yield _fit_times(self.checks, self.titles), []
            return
        for judged in self.checks:
            yield from _blocks_of(judged)


def groups(outcomes: Sequence[Outcome]) -> list[Group]:
    """A check with its foils first, since that is the claim's test; timings last."""
    by_check: dict[int, list[Outcome]] = {}
    for outcome in outcomes:
        if any(math.isfinite(one.estimate.value) or outcome.check.view for one in outcome.readings):
            by_check.setdefault(outcome.check_number, []).append(outcome)
    found: list[Group] = []
    fit_times = Group()
    for judged in by_check.values():
        check = judged[0].check
        if _is_side_timing(check):
            fit_times.checks.append(judged)
            fit_times.titles.append(_title(found[-1].checks[0]) if found else "")
        elif check.foil and (parent := _parent(check, found)):
            parent.checks.append(judged)
        else:
            found.append(Group([judged]))
    found.sort(key=lambda group: (group.is_timing, not group.has_foil))
    return found + [fit_times] * bool(fit_times.checks)


def blocks(outcomes: Sequence[Outcome]) -> Iterator[Block]:
    """The figures and tables for one claim's outcomes."""
    return (block for group in groups(outcomes) for block, _ in group.blocks())


def _parent(foil: CheckRecord, earlier: Sequence[Group]) -> Group | None:
    """A foil is a changed copy of an earlier check: the latest of those that are most like it."""

    def likeness(group: Group) -> tuple[bool, ...]:
        check = group.checks[0][0].check
        cells, places = ({point.cell for point in one.points} for one in (check, foil))
        return (
            check.axis == foil.axis,
            bool(cells & places),
            check.quantity == foil.quantity,
            check.stated == foil.stated,
            {point.value for point in check.points} == {point.value for point in foil.points},
        )

    same_kind = [group for group in earlier if group.checks[0][0].check.kind is foil.kind]
    return max(reversed(same_kind), key=likeness, default=None)


def _title(outcomes: Sequence[Outcome]) -> str:
    about = subject(outcomes[0].describe())
    return outcomes[0].check.title or about[:1].upper() + about[1:]


def _is_side_timing(check: CheckRecord) -> bool:
    """The unjudged fit time that every rate brings with it."""
    return check.kind is Kind.EXHIBIT and check.is_timing and not (check.title or check.view)


def _blocks_of(outcomes: list[Outcome]) -> Iterator[tuple[Block, list[Outcome]]]:
    check = outcomes[0].check
    if check.view:
        yield from ((block, outcomes) for block in _custom(check.view, outcomes))
        return
    reached = [
        [reading.estimate.status == Status.REACHED for reading in outcome.readings]
        for outcome in outcomes
    ]
    has_costs = check.kind is not Kind.LIMIT or max(map(sum, reached)) >= 2
    if has_costs:
        block = figure_of([cost_panel(outcomes, _title(outcomes))], method(outcomes))
        yield replace(block, finding=what_to_see(outcomes)), outcomes
    # Where a limit is missed, the learning curve shows how.
    for outcome, own in zip(outcomes, reached, strict=True):
        if check.kind is Kind.LIMIT and not (has_costs and all(own)):
            how = "The curve shows the error as the sample grows. " + conditions([outcome])
            block = figure_of([curves_panel(outcome)], how)
            yield replace(block, finding=what_to_see([outcome])), [outcome]


def _fit_times(checks: Sequence[Sequence[Outcome]], titles: Sequence[str]) -> FigureBlock:
    panels, slopes = [], []
    for number, (judged, title) in enumerate(zip(checks, titles, strict=True), 1):
        panels.append(cost_panel(judged, f"({number}) {title}"))
        rows = [row for outcome in judged if has_exponent(row := outcome.describe())]
        slopes += [f"{listed(signed(row['exponent']) for row in rows)} in ({number})"] * bool(rows)
    how = (
        "These are the same fits as in the figures above, with the median time and its 95% "
        "interval. They are not judged, since overhead can fill most of a short fit."
    )
    if any(has_fitted_constant(judged[0].check) for judged in checks):
        how += " A dashed line's constant C is in the CSV."
    finding = "How the time of one fit grows along each sweep."
    finding += f" Its exponents are {'; '.join(slopes)}." * bool(slopes)
    return replace(figure_of(panels, how), finding=finding)


def _custom(view: str, outcomes: Sequence[Outcome]) -> Iterator[Block]:
    # The name comes from a stored file, so it may choose among the views and nothing else.
    module = f"suite.report.views.{view}"
    if not view.isidentifier() or importlib.util.find_spec(module) is None:
        raise InputError(f"this run needs the view {view!r}, which this pacbench does not have")
    yield from importlib.import_module(module).render(outcomes)
