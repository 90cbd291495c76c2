"""The far side of a sandbox: a process that runs nothing itself, and so outlives whatever its child does.

The child is forked where that is safe, so that one which hangs or crashes is replaced in milliseconds.
"""

import contextlib
import importlib
import multiprocessing
import os
import pickle
import queue
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from multiprocessing.connection import Connection
from typing import Any, NoReturn

from suite.catalog import load
from suite.errors import InputError
from suite.measure.sandbox import STARTUP_SECONDS, Lost, WorkerError
from suite.results.provenance import source_hash
from suite.usercode import Code, describe_error

_POLL_SECONDS = 0.1
_PRELOADED = ("suite.measure.cells", "suite.measure.batch", "suite.learners.base")


class Supervisor:
    def __init__(self) -> None:
        self.pipes = [os.dup(0), os.dup(1)]
        # From here on, whatever a learner prints goes to standard error, and it has nothing to read.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.abandoned = False
        self.code = Code()
        self.child: Any = None

    def serve(self) -> NoReturn:
        for module in _PRELOADED:
            importlib.import_module(module)
        source_hash()  # Of the files as they were imported.
        threading.Thread(target=self._listen, daemon=True).start()
        try:
            with contextlib.suppress(BrokenPipeError), os.fdopen(self.pipes[1], "wb") as replies:
                while request := self.requests.get():
                    pickle.dump(self._map(*request), replies)
                    replies.flush()
        finally:
            self._end_child()
        os._exit(0)

    def _listen(self) -> None:
        """The pipe closes when the parent is done, and also when it is killed."""
        requests = os.fdopen(self.pipes[0], "rb")
        try:
            with contextlib.suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self.requests.put(pickle.load(requests))
        finally:
            self.abandoned = True
            self.requests.put(None)

    def _map(self, code: Code | None, function: Callable[..., Any], calls: Sequence[Any], limit: float) -> list[Any]:
        if code is not None:
            self._end_child()
            self.code = code
        start = time.monotonic()
        if self.child is None and (fault := self._start_child()):
            self._end_child()
            return [fault]
        results: list[Any] = []
        for arguments in calls:
            with contextlib.suppress(ConnectionError):
                self.connection.send((function, arguments))
            results.append(self._wait(limit, start))
            if isinstance(results[-1], Lost | Exception):
                break
            start = time.monotonic()
        return results

    def _start_child(self) -> Lost | Exception | None:
        forks = sys.platform == "linux"
        context: Any = multiprocessing.get_context("fork" if forks else "spawn")
        self.connection, theirs = context.Pipe()
        inherited = [*self.pipes, self.connection.fileno()] if forks else []
        self.child = context.Process(target=_work, args=(theirs, self.code, inherited))
        self.child.start()
        theirs.close()
        return self._wait(STARTUP_SECONDS, time.monotonic())

    def _wait(self, limit: float, start: float) -> Any:
        deadline, timed_out = time.monotonic() + limit, False
        with contextlib.suppress(EOFError, ConnectionError):
            while not (timed_out or self.abandoned):
                alive = self.child.is_alive()
                if self.connection.poll(min(_POLL_SECONDS, limit)):
                    return self.connection.recv()
                if not alive:
                    break
                timed_out = time.monotonic() > deadline
        status = self._end_child()
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        reason = f"timed out: it passed the time limit of {limit:g} s" if timed_out else f"its worker crashed ({cause})"
        return Lost(reason, time.monotonic() - start, timed_out)

    def _end_child(self) -> int:
        if self.child is None:
            return 0
        child, self.child = self.child, None
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(child.pid, signal.SIGKILL)
        child.kill()
        child.join()
        self.connection.close()
        return int(child.exitcode)


def _work(connection: Connection, code: Code, inherited: Sequence[int]) -> None:
    for descriptor in inherited:
        os.close(descriptor)
    if sys.platform != "win32":
        os.setpgid(0, 0)  # So that processes which a learner starts end with it.
    with code.running(), contextlib.suppress(EOFError):
        connection.send(_attempt(_load_all, [code.references]))
        while True:
            connection.send(_attempt(*connection.recv()))


def _load_all(references: Sequence[str]) -> None:
    for reference in references:
        load(reference)


def _attempt(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    try:
        return function(*arguments)
    except InputError as error:
        return InputError(str(error))
    except (Exception, SystemExit) as error:
        fault = WorkerError(describe_error(error))
        fault.add_note(traceback.format_exc())
        return fault


if __name__ == "__main__":
    Supervisor().serve()
