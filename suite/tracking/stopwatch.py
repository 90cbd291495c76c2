"""A script that times fits on request, a line at a time, with whichever package is on its path."""

import json
import os
import sys
import time
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from suite.tracking import benchmark

_TURN_SECONDS = 0.003
# In a call this long, cold caches no longer matter.
_LONG_SECONDS = 0.05


@lru_cache(maxsize=1)
def _fit(request: str) -> Callable[[], Any]:
    return benchmark.fit_once(*json.loads(request))


def _fastest(fit: Callable[[], Any]) -> float:
    """The fastest call of one turn.

    The first finds the processor's caches full of the other commit.
    """
    times: list[float] = []
    while sum(times) < (_TURN_SECONDS if len(times) > 1 else _LONG_SECONDS):
        start = time.process_time()
        fit()
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    # Whatever a learner prints must not be read as an answer.
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(2, 1)
        for request in sys.stdin:
            print(_fastest(_fit(request)), file=answers, flush=True)


if __name__ == "__main__":
    main()
