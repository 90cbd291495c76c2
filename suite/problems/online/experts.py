"""Streams of advice.

Each is a table with a row for each round and a column for each expert, and the truth.
"""

import math
from typing import Any

import numpy as np

from suite.arrays import Array

Advice = tuple[Array, Array]


def one_good_expert(n: int, m: int, rng: np.random.Generator, rounds: int | None = None) -> Advice:
    """One expert errs in m random rounds, by default of 4m + 64.

    The others err at rates of 0.3 to 0.7.
    """
    rounds = rounds or 4 * m + 64
    wrong = rng.random((rounds, n)) < rng.uniform(0.3, 0.7, n)
    wrong[:, rng.integers(n)] = rng.permutation(rounds) < m
    return _advice(wrong, rng)


def changing_leader(n: int, m: int, rng: np.random.Generator) -> Advice:
    """Four phases, each with its own perfect expert.

    The others guess, so a leader errs about m times in all.
    """
    wrong = rng.random((4, 2 * m // 3 + 1, n)) < 0.5
    wrong[np.arange(4), :, rng.permutation(max(n, 4))[:4] % n] = False
    return _advice(wrong.reshape(-1, n), rng)


def coin_flips(n: int, rounds: int, rng: np.random.Generator) -> Advice:
    """No expert knows anything, yet the luckiest leads by about the root of the rounds."""
    return _advice(rng.random((rounds, n)) < 0.5, rng)


def contradiction(n: int, m: int, player: Any) -> Advice:
    """The adversary who makes the truth the opposite of each prediction of `player`.

    First ⌊lg n⌋ rounds show every pattern of advice, so one expert stays perfect. Then 2m rounds
    set half of the experts against the other half, so the best errs about m times. A deterministic
    player errs in every round.
    """
    patterns = (np.arange(n) >> np.arange(math.floor(math.log2(n)))[:, None] & 1).astype(bool)
    X = np.vstack([patterns, np.tile(np.arange(n) % 2 == 1, (2 * m, 1))])
    y = np.empty(len(X), dtype=bool)
    for i in range(len(X)):
        y[i] = player.predict(X[i : i + 1])[0] <= 0
        player.partial_fit(X[i : i + 1], y[i : i + 1])
    return X, y


def _advice(wrong: Array, rng: np.random.Generator) -> Advice:
    truth = rng.random(len(wrong)) < 0.5
    return wrong ^ truth[:, None], truth
