"""A theorem as data: its statement, and the checks that judge it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self, TypeVar

from suite.claims.checks import Check, evaluate, records_of
from suite.errors import InputError
from suite.problems.base import Problem, make_problem
from suite.results.cell import Cell
from suite.results.records import CLAIM_NAME, ClaimRecord

Value = TypeVar("Value")


class Profile(StrEnum):
    """How much to measure: `Profile.QUICK` or `Profile.FULL`.

    Both budget in trials and samples, so results do not depend on the machine.
    """

    QUICK = "quick"
    FULL = "full"

    def pick(self, quick: Value, full: Value) -> Value:
        """Choose a value by profile, as in `trials=profile.pick(60, 300)`."""
        return quick if self is Profile.QUICK else full


def problem(
    d: int, marginal: Any = "gaussian", noise: Any = "none", nu: float = 0.0, **options: Any
) -> Problem:
    """Describe a halfspace problem. `make_problem` describes any other.

    Args:
        marginal: A name from `pacbench list marginals`, or a function `draw(n, d, rng)`.
        noise: A name from `pacbench list noises`, a function that returns flip probabilities, or a
            subclass of `Noise`.
        nu: The noise rate, at least 0 and below 1/2.
        **options: Parameters of the target, the marginal or the noise, such as `sparsity=5`.
    """
    return make_problem(d=d, marginal=marginal, noise=noise, nu=nu, **options)


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A statement, with the checks that judge it.

    Text may hold $mathematics$, in matplotlib's subset of LaTeX.

    Args:
        name: What commands and files call it. It may hold a-z, digits, - and _.
        checks: A function that takes a `Profile`, and returns the list of checks.
        source: Where the claim is made.
        rate: The claimed rate, in a short formula.
        departures: A sentence for each way in which the experiment differs from the source.
        timed_n: The sample size at which a gate times a cell that searches. It may be a function,
            whose arguments are named after parameters of the cell.
        under_test: The learners that `run --learner` replaces. By default they are those of the
            first check that has a verdict.
        section: The heading under which the report lists it.
        order: Claims with a lower number come first. Equal ones stay in the order given.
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

    @classmethod
    def of(cls, **fields: Any) -> Callable[[Callable[[Profile], Sequence[Check]]], Self]:
        """Decorate a function that returns checks, to make it a claim with these other fields.

        The function `my_bound` becomes the claim `my-bound`.
        """
        return lambda checks: cls(name=checks.__name__.replace("_", "-"), checks=checks, **fields)

    def size_to_time(self, cell: Cell) -> int:
        """The n at which a gate times this cell. 0 is the whole of a stream."""
        if not cell.searches:
            return cell.n or 0
        return round(evaluate(self.timed_n, cell)) if callable(self.timed_n) else self.timed_n

    def record(self, profile: Profile, checks: Sequence[Check] | None = None) -> ClaimRecord:
        """The claim at one profile, with its own checks or with these in their place."""
        checks = list(self.checks(profile)) if checks is None else checks
        return ClaimRecord(
            name=self.name,
            title=self.title,
            section=self.section,
            source=self.source,
            rate=self.rate,
            statement=self.statement,
            assumptions=list(self.assumptions),
            departures=list(self.departures),
            checks=records_of(checks),
            cells={cell.key: cell for check in checks for cell in check.all_cells()},
            formulas={
                formula.name: formula.value
                for check in checks
                for formula in check.formulas()
                if formula.name and isinstance(formula.value, str)
            },
        )
