"""What a command was asked to measure, as data: its claims, and its grids of learners."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from suite.results.cell import Cell
from suite.results.records import Axis, ClaimRecord, Part, TableRecord


@dataclass(frozen=True)
class Stated:
    """A stated rate, and its value at one point. Only its growth has a meaning."""

    formula: str
    value: float
    # The parameters that it speaks of. On any other axis the source leaves the growth open.
    axes: list[str]


@dataclass(frozen=True)
class GridPoint:
    """One learner at one value of each axis."""

    cell: str
    series: str
    at: dict[str, Any]
    # By quantity.
    stated: dict[str, Stated] = field(default_factory=dict)


@dataclass(frozen=True)
class Grid(Part):
    """docs/format.md describes each field."""

    axes: list[Axis]
    points: list[GridPoint]
    quantity: str
    quantity_label: str = ""
    title: str = ""
    remarks: list[str] = field(default_factory=list)
    table: TableRecord | None = None

    def __post_init__(self) -> None:
        self._require_cells(self.points)

    @classmethod
    def of_cells(cls, name: str, cells: Sequence[Cell], quantity: str, **texts: Any) -> "Grid":
        """These cells as they come, each in the series of its label."""
        points = [GridPoint(cell.key, cell.label, {}) for cell in cells]
        return cls(name, [], points, quantity, cells={cell.key: cell for cell in cells}, **texts)

    @property
    def searches(self) -> bool:
        """Whether it measures the cost of reaching epsilon, and not the loss at a given size."""
        return next(iter(self.cells.values())).searches


# In a request, the key of the words that follow the command without an option.
ARGUMENTS = "arguments"
# In an attack, the series whose trials are drawn and not scored.
PICTURE = "picture"


class StudyKind(StrEnum):
    """Each but the last is named after the command that makes it."""

    CLAIMS = "run"
    SWEEP = "sweep"
    ATTACK = "attack"
    TABLE = "compare"
    ASV = "asv"


@dataclass(frozen=True)
class Study:
    """The claims to judge and the grids to measure, with the request that they come from.

    The request has a value for each of the command's options. A tuple is an option that is
    repeated, a list is one that is swept, and a dictionary holds KEY=VALUE pairs.
    """

    kind: StudyKind
    request: dict[str, Any] = field(default_factory=dict)
    claims: Sequence[ClaimRecord] = ()
    grids: Sequence[Grid] = ()

    @property
    def parts(self) -> list[Part]:
        return [*self.claims, *self.grids]

    def cells(self) -> dict[str, Cell]:
        return {key: cell for part in self.parts for key, cell in part.cells.items()}

    @property
    def command(self) -> str:
        """The line that measures it again.

        >>> Study(StudyKind.SWEEP, {"d": [2, 4], "learner": ("a", "b"), "set": {"C": 1}}).command
        'pacbench sweep -d 2,4 --learner a --learner b --set C=1'
        """
        options = dict(self.request)
        start = ["nox", "-s", "asv"] if self.kind is StudyKind.ASV else ["pacbench", self.kind]
        words = [*start, *options.pop(ARGUMENTS, ())]
        for name, value in options.items():
            words += self._words(name, value)
        return shlex.join(words)

    def _words(self, name: str, value: Any) -> Iterator[str]:
        flag = f"-{name}" if len(name) == 1 else f"--{name}"
        if isinstance(value, bool):
            yield flag if value else f"--no-{name}"
        elif isinstance(value, Mapping):
            for key, item in value.items():
                swept = self.kind is StudyKind.SWEEP and isinstance(item, list)
                yield from (flag, f"{key}={','.join(map(repr, item if swept else [item]))}")
        elif isinstance(value, list):
            yield from (flag, ",".join(map(str, value)))
        elif value is not None:
            for item in value if isinstance(value, tuple) else [value]:
                yield from (flag, str(item))
