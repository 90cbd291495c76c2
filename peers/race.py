"""One piece of work, done by us and by each peer."""

import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

# A call shorter than this is repeated, and its median time counts.
_ENOUGH_SECONDS = 0.3


@dataclass(frozen=True)
class Peer:
    name: str
    solve: Callable[[Any], Any]
    # How many times faster ours is meant to be.
    target: float
    # How far apart two answers to an instance are, and how far they may be.
    distance: Callable[[Any, Any, Any], float]
    tolerance: float


@dataclass(frozen=True)
class Race:
    name: str
    work: str
    instance: Callable[[int], Any]
    ours: Callable[[Any], Any]
    peers: list[Peer]


@dataclass(frozen=True)
class Standing:
    peer: Peer
    our_seconds: float
    peer_seconds: float
    ratio: float
    distance: float

    @property
    def agrees(self) -> bool:
        return self.distance <= self.peer.tolerance


def timed(solve: Callable[[Any], Any], instance: Any) -> tuple[float, Any]:
    seconds: list[float] = []
    while sum(seconds) < _ENOUGH_SECONDS:
        start = time.process_time()
        answer = solve(instance)
        seconds.append(time.process_time() - start)
    return statistics.median(seconds), answer


def run(race: Race, instances: int) -> Iterator[Standing]:
    """Medians over the instances, and the largest distance on any of them."""
    laps: dict[str, list[tuple[float, float, float]]] = {peer.name: [] for peer in race.peers}
    for seed in range(instances):
        instance = race.instance(seed)
        our_seconds, ours = timed(race.ours, instance)
        for peer in race.peers:
            peer_seconds, theirs = timed(peer.solve, instance)
            laps[peer.name].append(
                (our_seconds, peer_seconds, peer.distance(instance, ours, theirs))
            )
    for peer in race.peers:
        our_times, peer_times, distances = zip(*laps[peer.name], strict=True)
        ratio = statistics.median(
            theirs / ours for ours, theirs in zip(our_times, peer_times, strict=True)
        )
        yield Standing(
            peer, statistics.median(our_times), statistics.median(peer_times), ratio, max(distances)
        )
