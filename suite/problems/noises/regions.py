"""Bounded noise that is described by data: the regions in which labels may be flipped."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from suite.arrays import Array, Floats, signs
from suite.problems.noises.adversarial import turn
from suite.problems.noises.base import PlanarNoise
from suite.problems.options import Length, Record, Share, records

Degrees = Annotated[float, msgspec.Meta(ge=0, le=180)]
# An upper end of None is open.
Ends = tuple[Length, Length | None]
EVERYWHERE: Ends = (0, None)


class Ring(Record, frozen=True, kw_only=True):
    """Points at some distance from the origin of the plane, of one true label or of both."""

    radius: Ends = EVERYWHERE
    label: Literal[-1, 1] | None = None

    def __post_init__(self) -> None:
        require_rising("radius", self.radius)

    def holds(self, along: Floats, radius: Floats) -> Array:
        """Which points lie in it."""
        inside = within(radius, self.radius)
        return inside if self.label is None else inside & (signs(along) == self.label)


class Region(Ring, frozen=True, kw_only=True):
    """A part of a ring, where the flip probability is the share `noise` of nu."""

    noise: Share
    angle: tuple[Degrees, Degrees] = (0, 180)
    distance: Ends = EVERYWHERE

    def __post_init__(self) -> None:
        super().__post_init__()
        require_rising("angle", self.angle)
        require_rising("distance", self.distance)


def require_rising(name: str, ends: Ends) -> None:
    """Refuse a range that holds nothing."""
    if ends[1] is not None and ends[0] >= ends[1]:
        raise ValueError(f"{name} must run from less to more")


def within(values: Floats, ends: Ends) -> Array:
    return (values >= ends[0]) if ends[1] is None else (values >= ends[0]) & (values <= ends[1])


@dataclass(eq=False)
class RegionNoise(PlanarNoise):
    """Massart noise in listed regions, as `attack` finds them.

    Where regions overlap the last one counts, and outside all of them no label is flipped.

    Args:
        regions: A list of dictionaries, whose `noise` is the flip probability as a share of nu.
            The ranges `angle`, `radius` and `distance`, and the true `label`, say where it
            applies.
    """

    name = "massart-regions"
    min_d = 2

    regions: Any = None

    def __post_init__(self) -> None:
        super().__post_init__()
        self.regions = records(self.name, "regions", self.regions, Region)

    def flip_in_plane(self, along: Floats, across: Floats) -> Floats:
        angle, radius = np.degrees(turn(along, across)), np.sqrt(along**2 + across**2)
        flips = np.zeros(len(along))
        for region in self.regions:
            inside = region.holds(along, radius) & within(angle, region.angle)
            flips[inside & within(np.abs(along), region.distance)] = region.noise * self.nu
        return flips
