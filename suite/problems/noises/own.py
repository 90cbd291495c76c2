"""A user's own noise: a subclass of Noise, or a function that gives each flip probability."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from suite.arrays import Floats
from suite.catalog import NOISES
from suite.errors import InputError
from suite.problems.noises.base import Noise, PlanarNoise

_OFFERED = ("X", "x", "along", "across", "nu")


def load_noise(reference: str) -> type[Noise]:
    """The class for a built-in name, or for a reference to a class or a function."""
    found = NOISES.load(reference)
    if isinstance(found, type) and issubclass(found, Noise) and not inspect.isabstract(found):
        return found
    if isinstance(found, type) or not callable(found):
        raise InputError(
            f"{reference} must be a function, or a subclass of Noise that defines its flip "
            "probability"
        )
    return _from_function(found, reference)


def _from_function(function: Callable[..., Any], reference: str) -> type[Noise]:
    """The function names what it needs.

    One that does without the points gets its errors by quadrature.
    """
    parameters = inspect.signature(function).parameters
    wanted = [key for key, one in parameters.items() if key in _OFFERED or one.default is one.empty]
    if unknown := [key for key in wanted if key not in _OFFERED]:
        raise InputError(
            f"{reference} asks for {unknown[0]!r}; a noise function can ask for X, along, across "
            "and nu"
        )

    def call(noise: Noise, along: Floats, across: Floats, X: Floats | None = None) -> Floats:
        offered = {"X": X, "x": X, "along": along, "across": across, "nu": noise.nu}
        try:
            flips = np.asarray(function(**{key: offered[key] for key in wanted}), dtype=float)
        except Exception as error:
            raise InputError(
                f"{reference} failed on {len(along)} points: {type(error).__name__}: {error}"
            ) from error
        return noise.checked(flips, len(along))

    class OfPoints(Noise):
        name = reference

        def flip_probability(self, X: Floats) -> Floats:
            # A copy, because these are the points that the learner gets.
            return call(self, self.frame.along(X), self.frame.across(X), X.copy())

    class InPlane(PlanarNoise):
        name = reference

        def flip_in_plane(self, along: Floats, across: Floats) -> Floats:
            return call(self, along, across)

    return OfPoints if {"X", "x"} & set(wanted) else InPlane
