"""A claim as a run stores it: text and numbers, with no code, so that any later release reports it.

Text fields are plain text in which $...$ marks mathematics.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Self

import msgspec

from suite.problems.base import Parameters
from suite.results.cell import Cell
from suite.results.terms import Kind, Scale, Sense, Statistic, one_of

CLAIM_NAME = re.compile(r"[a-z0-9][a-z0-9_-]*")
# A stored name becomes part of a path, here and in the report.
SafeName = Annotated[str, msgspec.Meta(pattern=rf"^{CLAIM_NAME.pattern}\Z")]
CellKey = Annotated[str, msgspec.Meta(pattern=r"^[a-z0-9-]+\Z")]
# A formula's column that begins so is read from the rows of each point's control.
OF_CONTROL = "control."


@dataclass(frozen=True)
class Axis:
    """What a check varies.

    Args:
        name: A parameter of the cells, or else a column of their rows.
        label: The axis's text in figures. It should describe the value after scaling.
        scale: A `Scale`, or its text: how a value is transformed before a slope is fitted.
    """

    name: str
    label: str
    scale: Scale = Scale.VALUE

    def __post_init__(self) -> None:
        object.__setattr__(self, "scale", one_of(Scale, self.scale))


@dataclass(frozen=True)
class Curve:
    """A formula drawn beside the measurements. Its values are in the points, or in a column."""

    label: str
    column: str | None = None


@dataclass(frozen=True)
class Point:
    """One cell's place in a check."""

    cell: str
    series: str
    # None when the axis is a column of the cell's rows.
    value: Any
    stated: float | None = None
    reference: float | None = None
    # A cell to set beside it: a rival, a learner that succeeds there, or a fit that is all
    # overhead.
    control: str | None = None


@dataclass(frozen=True)
class CheckRecord:
    """A check as it is stored. docs/format.md describes each field."""

    kind: Kind
    quantity: str
    quantity_label: str
    axis: Axis
    points: list[Point]
    expected: Literal["holds", "violated"] | None
    statistic: Statistic = Statistic.MEAN
    sense: Sense | None = None
    stated: Curve | None = None
    reference: Curve | None = None
    title: str = ""
    note: str = ""
    view: str | None = None
    # A foil of our own making. A counterexample of the source expects "violated" without this.
    foil: bool = False
    # For a level: a lower value passes too.
    at_most: bool = False
    # Each point lies at the epsilon that its cell achieved, and not at the cell's own.
    achieved: bool = False
    # For a foil: the number, from 1, of the check that it is a copy of.
    parent: int | None = None
    # For a rate: slower growth fails too.
    both_sides: bool = False
    # For a level or a pin: the share by which it may be off.
    tolerance: float = 0.15

    @property
    def is_timing(self) -> bool:
        """Whether it reads a clock, and so cannot repeat exactly."""
        return "seconds" in self.quantity

    def columns(self, point: Point) -> list[str]:
        """The columns that it reads from the rows of this point's cell."""
        names = [self.quantity, self.axis.name if point.value is None else None]
        names += [curve.column for curve in (self.stated, self.reference) if curve]
        return [name for name in names if name and not name.startswith(OF_CONTROL)]


@dataclass(frozen=True)
class TableRecord:
    """What a run of `compare` keeps of its table. docs/format.md describes each field."""

    name: str
    classes: tuple[str, str]
    units: Annotated[float, msgspec.Meta(gt=0)]
    giveaways: list[str]
    account: list[str]
    notes: list[str]
    columns: list[tuple[str, str, str]]
    assumptions: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Part:
    """A claim or a grid: one JSON file of a run, and one page of its report."""

    name: SafeName
    cells: dict[CellKey, Cell] = field(default_factory=dict, kw_only=True)

    def describe(self) -> dict[str, Any]:
        """It as JSON data."""
        cells = {key: cell.describe() for key, cell in self.cells.items()}
        return msgspec.to_builtins(vars(self) | {"cells": {}}) | {"cells": cells}

    @classmethod
    def parse(cls, data: dict[str, Any]) -> Self:
        """The inverse of `describe`. It runs and imports nothing."""
        return msgspec.convert(data, cls, dec_hook=lambda kind, values: Parameters(values))

    def _require_cells(self, points: Iterable[Any]) -> None:
        if unknown := {point.cell for point in points} - set(self.cells):
            raise ValueError(f"it does not describe the cell {min(unknown)!r}")


@dataclass(frozen=True)
class ClaimRecord(Part):
    """A claim as it is stored. docs/format.md describes each field."""

    title: str
    section: str
    source: str
    rate: str
    statement: str
    assumptions: list[str]
    departures: list[str]
    checks: list[CheckRecord]
    # The columns that are computed from the others when a cell is measured, by name.
    formulas: dict[str, str] = field(default_factory=dict)
    # Each check that could not judge the learner of this run, with the reason.
    left_out: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._require_cells(point for check in self.checks for point in check.points)
