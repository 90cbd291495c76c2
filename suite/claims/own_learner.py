"""Checks that tell a claim's own learner from any other that keeps the theorem's promise."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from scipy.special import chndtr

from suite.claims import Axis, Bound, Cell, Formula, Level, Rate
from suite.claims.common import LINEAR_IN_D
from suite.results.records import Point
from suite.results.terms import Kind

# A pin gives each point its own value in place of this one.
_MEASURED = Formula("our earlier measurement, no theorem", lambda: 1.0)


@dataclass(frozen=True, kw_only=True)
class Pin(Level):
    """Checks that each cell still gives its value, which we measured on other seeds.

    It is for a constant that no theorem gives. It shows that the learner is unchanged, and not that
    it is right, so a better one fails too. `nox -s mutants -- --pins` measures the values.
    """

    kind = Kind.PIN
    own_learner: bool = True
    values: dict[str, float]
    stated: Formula | None = _MEASURED
    title: str = "As we measured it before"

    def _point(self, cell: Cell) -> Point:
        return replace(super()._point(cell), stated=self.values[cell.key])


def pins(
    cells: Sequence[Cell], axis: Axis, statistic: str = "mean", within: float = 0.2, **columns: Any
) -> list[Pin]:
    """A pin on each column, given its value in each cell. Those have their own sampling error."""
    pin = partial(Pin, cells, axis, statistic=statistic, tolerance=within)
    keys = [cell.key for cell in cells]
    return [pin(quantity=k, values=dict(zip(keys, v, strict=True))) for k, v in columns.items()]


def closed_form(
    cells: Sequence[Cell], axis: Axis, law: Formula, of: str | Formula = "loss", **more: Any
) -> Level:
    # At a fixed n the draws leave nothing to chance.
    more = {"title": "The closed form", **({"tolerance": 0.01} if of == "draws" else {}), **more}
    return Level(cells, axis, law, quantity=of, own_learner=True, **more)


def vanishes(cells: Sequence[Cell], axis: Axis, quantity: str | Formula, title: str) -> Bound:
    """An identity, as a quantity that is 0 in every trial."""
    round_off = Formula("round-off", lambda: 1e-9)
    return Bound(cells, axis, round_off, quantity=quantity, own_learner=True, title=title)


def own_growth(cells: Sequence[Cell], axis: Axis) -> Rate:
    """For a learner with a loose bound, whose error is in fact d over its draws, as ERM's is."""
    product = Formula("error × draws", "loss * draws", name="error_by_draws")
    return Rate(cells, axis, LINEAR_IN_D, quantity=product, own_learner=True, title="Its own rate")


def outvoted(right: float, wrong: float) -> float:
    """The chance that a vote errs, if its counts are Poisson with these means. A tie is a coin."""
    return float(chndtr(2 * wrong, 2, 2 * right) + 1 - chndtr(2 * right, 2, 2 * wrong)) / 2
