"""The regression gate: two versions of some code, measured on the same trials and compared."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Self

from suite.analysis.regressions.findings import (
    BROKEN,
    MISSING,
    NOTE,
    Finding,
    Origin,
    RunComparison,
)
from suite.analysis.regressions.runs import ComparedRun, cell_names, compare
from suite.claims import Claim
from suite.errors import InputError
from suite.processes.worker import Task
from suite.results.cell import Cell
from suite.tracking.timing import Fit, timed

PARTS = ("trials", "resources")
_MOST_FITS_OF_A_LEARNER = 8


class Breakage(Exception):
    """A side cannot be measured."""

    def __init__(self, detail: str, learner: str = "", is_absent: bool = False) -> None:
        super().__init__(detail)
        self.finding = Finding(MISSING if is_absent else BROKEN, "", learner, "", detail)


class Side(ABC):
    """Code as one checkout has it, run by processes that import from there."""

    origin: Origin
    time_limit: float | None = None

    @abstractmethod
    def same_as(self, base: Self) -> Collection[str]:
        """The keys of the cells that are known to run the same code there."""

    @abstractmethod
    def measure(self) -> ComparedRun:
        """Its claims and their rows. Raises Breakage if there are none to be had."""

    @abstractmethod
    def fits(self) -> list[Fit]:
        """What to time."""

    @abstractmethod
    def timing(self, fit: Fit) -> tuple[Task, tuple[object, ...]]:
        """A task that calls `timing.turn` on this side's code, and its arguments."""


def gate(
    base: Side,
    head: Side,
    parts: Collection[str] = PARTS,
    say: Callable[[str], None] = print,
) -> RunComparison:
    """Whether the head is worse. A base that gives nothing to compare with is an InputError."""
    comparison = RunComparison(base.origin, head.origin)
    if "trials" in parts:
        try:
            say(f"Measuring {head.origin.name}")
            new = head.measure()
        except Breakage as breakage:
            return RunComparison(base.origin, head.origin, [breakage.finding])
        try:
            say(f"Measuring the base, {base.origin.name}")
            old = base.measure()
        except Breakage as breakage:
            raise InputError(
                f"nothing was compared, since the base ({base.origin.name}) cannot be run: "
                f"{breakage}. Name a base that can"
            ) from breakage
        comparison, _ = compare(old, new)
        comparison.findings += _lost(old, new)
    same = head.same_as(base)
    comparison.unchanged_cells = len(same)
    if "resources" in parts and any(fit.cell.key not in same for fit in head.fits()):
        say("Timing both, side by side")
        pairs, findings = timed(base, head, leaving=same)
        comparison.pairs += pairs
        comparison.findings += findings
    if comparison.passed and not (comparison.cells or comparison.pairs or same):
        raise InputError("nothing was compared: the two sides have no cell in common")
    return comparison


def fits_of(
    claim: Claim, cells: Mapping[str, Cell], most: int = _MOST_FITS_OF_A_LEARNER
) -> list[Fit]:
    """Up to `most` of each learner's cells, spread over the claim, at the size that it times."""
    names, fits = cell_names(cells), []
    for learner in dict.fromkeys(cell.learner for cell in cells.values()):
        own = [key for key, cell in cells.items() if cell.learner == learner]
        fits += [
            Fit(claim.name, names[key], cells[key], claim.size_to_time(cells[key]))
            for key in _spread(own, most)
        ]
    return fits


def _spread(keys: Sequence[str], most: int) -> list[str]:
    return list(dict.fromkeys(keys[i * (len(keys) - 1) // (most - 1)] for i in range(most)))


def _lost(old: ComparedRun, new: ComparedRun) -> Iterator[Finding]:
    """The claims, learners and checks that the base has and the head does not. Cells may change."""
    for name, before in old.claims.items():
        if (after := new.claims.get(name)) is None:
            yield Finding(MISSING, name, "", "", "the base has this claim, and the head does not")
            continue
        had, has = ({cell.learner for cell in one.cells.values()} for one in (before, after))
        for learner in sorted(had - has - {""}):
            yield Finding(MISSING, name, learner, "", "the head no longer measures this learner")
        for reason in after.left_out:
            yield Finding(NOTE if reason in before.left_out else MISSING, name, "", "", reason)
