"""From the lists that `sweep` is given to the grid that it measures."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from suite.analysis.grids import INNER, MEASUREMENTS
from suite.api.entrants import Entrant
from suite.api.problems import USUAL_NOISES, chosen_problem
from suite.api.single import ERROR_COLUMNS, STREAM_COLUMNS, remarks_on, search_cap
from suite.claims import EPSILON, NU, NU_LINEAR, Axis, Cell, Scale
from suite.claims.stated import stated_rates
from suite.errors import InputError, TooLargeError
from suite.loading.catalog import reference
from suite.loading.plain import plain
from suite.problems.base import OnlineProblem
from suite.problems.own import load_noise
from suite.results.cell import describe_value
from suite.results.study import Grid, GridPoint

MOST_VALUES, MOST_CELLS = 64, 2000
_DELTA = Axis("delta", r"$\ln(1/\delta)$", Scale.LOG_INVERSE)
_OF_THE_PROBLEM = ("d", "marginal", "noise", "nu")
_USUAL, _WITH, _SET = "", "with", "set"


@dataclass(frozen=True)
class _Swept:
    """One list: where it was given, under which key, and the axis that it becomes."""

    group: str
    key: str
    values: list[Any]
    axis: Axis


class Lists:
    """The arguments of a sweep: the usual ones, the problem's options and the learners' settings.

    A list is swept. So is a tuple among the usual ones, and elsewhere a tuple is one value.
    """

    def __init__(
        self, usual: dict[str, Any], options: dict[str, Any], settings: dict[str, Any]
    ) -> None:
        self.groups = {
            _USUAL: {key: _listed(key, value, tuples=True) for key, value in usual.items()},
            _WITH: {key: _listed(key, value) for key, value in options.items()},
            _SET: {key: _listed(key, value) for key, value in settings.items()},
        }
        self.swept = [
            _Swept(group, key, values, self._axis(group, key, values))
            for group, given in self.groups.items()
            for key, values in given.items()
            if isinstance(values, list)
        ]
        if not self.swept:
            raise InputError("nothing is swept: give a list of values to d, epsilon, nu or another")
        if isinstance(usual["delta"], list | tuple) and usual["epsilon"] is None:
            raise InputError("delta is the share of trials that may miss epsilon, so give one")

    @property
    def settings(self) -> dict[str, Any]:
        return self.groups[_SET]

    def request(self, options: dict[str, Any]) -> dict[str, Any]:
        """The same as a study has them. `options` are as they were given, with a table's own."""
        own = {key: _listed(key, value) for key, value in options.items()}
        return self.groups[_USUAL] | {_WITH: own, _SET: self.settings}

    def _axis(self, group: str, key: str, values: list[Any]) -> Axis:
        """With the scale on which an exponent means something, if there is one."""
        name = key.rpartition(".")[2]
        taken = [
            other.rpartition(".")[2]
            for given in self.groups.values()
            for other, value in given.items()
            if value is not None
        ]
        if group and (taken.count(name) > 1 or name in ("learner", *MEASUREMENTS, *INNER)):
            name = f"{group} {key}"
        label = f"${name}$" if len(name) == 1 else describe_value(name, "").removesuffix(" = ")
        if not all(type(value) in (int, float) for value in values):
            return Axis(name, label, Scale.CATEGORY)
        searches = self.groups[_USUAL]["epsilon"] is not None
        special = {"epsilon": EPSILON, "delta": _DELTA, "nu": NU if searches else NU_LINEAR}
        if not group and name in special:
            return special[name]
        return Axis(name, label, Scale.VALUE if min(values) > 0 else Scale.LINEAR)


