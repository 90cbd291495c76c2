"""A theorem as data: its statement, and the checks that judge it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypeVar

from suite.claims.checks import Check, evaluate
from suite.errors import InputError
from suite.problems.base import Problem, make_problem
from suite.results.cell import Cell
from suite.results.records import CLAIM_NAME, CheckRecord, ClaimRecord

Value = TypeVar("Value")


class Profile(StrEnum):
    """How much to measure.

    Both budget in trials and samples, so results do not depend on the machine.
    """

    QUICK = "quick"
    FULL = "full"

    def pick(self, quick: Value, full: Value) -> Value:
        """The value for this profile."""
        return quick if self is Profile.QUICK else full


def problem(
    d: int, marginal: Any = "gaussian", noise: Any = "none", nu: float = 0.0, **options: Any
) -> Problem:
    """A halfspace problem. `make_problem` makes any other.

    Parameters
    ----------
    d
        The dimension.
    marginal
        A name from `pacbench list marginals`, or a function `draw(n, d, rng)`.
    noise, nu
        A name from `pacbench list noises`, a function or a subclass of `Noise`; and its rate.
    **options
        Options of the target, the marginal or the noise, such as `sparsity=5`.
    """
    return make_problem(d=d, marginal=marginal, noise=noise, nu=nu, **options)


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A statement, with the checks that judge it.

    Text may hold $mathematics$, in matplotlib's subset of LaTeX.

    Parameters
    ----------
    name, title
        Its name in commands and files, and its heading.
    checks
        A function from a `Profile` to the checks.
    source, rate, statement, assumptions, departures
        What the report says of it.
    timed_n
        The n at which asv times a cell that searches, or a function of the cell's parameters.
    under_test
        The learners that `run --learner` replaces. By default, those of the first judged check.
    section, order
        Its section of the report, and its place there.
    """

    name: str
    title: str
    checks: Callable[[Profile], Sequence[Check]]
    source: str = ""
    rate: str = ""
    statement: str = ""
    assumptions: Sequence[str] = ()
    departures: Sequence[str] = ()
    timed_n: int | Callable[..., float] = 1000
    under_test: Sequence[str] = ()
    section: str = ""
    order: float = 0

    def __post_init__(self) -> None:
        if not CLAIM_NAME.fullmatch(self.name):
            raise InputError(
                f"a claim's name may hold only a-z, digits, - and _, got {self.name!r}"
            )

    def size_to_time(self, cell: Cell) -> int:
        """The n at which asv times this cell. 0 is the whole of a stream."""
        if not cell.searches:
            return cell.n or 0
        return round(evaluate(self.timed_n, cell)) if callable(self.timed_n) else self.timed_n

    def record(self, profile: Profile, checks: Sequence[Check] | None = None) -> ClaimRecord:
        """The claim at one profile, with its own checks or with these in their place."""
        checks = list(self.checks(profile)) if checks is None else checks
        records: list[CheckRecord] = []
        for record in (record for check in checks for record in check.records()):
            if not any(_same_timing(record, earlier) for earlier in records):
                records.append(record)
        return ClaimRecord(
            name=self.name,
            title=self.title,
            section=self.section,
            source=self.source,
            rate=self.rate,
            statement=self.statement,
            assumptions=list(self.assumptions),
            departures=list(self.departures),
            checks=records,
            cells={cell.key: cell for check in checks for cell in check.all_cells()},
            formulas={
                formula.name: formula.value
                for check in checks
                for formula in check.formulas()
                if formula.name and isinstance(formula.value, str)
            },
        )


def _same_timing(one: CheckRecord, other: CheckRecord) -> bool:
    """Two rates over the same cells each bring their fit time, and it is shown once."""

    def signature(record: CheckRecord) -> tuple[Any, ...]:
        return (
            record.kind,
            record.quantity,
            record.axis.name,
            [point.cell for point in record.points],
        )

    return one.quantity == "seconds" and signature(one) == signature(other)
