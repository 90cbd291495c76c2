"""The mistake-bound model's problems: advice from d experts, and d bits under a disjunction."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from suite.errors import InputError, require_memory
from suite.problems.base import OnlineProblem, Stream, require_choice, require_count
from suite.problems.online import examples, experts
from suite.problems.streams import Streams

_ROUNDS_OF_A_PHASE = 200


@dataclass(frozen=True, eq=False)
class Experts(OnlineProblem):
    """Stream: the advice of d experts, of whom the best makes about m mistakes.

    Parameters
    ----------
    d
        This many experts give advice in each round.
    m
        The best expert makes about this many mistakes.
    stream
        With "random", one expert is good and the others err at random. With "drifting", the good
        one changes three times. With "adversarial", the truth is the opposite of each prediction of
        the learner. With "coin flips", no expert knows anything.
    """

    name = "experts"

    d: int = 64
    m: int = 16
    stream: str = "random"

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count("d", self.d, least=2)
        require_count("m", self.m, least=0)
        require_choice("stream", self.stream, ("random", "drifting", "adversarial", "coin flips"))

    def check(self, n: int, epsilon: float | None) -> None:
        require_memory(max(n, 4 * self.m + 64) * self.d, f"the advice of {self.d:,} experts")

    @property
    def largest_n(self) -> int:
        return 2**27 // self.d

    def play(self, streams: Streams, rounds: int | None, new_player: Callable[[], Any]) -> Stream:
        rng, d, m = streams("advice"), self.d, self.m
        match self.stream:
            case "random":
                X, y = experts.one_good_expert(d, m, rng, rounds)
            case "drifting":
                X, y = experts.changing_leader(d, m, rng)
            case "adversarial":
                X, y = experts.contradiction(d, m, new_player())
            case _:
                X, y = experts.coin_flips(d, rounds or 4 * m + 64, rng)
        X, y = X[:rounds], y[:rounds]
        return Stream(X, y, {"best_expert": int((y[:, None] != X).sum(axis=0).min())})


@dataclass(frozen=True, eq=False)
class DisjunctionStream(OnlineProblem):
    """Stream: rows of d bits, labelled by an OR of r of them.

    Parameters
    ----------
    d
        Each row has this many bits. In the unbounded stream, it has at most this many ones.
    r
        The label depends on this many bits.
    stream
        With "random" the rows are random, and with "adversarial" they are chosen so that the
        learner errs. "unit vectors" shows each relevant bit alone, and "Hadamard" shows the rows of
        a Hadamard matrix. With "drifting" the target changes over time, and with "burial" it
        changes so as to hurt Winnow. "unbounded" has sparse rows over 2^62 attributes.
    flipped
        This many labels of the random stream are wrong.
    additions
        In the streams "drifting" and "burial", variables join the target this many times in all.
    signed
        If True, the learner gets the bits as -1 and +1.
    """

    name = "disjunction-stream"
    cosmetic = ("signed",)

    d: int = 256
    r: int = 4
    stream: str = "random"
    flipped: int = 0
    additions: int | None = None
    signed: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require_count("d", self.d, least=2)
        require_count("r", self.r)
        require_count("flipped", self.flipped, least=0)
        kinds = (
            "random",
            "adversarial",
            "unit vectors",
            "Hadamard",
            "drifting",
            "burial",
            "unbounded",
        )
        require_choice("stream", self.stream, kinds)

    def check(self, n: int, epsilon: float | None) -> None:
        kind = self.stream
        if kind != "unbounded":
            require_count("r", self.r, most=self.d - (kind == "drifting"))
        if kind in ("drifting", "burial"):
            most = 2 * self.d - 1 if kind == "burial" else None
            require_count("additions", self.additions, self.r if kind == "drifting" else 2, most)
        elif self.additions is not None:
            raise InputError("only the streams drifting and burial take additions")
        if self.flipped and kind != "random":
            raise InputError("only the random stream takes flipped")
        if self.signed and kind == "unbounded":
            raise InputError("the unbounded stream is sparse, and cannot be signed")
        if kind == "Hadamard" and self.d & (self.d - 1):
            raise InputError(f"the Hadamard stream needs d to be a power of 2, got {self.d}")
        require_memory(max(n, self.d) * self.d // 8, f"a stream of rows of {self.d:,} bits")

    @property
    def largest_n(self) -> int:
        return 2**27 // self.d

    def play(self, streams: Streams, rounds: int | None, new_player: Callable[[], Any]) -> Stream:
        rng, d, r = streams("examples"), self.d, self.r
        match self.stream:
            case "random":
                rows = examples.random_rows(d, r, rounds or 4 * d + 1024, rng, self.flipped)
            case "adversarial":
                # Twice what Winnow's bound allows.
                enough = 2 * round(2 + 3 * r * (1 + math.log2(d)))
                rows = examples.hunted_rows(d, r, new_player(), rounds or enough, rng)
            case "unit vectors":
                rows = examples.unit_vectors(d, r, rng)
            case "Hadamard":
                rows = examples.hadamard_rows(d, rng)
            case "drifting":
                rows = examples.drifting_rows(d, r, self.additions or r, _ROUNDS_OF_A_PHASE, rng)
            case "burial":
                rows = examples.burial(d, self.additions or r)
            case _:
                rows = examples.unbounded_rows(d, r, rounds or 500 * r, rng)
        facts = {"attribute_errors": rows.attribute_errors}
        hints = {"relevant": rows.additions, "max_active": d}
        return Stream(rows.X[:rounds], rows.y[:rounds], facts, hints, self.signed)
