"""Times fits at two commits in turns of a few milliseconds.

asv measures one commit and then the other. A shared machine can run 1.6 times slower for minutes on
end, so that even repeated measurements agree on a slowdown that is not there. Taking turns gives
both commits the same machine.
"""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from suite.errors import InputError
from suite.processes.worker import ONE_THREAD
from suite.tracking.asv_results import Result
from suite.tracking.asv_runs import Asv

_FEWEST_TURNS, _MOST_TURNS = 3, 15
_SECONDS_FOR_A_FIT = 0.5
# A coarse clock can read 0.
_TICK = 1e-7


def in_turns(base: Callable[[], float], head: Callable[[], float]) -> tuple[float, float]:
    """The base's median time, and that times the median ratio of a turn. Each call times a turn."""
    turns: list[tuple[float, float]] = []
    while len(turns) < _FEWEST_TURNS or (
        len(turns) < _MOST_TURNS and sum(map(sum, turns)) < _SECONDS_FOR_A_FIT
    ):
        turns.append((max(base(), _TICK), max(head(), _TICK)))
    typical = statistics.median(before for before, _ in turns)
    return typical, typical * statistics.median(after / before for before, after in turns)


def share_one_core(process: int = 0) -> None:
    """Cores differ in speed too, so both sides get the same. macOS has no way to choose one."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(process, {max(os.sched_getaffinity(0))})


def time_side_by_side(
    asv: Asv, commits: Sequence[str], folder: Path, suspects: Sequence[Result]
) -> tuple[dict[str, Result], dict[str, Result]]:
    """These benchmarks at the base and at the head.

    `folder` keeps the two commits' files between calls.
    """
    old, new = {}, {}
    with ExitStack() as stack:
        watches = [
            stack.enter_context(_stopwatch(asv, commit, folder / commit)) for commit in commits
        ]
        for result in suspects:
            request = json.dumps([result.cell.describe(), result.timed_n, asv.seed])
            base, head = in_turns(*(partial(_ask, watch, request, asv.log) for watch in watches))
            old[result.name] = replace(result, value=base, lower_quartile=None)
            new[result.name] = replace(result, value=head, lower_quartile=None)
    return old, new


@contextmanager
def _stopwatch(asv: Asv, commit: str, checkout: Path) -> Iterator["subprocess.Popen[str]"]:
    if not checkout.exists():
        subprocess.run(
            ["git", "clone", "--quiet", "--shared", "--no-checkout", asv.root, checkout], check=True
        )
        subprocess.run(["git", "checkout", "--quiet", "--detach", commit], cwd=checkout, check=True)
    command = [sys.executable, "-P", str(Path(__file__).with_name("stopwatch.py"))]
    environment = os.environ | ONE_THREAD | {"PYTHONPATH": str(checkout)}
    pipe = subprocess.PIPE
    with (
        asv.log.open("ab") as log,
        subprocess.Popen(
            command, env=environment, stdin=pipe, stdout=pipe, stderr=log, text=True
        ) as process,
    ):
        share_one_core(process.pid)
        yield process


def _ask(watch: "subprocess.Popen[str]", request: str, log: Path) -> float:
    assert watch.stdin and watch.stdout
    print(request, file=watch.stdin, flush=True)
    if answer := watch.stdout.readline():
        return float(answer)
    raise InputError(f"a fit that asv timed failed when it was timed again; see {log}")
