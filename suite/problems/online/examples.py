"""Streams of rows of n bits, labelled by a monotone disjunction of r of them."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse

from suite.arrays import Array
from suite.errors import require_memory
from suite.problems.boolean.concepts import disjunction

_CANDIDATES = 32


class Examples(NamedTuple):
    X: Any
    y: Array
    # How many times a variable joined the target, which starts empty.
    additions: int
    # How many bits would have to be flipped for the target to fit every row.
    attribute_errors: int = 0


def random_rows(
    n: int, r: int, rounds: int, rng: np.random.Generator, flipped: int = 0
) -> Examples:
    """Irrelevant bits are fair coins, and half of the rows are positive.

    Then some labels are flipped.
    """
    relevant = rng.permutation(n)[:r]
    X = _balanced_rows(n, relevant, rounds, rng)
    active, wrong = X[:, relevant].sum(axis=1), rng.permutation(rounds) < flipped
    return Examples(X, (active > 0) ^ wrong, r, int(np.maximum(active[wrong], 1).sum()))


def drifting_rows(
    n: int, r: int, additions: int, rounds: int, rng: np.random.Generator
) -> Examples:
    """Random rows, in phases of so many rounds.

    Between phases one relevant variable gives way to another.
    """
    relevant, phases = rng.permutation(n)[:r], []
    for _ in range(additions - r + 1):
        X = _balanced_rows(n, relevant, rounds, rng)
        phases.append((X, X[:, relevant].any(axis=1)))
        relevant = np.append(relevant[1:], rng.choice(np.setdiff1d(np.arange(n), relevant)))
    return Examples(
        np.vstack([X for X, _ in phases]), np.concatenate([y for _, y in phases]), additions
    )


def unit_vectors(n: int, r: int, rng: np.random.Generator) -> Examples:
    """Each relevant bit alone, until Winnow must have learnt it.

    Winnow makes exactly r⌈lg n⌉ mistakes.
    """
    X = np.repeat(np.arange(n) == rng.permutation(n)[:r, None], math.ceil(math.log2(n)) + 1, axis=0)
    return Examples(X, np.ones(len(X), dtype=bool), r)


def hadamard_rows(n: int, rng: np.random.Generator) -> Examples:
    """The rows of a Hadamard matrix, labelled by one column.

    As ±1 they are orthogonal, and n is a power of 2.
    """
    require_memory(n * n // 8, f"a Hadamard matrix of order {n:,}")
    X = (linalg.hadamard(n, dtype=np.int8) > 0)[rng.permutation(n)]
    return Examples(X, X[:, rng.integers(1, n)], 1)


def hunted_rows(n: int, r: int, player: Any, rounds: int, rng: np.random.Generator) -> Examples:
    """The adversary who tries rows on `player`, and presents one that it gets wrong.

    It tries random negative rows first, then each relevant bit among irrelevant ones, from many
    down to none. It stops early once the player gets them all right.
    """
    relevant = rng.permutation(n)[:r]
    target, rows = disjunction(relevant.tolist()), []
    densities = np.concatenate(
        [np.linspace(1, 0, _CANDIDATES), np.linspace(1, 0, _CANDIDATES), np.zeros(r)]
    )
    for _ in range(rounds):
        X = rng.random((len(densities), n), dtype=np.float32) < densities[:, None]
        X[:, relevant] = False
        X[
            np.arange(_CANDIDATES, len(X)), np.append(rng.choice(relevant, _CANDIDATES), relevant)
        ] = True
        y = np.arange(len(X)) >= _CANDIDATES
        wrong = (player.predict(X) > 0) != y
        chosen = [int(wrong.argmax())]
        rows.append(X[chosen])
        player.partial_fit(X[chosen], y[chosen])
        if not wrong.any():
            break
    return Examples(np.vstack(rows), target(np.vstack(rows)), r)


def burial(n: int, additions: int) -> Examples:
    """A drifting target against Winnow without a floor, which makes about additions²/4 mistakes.

    Needs additions < 2n.

    Variable 0 joins and leaves k = additions/2 times, and each time drags k others down by a false
    positive. Those then join one by one, and each has k halvings to undo.
    """
    k, climb, alone = additions // 2, math.ceil(math.log2(n)) + 1, np.eye(n, dtype=bool)
    cycle = np.vstack([np.repeat(alone[:1], climb, axis=0), np.arange(n) <= k])
    X = np.vstack([np.tile(cycle, (k, 1)), np.repeat(alone[1 : k + 1], k + climb, axis=0)])
    return Examples(X, X.sum(axis=1) == 1, 2 * k)


def unbounded_rows(active: int, r: int, rounds: int, rng: np.random.Generator) -> Examples:
    """Sparse rows, 2⁶² wide, with at most `active` ones.

    Half of the rows hold a relevant attribute.

    A row's other attributes, a random number of them, are half recurring and half never seen
    before.
    """
    relevant, recurring = rng.integers(2**62, size=r), rng.integers(2**62, size=active)
    columns = np.where(
        rng.random((rounds, active)) < 0.5, recurring, rng.integers(2**62, size=(rounds, active))
    )
    y = rng.random(rounds) < 0.5
    columns[y, 0] = rng.choice(relevant, int(y.sum()))
    lengths = rng.integers(1, active + 1, rounds)
    kept = columns[np.arange(active) < lengths[:, None]]
    X = sparse.csr_array(
        (np.ones(len(kept), dtype=bool), kept, np.append(0, lengths.cumsum())), (rounds, 2**62)
    )
    return Examples(X, y, r)


def _balanced_rows(n: int, relevant: Array, rounds: int, rng: np.random.Generator) -> Array:
    require_memory(rounds * n // 8, f"a stream of {rounds:,} rows of {n:,} bits")
    X = np.unpackbits(
        rng.integers(256, size=(rounds, -(-n // 8)), dtype=np.uint8), axis=1, count=n
    ).view(bool)
    X[:, relevant] = rng.random((rounds, len(relevant))) >= 0.5 ** (1 / len(relevant))
    return X