def _listed(name: str, value: Any, tuples: bool = False) -> Any:
    """A list of plain values, if it is any kind of list. Anything else is one value."""
    if name in ("noise", "marginal") and tuples:
        if isinstance(value, str) and "," in value:
            value = [part.strip() for part in value.split(",")]
        if callable(value):
            return reference(value)
    if not isinstance(value, list | range | np.ndarray | pd.Series) and not (
        tuples and isinstance(value, tuple)
    ):
        return value
    if not 2 <= len(value) <= MOST_VALUES:
        raise InputError(
            f"a list needs from 2 to {MOST_VALUES} values, and {name} has {len(value)}"
        )
    if name == "noise":
        value = [USUAL_NOISES.get(str(one), one) for one in value]
    values = [reference(one) if tuples and callable(one) else plain(one) for one in value]
    if twice := [one for i, one in enumerate(values) if one in values[:i]]:
        raise InputError(f"the list of {name} has {twice[0]} twice")
    if any(isinstance(one, dict) or one != one for one in values):
        raise InputError(f"the list of {name} can hold only numbers and words")
    return values


def planned_grid(
    lists: Lists,
    entered: Sequence[Entrant],
    problem: Any,
    trials: int,
    max_n: int | None,
    quantity: str | None,
) -> Grid:
    """Each learner at each combination. One that lacks a swept setting has one cell for all."""
    sizes = [len(entered), *(len(one.values) for one in lists.swept)]
    if math.prod(sizes) > MOST_CELLS:
        raise TooLargeError(
            f"the grid has {math.prod(sizes):,} cells (learners and lists: "
            f"{' × '.join(map(str, sizes))}), and the limit is {MOST_CELLS:,}; split the sweep"
        )
    points, cells = {}, {}
    for entrant in entered:
        for at, cell in _cells(lists, entrant, problem, trials, max_n):
            cells[cell.key] = cell
            point = GridPoint(cell.key, entrant.label, at, stated_rates(cell))
            points[entrant.label, str(at)] = point
    usual = {_usual_quantity(cell): None for cell in cells.values()}
    if not quantity and len(usual) > 1:
        raise InputError(
            f"these noises have different losses; choose the quantity {' or '.join(usual)}"
        )
    quantity = quantity or next(iter(usual))
    _require_quantity(quantity, next(iter(cells.values())))
    remarks = dict.fromkeys(text for cell in cells.values() for text in remarks_on(cell.problem))
    axes = [one.axis for one in lists.swept]
    return Grid("sweep", axes, list(points.values()), quantity, cells=cells, remarks=list(remarks))


def _cells(
    lists: Lists, entrant: Entrant, problem: Any, trials: int, max_n: int | None
) -> Iterator[tuple[dict[str, Any], Cell]]:
    for values in itertools.product(*(one.values for one in lists.swept)):
        given, options = dict(lists.groups[_USUAL]), dict(lists.groups[_WITH])
        settings, at = dict(entrant.settings), {}
        for one, value in zip(lists.swept, values, strict=True):
            at[one.axis.name] = str(value) if one.axis.scale is Scale.CATEGORY else value
            if one.group == _SET:
                settings |= {name: value for name, own in settings.items() if own is one.values}
            else:
                (options if one.group == _WITH else given)[one.key] = value
        if at.get("noise") == "none":
            # Beside other noises it stands for ν = 0, whatever theirs is.
            given["nu"] = None
            at |= {"nu": 0.0} if "nu" in at else {}
        made = chosen_problem(problem, options, **{key: given[key] for key in _OF_THE_PROBLEM})
        if given["epsilon"] is None and given["n"] is None and not isinstance(made, OnlineProblem):
            raise InputError("give a target, epsilon, or a sample size, n")
        target = given["epsilon"], given["delta"], given["n"]
        own: dict[str, Any] = {
            "max_n": search_cap(made, max_n),
            "settings": settings,
            "label": entrant.label,
        }
        yield at, Cell(entrant.learner, made, trials, *target, **own)


def _require_quantity(quantity: str, cell: Cell) -> None:
    known = STREAM_COLUMNS if isinstance(cell.problem, OnlineProblem) else ERROR_COLUMNS
    if quantity not in (*known, "loss", "n"):
        raise InputError(
            f"the quantity must be one of {', '.join(known)}, loss or n; got {quantity!r}"
        )


def _usual_quantity(cell: Cell) -> str:
    if cell.searches:
        return "draws"
    if isinstance(cell.problem, OnlineProblem):
        return "mistakes"
    if "noise" not in cell.problem or "table" in cell.problem:
        return "error"
    return "disagreement" if load_noise(cell["noise"]).adversarial else "excess_error"
