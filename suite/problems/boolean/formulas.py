"""The Boolean problems: a random formula over d bits, on a finite distribution."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from suite.arrays import Array
from suite.errors import InputError, require_memory
from suite.problems.base import Problem, require_choice, require_count, require_rate
from suite.problems.boolean import concepts, distributions
from suite.problems.finite import FiniteInstance, LabelledPoints
from suite.problems.streams import Streams

_USUAL_EPSILON = 0.1
_MOST_BITS = 2**14


@dataclass(frozen=True, eq=False)
class BooleanProblem(Problem):
    """d bits, whose label is flipped with probability nu under the noise `rcn`."""

    d: int = 16
    noise: str = "none"
    nu: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count("d", self.d, most=_MOST_BITS)
        require_choice("the noise of a Boolean problem", self.noise, ("none", "rcn"))
        require_rate("nu", self.nu)

    @abstractmethod
    def support(self, rng: np.random.Generator) -> LabelledPoints:
        """The points of one instance, labelled by a random target."""

    def instance(self, streams: Streams) -> FiniteInstance:
        return FiniteInstance(self.support(streams("target")), streams, self.nu)

    def check(self, n: int, epsilon: float | None) -> None:
        if self.nu and self.noise == "none":
            raise InputError(f"nu = {self.nu} needs a noise model, such as --noise rcn")
        require_memory(n * max(1, self.d // 8), f"a sample of {n:,} points")
        super().check(n, epsilon)

    @property
    def largest_n(self) -> int:
        return 2**27 // max(1, self.d // 8)


@dataclass(frozen=True, eq=False)
class WithRarePoints(BooleanProblem):
    """The points that are hard to learn share the mass `rare`, by default a multiple of epsilon."""

    rare_per_epsilon: ClassVar[float] = 4

    rare: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rare is not None and not (
            isinstance(self.rare, int | float) and 0 < self.rare <= 1
        ):
            raise InputError(f"rare must be above 0 and at most 1, got {self.rare!r}")

    def hardest_for(self, epsilon: float | None) -> Problem:
        return self.but(rare=self._rare_mass(epsilon))

    def _rare_mass(self, epsilon: float | None = None) -> float:
        return self.rare or min(1.0, self.rare_per_epsilon * (epsilon or _USUAL_EPSILON))


@dataclass(frozen=True, eq=False)
class Formula(WithRarePoints):
    """A formula drawn around a random point, on its `neighbourhood` or on `uniform` bits."""

    marginal: str = "neighbourhood"
    k: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("the marginal of a formula", self.marginal, ("neighbourhood", "uniform"))
        require_count("k", self.k)

    @abstractmethod
    def target(self, centre: Array, rng: np.random.Generator) -> concepts.Concept:
        """A random formula that labels the neighbours of the centre unevenly."""

    def support(self, rng: np.random.Generator) -> LabelledPoints:
        require_count("k", self.k, most=self.d)
        distributions.require_neighbourhood(self.d, self.k)
        centre = rng.random(self.d) < 0.5
        target = self.target(centre, rng)
        if self.marginal == "uniform":
            return distributions.uniform(target, self.d)
        return distributions.neighbourhood(target, centre, self.k, self._rare_mass())


@dataclass(frozen=True, eq=False)
class CNF(Formula):
    """Boolean: an AND of clauses of k literals each.

    Parameters
    ----------
    d
        Each point has this many bits.
    noise
        This is "none", or "rcn" to flip labels at random.
    nu
        Under "rcn", each label is flipped with this probability.
    rare
        The points that are hard to learn share this much probability. By default it is 4 times
        epsilon.
    marginal
        With "uniform", all points are equally likely. With "neighbourhood", the points within `k`
        flipped bits of one random point share the probability `rare`, and that point has the rest.
    k
        Each clause is an OR of this many variables or their negations.
    """

    name = "cnf"
    k: int = 3

    def target(self, centre: Array, rng: np.random.Generator) -> concepts.Concept:
        return concepts.cnf(centre, self.k, rng)


@dataclass(frozen=True, eq=False)
class Conjunction(CNF):
    """Boolean: an AND of half of the d variables, or of their negations.

    Parameters
    ----------
    d
        Each point has this many bits.
    noise
        This is "none", or "rcn" to flip labels at random.
    nu
        Under "rcn", each label is flipped with this probability.
    rare
        The points that are hard to learn share this much probability. By default it is 4 times
        epsilon.
    marginal
        With "uniform", all points are equally likely. With "neighbourhood", the points within `k`
        flipped bits of one random point share the probability `rare`, and that point has the rest.
    k
        This has to be 1. The problem `cnf` takes larger values.
    """

    name = "conjunction"
    k: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.k != 1:
            raise InputError("a conjunction has k = 1; the problem cnf takes any k")


@dataclass(frozen=True, eq=False)
class DNF(Formula):
    """Boolean: an OR of k terms, on disjoint variables.

    Parameters
    ----------
    d
        Each point has this many bits.
    noise
        This is "none", or "rcn" to flip labels at random.
    nu
        Under "rcn", each label is flipped with this probability.
    rare
        The points that are hard to learn share this much probability. By default it is 4 times
        epsilon.
    marginal
        With "uniform", all points are equally likely. With "neighbourhood", the points within `k`
        flipped bits of one random point share the probability `rare`, and that point has the rest.
    k
        The formula has this many terms, each of which is an AND.
    """

    name = "dnf"
    k: int = 3

    def target(self, centre: Array, rng: np.random.Generator) -> concepts.Concept:
        return concepts.dnf(centre, self.k, rng)


@dataclass(frozen=True, eq=False)
class DecisionList(Formula):
    """Boolean: a list of rules, each with a term of up to k literals and a random output.

    Parameters
    ----------
    d
        Each point has this many bits.
    noise
        This is "none", or "rcn" to flip labels at random.
    nu
        Under "rcn", each label is flipped with this probability.
    rare
        The points that are hard to learn share this much probability. By default it is 4 times
        epsilon.
    marginal
        With "uniform", all points are equally likely. With "neighbourhood", the points within `k`
        flipped bits of one random point share the probability `rare`, and that point has the rest.
    k
        Each rule tests at most this many bits.
    """

    name = "decision-list"

    def target(self, centre: Array, rng: np.random.Generator) -> concepts.Concept:
        return concepts.decision_list(centre, self.k, rng)

    def instance(self, streams: Streams) -> FiniteInstance:
        return FiniteInstance(self.support(streams("target")), streams, self.nu, k=self.k)


@dataclass(frozen=True, eq=False)
class Parity(BooleanProblem):
    """Boolean: the parity of k random variables, on uniform bits.

    Parameters
    ----------
    d
        Each point has this many bits.
    noise
        This is "none", or "rcn" to flip labels at random.
    nu
        Under "rcn", each label is flipped with this probability.
    k
        The label depends on this many bits, and at most 16.
    """

    name = "parity"
    d: int = 6
    k: int = 2

    def support(self, rng: np.random.Generator) -> LabelledPoints:
        require_count("k", self.k, most=min(self.d, 16))
        target = concepts.parity(rng.permutation(self.d)[: self.k].tolist())
        return distributions.uniform(target, self.d)


@dataclass(frozen=True, eq=False)
class Disjunction(WithRarePoints):
    """Boolean: an OR of r variables, each of which shows alone in one rare point.

    Parameters
    ----------
    d
        Each point has this many bits.
    noise
        This is "none", or "rcn" to flip labels at random.
    nu
        Under "rcn", each label is flipped with this probability.
    rare
        The points that are hard to learn share this much probability. By default it is twice
        epsilon.
    r
        The label depends on this many bits.
    """

    name = "disjunction"
    rare_per_epsilon = 2
    r: int = 4

    def support(self, rng: np.random.Generator) -> LabelledPoints:
        require_count("r", self.r, most=self.d)
        require_memory(self.d**2, f"a d-by-d matrix at d = {self.d:,}")
        return distributions.lone_witnesses(self.d, self.r, self._rare_mass(), rng)


@dataclass(frozen=True, eq=False)
class Colouring(BooleanProblem):
    """Boolean: points that three terms fit only by colouring a graph of d vertices.

    The points come in turn and not at random, so `size` of them are the whole graph.

    Parameters
    ----------
    d
        The graph has this many vertices, and each point has a bit for each.
    noise
        This is "none", or "rcn" to flip labels at random.
    nu
        Under "rcn", each label is flipped with this probability.
    degree
        A vertex has this many neighbours on average.
    """

    name = "colouring"
    degree: float = 4.5

    @property
    def size(self) -> int:
        """The number of vertices and edges."""
        return self.d + round(self.degree * self.d / 2)

    def support(self, rng: np.random.Generator) -> LabelledPoints:
        if not (isinstance(self.degree, int | float) and 0 <= self.degree <= self.d):
            raise InputError(f"degree must be from 0 to d, got {self.degree!r}")
        require_memory(self.d * max(self.d, self.size // 8), f"a graph of {self.d:,} vertices")
        return distributions.colouring(self.d, self.degree, rng)

    def instance(self, streams: Streams) -> FiniteInstance:
        return _InTurn(self.support(streams("target")), streams, self.nu)


class _InTurn(FiniteInstance):
    def _rows(self, n: int) -> Array:
        return np.arange(n) % len(self.support.points)
