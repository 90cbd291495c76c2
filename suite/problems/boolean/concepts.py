"""Random targets. Every class here is a kind of decision list.

Most are drawn around a point, the centre, so that its near neighbours have independent labels.
Under uniform bits a long conjunction is almost always false, and a long list's late rules are
almost never reached.
"""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from suite.arrays import Array

# Pairs of a variable and the value that it must have.
Term = tuple[tuple[int, bool], ...]


@dataclass(frozen=True)
class Concept:
    """The output of the first rule whose term is true, or else the default.

    >>> concept = Concept([(((0, True), (1, False)), True)], default=False)
    >>> concept(np.array([[True, False], [True, True]]))
    array([ True, False])
    """

    rules: Sequence[tuple[Term, bool]]
    default: bool

    def __call__(self, X: Array) -> Array:
        # Each set of rows is one Python integer, so a rule costs a few operations however many rows
        # there are.
        packed = np.packbits(np.ascontiguousarray(X.T), axis=1, bitorder="little")
        columns = [int.from_bytes(column.tobytes(), "little") for column in packed]
        undecided, positive = (1 << len(X)) - 1, 0
        literals = [(undecided ^ column, column) for column in columns]
        for term, output in [*self.rules, ((), self.default)]:
            rows = undecided
            for variable, value in term:
                rows &= literals[variable][value]
            undecided ^= rows
            if output:
                positive |= rows
        data = np.frombuffer(positive.to_bytes(packed.shape[1], "little"), dtype=np.uint8)
        return np.unpackbits(data, count=len(X), bitorder="little").view(bool)


def decision_list(centre: Array, k: int, rng: np.random.Generator) -> Concept:
    """A random rule for each way to leave the centre in up to k variables, the longest first."""
    terms = [
        term for length in range(k, 0, -1) for term in _shuffled(_departures(centre, length), rng)
    ]
    *outputs, default = (rng.random(len(terms) + 1) < 0.5).tolist()
    return Concept(list(zip(terms, outputs, strict=True)), default)


def cnf(centre: Array, k: int, rng: np.random.Generator) -> Concept:
    """Forbids a random half of the ways to leave the centre in k variables.

    For k = 1 it is a conjunction.
    """
    terms = _shuffled(_departures(centre, k), rng)
    return Concept([(term, False) for term in terms[: len(terms) // 2]], default=True)


def dnf(centre: Array, k: int, rng: np.random.Generator) -> Concept:
    """An OR of k terms that are true at the centre, on disjoint random variables.

    One share is left irrelevant.
    """
    shares = np.array_split(rng.permutation(len(centre)), k + 1)[:k]
    return Concept(
        [(tuple((j, bool(centre[j])) for j in share.tolist()), True) for share in shares],
        default=False,
    )


def parity(variables: Sequence[int]) -> Concept:
    """Whether an odd number of these variables are 1."""
    odd = [
        values
        for values in itertools.product((False, True), repeat=len(variables))
        if sum(values) % 2
    ]
    return Concept(
        [(tuple(zip(variables, values, strict=True)), True) for values in odd], default=False
    )


def disjunction(variables: Iterable[int]) -> Concept:
    return Concept([(((j, True),), True) for j in variables], default=False)


def _departures(centre: Array, length: int) -> list[Term]:
    return list(itertools.combinations(enumerate((~centre).tolist()), length))


def _shuffled(terms: list[Term], rng: np.random.Generator) -> list[Term]:
    return [terms[i] for i in rng.permutation(len(terms)).tolist()]
