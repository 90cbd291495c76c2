"""The clock of a fit: processor time, of this process and of those that it starts."""

import os
import resource
import time
from contextlib import suppress

import psutil

# What reading other processes has cost this one. It takes milliseconds, which are not the
# learner's.
_overhead = 0.0


def processor_seconds(children: bool = False) -> float:
    """Processor time so far. Only the difference of two calls with the same argument has a meaning.

    With `children`, every descendant counts, whether it has ended or lives on, as joblib's workers
    do. That is for a process whose children are all the learner's.
    """
    global _overhead
    if not children:
        return time.process_time()
    living = 0.0
    if _may_have_children():
        start = time.thread_time()
        living = _descendants_seconds()
        _overhead += time.thread_time() - start
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() - _overhead + living + ended.ru_utime + ended.ru_stime


def _may_have_children() -> bool:
    """One system call, which reaps nothing. On macOS, Python has it from 3.13."""
    try:
        if hasattr(os, "waitid"):
            os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True


def _descendants_seconds() -> float:
    total = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            spent = process.cpu_times()
            total += spent.user + spent.system + spent.children_user + spent.children_system
    return total
