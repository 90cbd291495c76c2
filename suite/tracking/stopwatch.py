"""A script that times fits on request, a line at a time, with whichever package is on its path."""

import json
import os
import sys
import time
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

from suite.tracking import benchmark

_TURN_SECONDS = 0.003
# In a call this long, cold caches no longer matter.
_LONG_SECONDS = 0.05


@lru_cache(maxsize=1)
def _fit(request: str) -> Callable[[], Any]:
    return benchmark.fit_once(*json.loads(request))


def _seconds(fit: Callable[[], Any]) -> float:
    start = time.process_time()
    fit()
    return time.process_time() - start


def fastest(timed_fit: Callable[[], float]) -> float:
    """The least time that the calls of one turn return.

    The first finds the processor's caches full of the other commit.
    """
    times: list[float] = []
    start = time.process_time()
    while (
        max(sum(times), time.process_time() - start)
        < (_TURN_SECONDS if len(times) > 1 else _LONG_SECONDS)
        or not times
    ):
        times.append(timed_fit())
    return min(times)


def main() -> None:
    # Whatever a learner prints must not be read as an answer.
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(2, 1)
        for request in sys.stdin:
            print(fastest(partial(_seconds, _fit(request))), file=answers, flush=True)


if __name__ == "__main__":
    main()
